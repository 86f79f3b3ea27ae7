"""The list of commands in `--help`."""

from typing import Any

from typer.core import TyperGroup


class Listing(TyperGroup):
    """Gives each command its whole first paragraph, and the papers a heading of their own."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        papers: list[tuple[str, str]] = []
        others: list[tuple[str, str]] = []
        for name, command in self.commands.items():
            if not command.hidden:
                summary = " ".join((command.help or "").split("\n\n")[0].split())
                (papers if isinstance(command, Listing) else others).append((name, summary))
        sections = {"The papers' methods, for your own data": papers, "The pipeline": others}
        for heading, rows in (sections if papers else {"Commands": others}).items():
            with formatter.section(heading):
                formatter.write_dl(rows)
