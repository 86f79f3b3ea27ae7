"""The report of the committed results, drawn as in a fresh clone and opened from disk."""

import csv
import json
import os
import re
import shutil

import pytest
from support.checkout import Checkout
from support.drawn import latex_faults

from holdsup.pipeline.discovery import discover_studies

pytestmark = pytest.mark.full("Chromium and LaTeX")
PLAY = "async audio => { await audio.play(); audio.pause(); return audio.duration }"
# A table of raw numbers may scroll sideways in its own box. Nothing else may pass the edge.
CUT_OFF = """() => {
    document.querySelectorAll('details').forEach(part => part.open = true);
    return [...document.querySelectorAll('body *')]
        .filter(e => !e.parentElement.closest('.scroll'))
        .filter(e => e.getBoundingClientRect().right > innerWidth + 0.5
            || (!e.matches('.scroll') && e.clientWidth && e.scrollWidth > e.clientWidth + 1))
        .map(e => e.outerHTML.slice(0, 100));
}"""
# The lowest contrast of any text against what lies behind it, and the page's brightness.
CONTRAST = """() => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(v => ((v / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = e => {
        const colour = getComputedStyle(e).backgroundColor;
        return colour.startsWith('rgba') ? behind(e.parentElement) : light(colour);
    };
    const ratios = [...document.querySelectorAll('body *')].filter(e => e.innerText)
        .map(e => light(getComputedStyle(e).color) / behind(e));
    return [Math.min(...ratios.map(r => Math.max(r, 1 / r))), behind(document.body)];
}"""


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    browser = next(filter(None, map(shutil.which, names)), None)
    assert browser, "install Chromium, or name its program in CHROMIUM"
    flags = ["--autoplay-policy=no-user-gesture-required", "--disable-quic"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser, args=flags)
        yield chromium.new_page(offline=True, viewport={"width": 390, "height": 800})


def assert_legible(page):
    assert page.evaluate(CUT_OFF) == [], page.url
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        contrast, brightness = page.evaluate(CONTRAST)
        assert contrast >= 4.5 and (brightness < 0.5) == (scheme == "dark"), page.url


def test_every_page_works_offline_on_a_phone_and_every_table_compiles(page, tmp_path):
    project = Checkout.of_project(tmp_path / "my réport", "params.yaml", "results", "docs/methods")
    project.run("./run", "figures")
    assert not list(project.root.glob("data/laptop/**/receipt.json"))
    claims = json.loads(project.holdsup("claims", "--json"))
    findings = {
        row["study"]: row["finding"] for row in json.loads(project.holdsup("list", "--json"))
    }
    site, requested, played = project.root / "report/laptop", [], 0
    page.on("request", lambda request: requested.append(request.url))

    page.goto((site / "index.html").as_uri())
    assert_legible(page)
    assert page.locator(".effect").count() == len(findings)
    counted = sum(claim["kind"] in ("paper", "theory") for claim in claims)
    assert f"All {counted} of the papers' claims" in page.inner_text(".totals")
    for slug in discover_studies():
        page.goto((site / "index.html").as_uri())
        assert findings[slug] and findings[slug] in page.inner_text(f"#{slug}")
        page.locator(f"#{slug} a").first.click()
        page.wait_for_load_state()
        assert findings[slug] in page.inner_text(".finding")
        assert re.search(f"./run {slug}.*of one core.*holdsup ", page.inner_text(".facts"), re.S)
        for claim in (claim for claim in claims if claim["study"] == slug):
            section = page.locator(f"section#{claim['id']}")
            text = section.inner_text()
            gates = (gate["detail"] for gate in claim["gates"])
            assert all(words in text for words in (claim["rule"], claim["reason"], *gates))
            for number in (claim["estimate"], claim["paper"], *(claim["interval"] or ())):
                assert number is None or f"{number:.3g}" in text
            assert section.locator("img").evaluate("image => image.naturalWidth") > 500
        links = "links => links.map(link => link.getAttribute('href'))"
        for link in page.locator("main a:not([href^='http'])").evaluate_all(links):
            if link.startswith("#"):
                assert page.locator(link).count() == 1
            else:
                assert (site / link).exists() and (site / link).name.startswith(slug)
        for audio in page.locator("audio").all():
            assert audio.evaluate(PLAY) > 0
            played += 1
        assert_legible(page)
        provenance = page.locator(".provenance").first.inner_text()
        assert "Python 3." in provenance and f"{slug}." in provenance
        page.click(".facts a")
        page.wait_for_load_state()
        assert_legible(page)
    assert played
    assert all(url.startswith(("file:", "data:")) for url in requested)

    assert latex_faults(sorted(site.rglob("*.tex")), tmp_path) == []
    rows = (site / "verdicts.tex").read_text()
    assert len(re.findall("& (?:holds|contradicted|inconclusive|untested) &", rows)) == len(claims)
    for table in site.rglob("*.csv"):
        cells = (cell for row in csv.reader(table.read_text().splitlines()) for cell in row)
        guarded = (cell for cell in cells if cell.startswith("'"))
        assert all(re.search("[a-z]{4}", cell) for cell in guarded), table  # only sentences


def test_stale_failed_and_missing_results_say_so(page, tmp_path):
    project = Checkout.of_toys(tmp_path / "project")
    project.run("./run", "toy")
    project.edit("params.yaml", "steps: 20", "steps: 30")
    project.holdsup("report")

    def assert_shown(slug, state, words):
        page.goto((project.root / "report/laptop/index.html").as_uri())
        assert page.locator(f"#{slug} .badge.{state}").is_visible()
        assert_legible(page)
        page.locator(f"#{slug} a").first.click()
        assert words in page.inner_text(".notice")
        assert_legible(page)

    assert_shown("toy", "stale", "./run toy makes a current result")
    assert_shown("other", "missing", "no results yet")
    project.edit("params.yaml", "fail: false", "fail: true")
    project.run("./run", "other", ok=False)
    assert_shown("other", "failed", "the <toy> broke")
