"""Builds the report: plain HTML files with no script, that open from disk."""

import json
import shutil
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from holdsup.core.errors import require_extra
from holdsup.core.files import write_text
from holdsup.core.folders import writing_folder
from holdsup.pipeline.project import Project
from holdsup.pipeline.receipts import Ledger, Status
from holdsup.pipeline.results import Result, latest_result, published_result
from holdsup.pipeline.stages import Study
from holdsup.plots.latex import to_latex
from holdsup.plots.tables import cell_text, to_csv
from holdsup.report.effects import effect_of
from holdsup.report.manual import example_command, manual_html
from holdsup.verdicts import headlines
from holdsup.verdicts.files import COUNTED, VERDICTS
from holdsup.verdicts.headlines import Row
from holdsup.verdicts.wording import lower_first

_KINDS = {
    "paper": "A claim of the paper",
    "theory": "A prediction of the paper's theory",
    "ours": "Our own claim",
    "check": "A check of our code",
    None: "A claim from before claims had kinds",
}
_SOURCES = {"full_text": "its full text", "code": "its code", "abstract": "its abstract"}


@dataclass(frozen=True)
class Page:
    study: Study
    results: dict[str, Result]  # by heading; the figures show the last
    failures: dict[str, Status]
    gallery: dict[str, dict[str, Any]]
    figures_stale: bool
    example: str
    manual: str

    @property
    def shown(self) -> Result | None:
        return next(reversed(self.results.values()), None)

    @property
    def state(self) -> str:
        if self.failures:
            return "failed"
        return "missing" if not self.shown else "stale" if self.shown.stale else "current"

    @property
    def claims(self) -> list[Row]:
        return self.shown.claims if self.shown else []

    @property
    def groups(self) -> dict[str, list[Row]]:
        others = [claim for claim in self.claims if not claim["primary"]]
        return {
            "The main claim": [self.primary] if self.primary else [],
            "The paper's other claims": [c for c in others if c["kind"] in COUNTED],
            "Not counted for the paper": [c for c in others if c["kind"] not in COUNTED],
        }

    @property
    def primary(self) -> Row | None:
        return headlines.primary_claim(self.claims)

    @property
    def headline(self) -> str:
        return headlines.headline(self.claims)

    @property
    def finding(self) -> str:
        return headlines.finding(self.claims, self.study.to_settle)

    @property
    def counts(self) -> Counter[str]:
        return headlines.counts(self.claims)


def _results(ledger: Ledger, slug: str) -> dict[str, Result]:
    published, latest = published_result(ledger, slug), latest_result(ledger, slug)
    results = {"Published": published} if published else {}
    if latest and latest != published:
        results["Run here" if latest.ran_here else "This checkout"] = latest
    return results


def _page(ledger: Ledger, study: Study, assets: Path) -> Page:
    """Also copies the study's figures to `assets`, under names that say whose they are."""
    jobs = ledger.project.jobs_of(study.slug)
    gallery: dict[str, dict[str, Any]] = {"figures": {}, "tables": {}, "sounds": {}}
    drawn = [j for j in jobs if j.stage.kind == "figures" and (j.folder / "gallery.json").exists()]
    for job in drawn:
        assets.mkdir(exist_ok=True)
        for path in filter(Path.is_file, job.folder.glob("[!.]*")):
            shutil.copyfile(path, assets / f"{study.slug}-{path.name}")
        contents = json.loads((job.folder / "gallery.json").read_bytes())
        for kind, items in gallery.items():
            items.update(contents[kind])
    return Page(
        study,
        _results(ledger, study.slug),
        {job.name: ledger.status(job) for job in jobs if ledger.status(job).state == "failed"},
        gallery,
        any(ledger.status(job).state != "fresh" for job in drawn),
        example_command(study),
        manual_html(ledger.project, study),
    )


def _verdict_rows(pages: list[Page], digits: int) -> list[list[str]]:
    header = "study result claim verdict estimate low high paper stale kind primary confidence"
    rows = [header.split()]
    for page in pages:
        for heading, result in page.results.items():
            for claim in result.claims:
                cells = (
                    page.study.slug, heading, claim["id"], claim["verdict"], claim["estimate"],
                    *(claim["interval"] or (None, None)), claim["paper"],
                    "yes" if result.stale else "no", claim["kind"],
                    "yes" if claim["primary"] else "no", claim["confidence"],
                )  # fmt: skip
                rows.append([cell_text(cell, digits) for cell in cells])
    return rows


def _verdicts_latex(pages: list[Page]) -> str:
    """A table for each result, so that all columns fit side by side."""
    header, *rows = _verdict_rows(pages, 3)
    tables, names = [], {page.study.slug: page.study.name for page in pages}
    for (slug, heading, stale), own in groupby(rows, lambda row: (row[0], row[1], row[8])):
        cells = [[row[i] for i in (2, 9, 3, 4, 5, 6)] for row in (header, *own)]
        tables.append(
            to_latex(cells, f"{names[slug]}: {heading.lower()}" + ", stale" * (stale == "yes"))
        )
    return "\n".join(tables)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "an unrecorded time"
    amount = f"{seconds / 60:.0f} minutes" if seconds >= 90 else f"{seconds:.0f} seconds"
    return f"{amount} of one core"


def _totals(pages: list[Page]) -> dict[str, Any]:
    claims = [claim for page in pages for claim in page.claims]
    counts = headlines.counts(claims)
    return {
        "main_counts": headlines.counts(page.primary for page in pages if page.primary),
        "counts": counts,
        "apart": len(claims) - counts.total(),
        "stale": sum(bool(page.shown and page.shown.stale) for page in pages),
        "unregistered": sum(bool(page.shown and not page.shown.commit) for page in pages),
    }


def build_report(project: Project) -> Path:
    """Returns the path of the overview."""
    require_extra("pipeline", "jinja2")
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("holdsup.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["number"] = lambda value: "–" if value is None else f"{value:.3g}"
    templates.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    templates.filters.update(duration=_duration, lower_first=lower_first)
    templates.globals.update(scale=project.scale, run=project.run_command, effect_of=effect_of)
    templates.globals.update(verdicts=VERDICTS, counted=COUNTED, kinds=_KINDS, sources=_SOURCES)
    ledger, folder = Ledger(project), project.root / "report" / project.scale
    with writing_folder(folder, "index.html") as site:
        pages = [_page(ledger, study, site / slug) for slug, study in project.studies.items()]
        for page in pages:
            html = templates.get_template("study.html").render(page=page, study=page.study)
            write_text(site / f"{page.study.slug}.html", html)
            if page.manual:
                html = templates.get_template("manual.html").render(
                    study=page.study, html=page.manual
                )
                write_text(site / f"{page.study.slug}-manual.html", html)
        index = templates.get_template("index.html").render(pages=pages, **_totals(pages))
        write_text(site / "index.html", index)
        write_text(site / "verdicts.csv", to_csv(_verdict_rows(pages, 6)))
        write_text(site / "verdicts.tex", _verdicts_latex(pages))
    return folder / "index.html"
