"""Builds the report: plain HTML files with no script, that open from disk."""

import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from holdsup.core.errors import require_extra
from holdsup.core.files import write_text
from holdsup.core.folders import writing_folder
from holdsup.pipeline.project import Project
from holdsup.pipeline.receipts import Ledger, Status
from holdsup.pipeline.results import Result, current_result, published_result
from holdsup.pipeline.stages import Study
from holdsup.plots.tables import cell_text, to_csv, to_latex

VERDICTS = ("holds", "contradicted", "inconclusive", "untested")


@dataclass(frozen=True)
class Page:
    study: Study
    results: dict[str, Result]  # by heading; the figures show the last
    failures: dict[str, Status]
    gallery: dict[str, dict[str, Any]]
    figures_stale: bool

    @property
    def shown(self) -> Result | None:
        return next(reversed(self.results.values()), None)

    @property
    def state(self) -> str:
        if self.failures:
            return "failed"
        return "missing" if not self.shown else "stale" if self.shown.stale else "current"

    @property
    def claims(self) -> list[dict[str, Any]]:
        """Each claim of any result, in its latest wording."""
        every = {c["id"]: c for result in self.results.values() for c in result.claims}
        return list(every.values())

    @property
    def counts(self) -> Counter[str]:
        return Counter(claim["verdict"] for claim in self.shown.claims) if self.shown else Counter()


def _results(ledger: Ledger, slug: str) -> dict[str, Result]:
    published, current = published_result(ledger, slug), current_result(ledger, slug)
    results = {"Published": published} if published else {}
    if current and current.ran_here:
        results["Run here"] = current
    elif current and not (
        published and (published.claims, published.stale) == (current.claims, current.stale)
    ):
        results["This checkout"] = current
    return results


def _page(ledger: Ledger, study: Study, assets: Path) -> Page:
    """Also copies the study's figures to `assets`."""
    jobs = ledger.project.jobs_of(study.slug)
    gallery: dict[str, dict[str, Any]] = {"figures": {}, "tables": {}, "sounds": {}}
    drawn = [j for j in jobs if j.stage.kind == "figures" and (j.folder / "gallery.json").exists()]
    for job in drawn:
        shutil.copytree(job.folder, assets, dirs_exist_ok=True, copy_function=shutil.copyfile)
        contents = json.loads((job.folder / "gallery.json").read_bytes())
        for kind, items in gallery.items():
            items.update(contents[kind])
    return Page(
        study,
        _results(ledger, study.slug),
        {job.name: ledger.status(job) for job in jobs if ledger.status(job).state == "failed"},
        gallery,
        any(ledger.status(job).state != "fresh" for job in drawn),
    )


def _verdict_rows(pages: list[Page]) -> list[list[str]]:
    rows = [["study", "result", "claim", "verdict", "estimate", "low", "high", "paper", "stale"]]
    for page in pages:
        for heading, result in page.results.items():
            for claim in result.claims:
                numbers = (claim["estimate"], *(claim["interval"] or (None, None)), claim["paper"])
                about = [page.study.slug, heading, claim["id"], claim["verdict"]]
                rows.append([*about, *map(cell_text, numbers), "yes" if result.stale else "no"])
    return rows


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
    templates.globals.update(scale=project.scale, verdicts=VERDICTS, run=project.run_command)
    ledger, folder = Ledger(project), project.root / "report" / project.scale
    with writing_folder(folder, "index.html") as site:
        pages = [_page(ledger, study, site / slug) for slug, study in project.studies.items()]
        for page in pages:
            html = templates.get_template("study.html").render(page=page, study=page.study)
            write_text(site / f"{page.study.slug}.html", html)
        write_text(site / "index.html", templates.get_template("index.html").render(pages=pages))
        write_text(site / "verdicts.csv", to_csv(_verdict_rows(pages)))
        write_text(site / "verdicts.tex", to_latex(_verdict_rows(pages)))
    return folder / "index.html"
