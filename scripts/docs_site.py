"""MkDocs hooks. Pages link as in a checkout, so what they name outside docs/ joins the site."""

import os
import re
from importlib import import_module
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

from holdsup.pipeline.discovery import discover_studies

ROOT = Path(__file__).resolve().parents[1]
DOCS, REPORT = ROOT / "docs", ROOT / "report/laptop"
PAGES = {ROOT / "README.md": "index.md", ROOT / "CHANGELOG.md": "changelog.md"} | {
    page: page.relative_to(DOCS).as_posix() for page in sorted(DOCS.rglob("*.md"))
}
NAMES = {slug: study.name for slug, study in discover_studies().items()}
PACKAGES = {"holdsup": "Writing a study"} | {
    f"holdsup.methods.{slug}": name for slug, name in NAMES.items()
}
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|]\((?!https?:|#)([^)#\s]+)", re.M | re.S)


def on_config(config: MkDocsConfig) -> None:
    config["nav"][2:2] = [
        {"Methods": [{name: f"methods/{slug}.md"} for slug, name in NAMES.items()]},
        {"API": [{name: f"api/{package}.md"} for package, name in PACKAGES.items()]},
    ]


def reference(package: str) -> str:
    module = import_module(package)
    entries = "".join(f"::: {package}.{name}\n\n" for name in module.__all__)
    return f"# `{package}`\n\n{module.__doc__}\n\n{entries}"


def listing(path: Path) -> str:
    if path.is_dir():
        text = "\n".join(sorted(child.name for child in path.glob("[!_.]*")))
    else:
        text = path.read_text(encoding="utf-8")
    heading = f"---\nsearch:\n  exclude: true\n---\n# `{path.relative_to(ROOT)}`"
    return f"{heading}\n\n`````{path.suffix[1:] or 'text'}\n{text}\n`````\n"


def relinked(page: Path) -> dict[str, str]:
    """The page with its links led to their places in the site, and the listings that they need."""
    listings = {}

    def moved(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        target = (page.parent / match[1]).resolve()
        if not target.exists():
            raise PluginError(f"{page.name} links to {match[1]}, which does not exist.")
        if target in PAGES:
            place = PAGES[target]
        elif target.is_relative_to(DOCS):
            place = target.relative_to(DOCS).as_posix()
        else:
            place = f"files/{target.relative_to(ROOT)}.md"
            listings[place] = listing(target)
        return f"]({os.path.relpath(place, Path(PAGES[page]).parent)}"

    return {PAGES[page]: CODE_OR_LINK.sub(moved, page.read_text(encoding="utf-8"))} | listings


def on_files(files: Files, config: MkDocsConfig) -> Files:
    texts = {f"api/{package}.md": reference(package) for package in PACKAGES}
    for page in PAGES:
        texts |= relinked(page)
    made = [File.generated(config, place, content=text) for place, text in texts.items()]
    report = [
        File.generated(config, f"report/{path.relative_to(REPORT)}", abs_src_path=str(path))
        for path in REPORT.rglob("*")
        if path.is_file()
    ]
    return Files([*(file for file in files if file.src_uri not in texts), *made, *report])
