"""A study's manual page as HTML, and its method's command."""

import importlib
import importlib.util
import re

import typer
from markdown_it import MarkdownIt

from holdsup.pipeline.discovery import OWN_STUDIES
from holdsup.pipeline.project import Project
from holdsup.pipeline.stages import Study
from holdsup.pipeline.template import template_root


def example_command(study: Study) -> str:
    """The first example of its method's help. Empty if it has no command."""
    package = f"holdsup.methods.{study.slug}"
    if not (study.is_built_in and importlib.util.find_spec(package)):
        return ""
    app = importlib.import_module(f"{package}.commands").app
    return str(typer.main.get_group(app).epilog).splitlines()[0].removeprefix("Example: ")


def manual_html(project: Project, study: Study) -> str:
    """Empty if there is no page. The report holds no other pages, so links to them become text."""
    built_in = template_root() / "docs/methods" / f"{study.slug}.md"
    path = built_in if study.is_built_in else project.root / OWN_STUDIES / study.slug / "README.md"
    if not path.is_file():
        return ""
    text = path.read_text("utf-8", "replace")
    text = re.sub(
        r"<!-- table: figure -->.*?<!-- end -->", "", text, flags=re.S
    )  # the report's own
    text = re.sub(r"^<!--.*-->$", "", text, flags=re.M)
    html = MarkdownIt("js-default").disable("image").render(text)  # which escapes any HTML in it
    html = re.sub(r'<a href="(?!https?:)[^"]*">(.*?)</a>', r"\1", html, flags=re.S)
    return html.replace("<table>", '<div class="scroll"><table>').replace(
        "</table>", "</table></div>"
    )
