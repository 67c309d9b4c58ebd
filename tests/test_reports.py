"""Reports and plots."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import reduce
from html.parser import HTMLParser
from math import log10
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import likeltd
from likeltd.report import plots
from tests.helpers import demo_case, run, weigh

pytestmark = pytest.mark.usefixtures("in_demo")
HOSTILE = "<img src=x onerror=document.title=1></td><script>document.title=2</script>$\\x{{7*7}}$"
FIXED_WORDS = r"base-10|SHA-256|(Perlin|Balding|al\.) 20\d\d"


class Page(HTMLParser):
    """Sorts a page's text into marked figures, users' text and the rest."""

    def __init__(self, html):
        super().__init__()
        self.open, self.tags, self.figures, self.rest, self.text = [], [], [], "", ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append((tag, attrs))
        if "data-path" in attrs:
            self.figures.append([json.loads(attrs["data-path"]), attrs["data-style"], ""])
        if tag not in ("img", "meta", "br", "link"):
            self.open.append((tag, attrs))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        self.text += data
        if any("data-path" in attrs for _, attrs in self.open):
            self.figures[-1][2] += data
        elif not any(tag in ("style", "code", "thead") or "text" in attrs.get("class", "") for tag, attrs in self.open):
            self.rest += f" {data}"


def read_back(shown):
    """The printed number, and the size of its last digit."""
    digits, _, exponent = shown.replace(",", "").partition("\xa0\xd7\xa010")
    scale = 10.0 ** int(exponent or 0)
    return float(digits) * scale, 10.0 ** -len(digits.partition(".")[2]) * scale


@pytest.mark.parametrize(
    "case",
    [
        "case.toml --dropin --refits 4 --threads 1",
        "case.toml --relationship sibling",
        "case.toml --queried Suspect --queried Victim",
        "peaks/case.toml",
    ],
)
def test_every_number_is_the_one_in_the_json(case):
    run("simulate peaks --model peak-height --kit SGMPlus")
    run(f"evaluate {case} --json result.json --report report.html")
    saved, page = json.loads(Path("result.json").read_text()), Page(Path("report.html").read_text())
    assert len(page.figures) > 80
    for path, style, shown in page.figures:
        value = reduce(getitem, path, saved)
        if value is None:
            assert shown == "n/a"
        elif style == "ratio":
            assert log10(read_back(shown)[0]) == pytest.approx(abs(value), abs=0.025)
        else:
            number, digit = read_back(shown)
            assert 0 <= number - value <= digit if style == "bound" else abs(number - value) <= 0.5001 * digit
    names = {*saved["loci"], *saved["defence"]["contributor_dropout"], *saved["disputed"]}
    names |= {locus for line in saved["loci"] for locus in line.split("+")}
    words = re.sub("|".join([FIXED_WORDS, *map(re.escape, sorted(names, key=len, reverse=True))]), "", page.rest)
    assert not re.findall(r".{0,20}\d.{0,20}", words)

    run("report result.json again.html")
    assert Path("again.html").read_text() == Path("report.html").read_text()


def test_the_finding_is_about_the_results_and_not_the_hypothesis():
    likeltd.write_report(weigh(demo_case(), 1), "report.html")
    text = " ".join(Page(Path("report.html").read_text()).text.split())
    assert re.search("The DNA results are about .{1,20} times more probable if the prosecution hypothesis is", text)
    assert "The population is synthetic" in text


@pytest.fixture
def browser():
    if path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome"):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")


@pytest.mark.parametrize("kind", ["result", "inspection"])
def test_a_browser_loads_the_page_clean_and_hostile_names_stay_text(browser, kind, tmp_path):
    usual = demo_case()
    runs = [likeltd.Replicate(f"{HOSTILE} {one.name}", one.present, one.uncertain) for one in usual.evidence.replicates]
    people = [likeltd.Profile(f"{HOSTILE} {one.name}", one.genotypes, one.role) for one in usual.references.values()]
    case = likeltd.Case(likeltd.Evidence(runs), people, usual.population)
    likeltd.write_report(weigh(case, 1) if kind == "result" else likeltd.inspect(case), "page.html")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--enable-logging=stderr", "--dump-dom"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    shown = subprocess.run(
        [browser, *flags, (tmp_path / "page.html").as_uri()], capture_output=True, text=True, timeout=90, check=True
    )
    page = Page(shown.stdout)
    assert ":CONSOLE" not in shown.stderr
    assert f"{HOSTILE} Suspect" in page.text
    assert "script" not in dict(page.tags)
    links = [attrs[key] for _, attrs in page.tags for key in ("src", "href") if key in attrs]
    assert links
    assert all(link.startswith("data:") for link in links)


def test_only_drawing_loads_the_plotting_libraries():
    script = "import sys, likeltd; likeltd.read_case_file('case.toml').evaluate().to_json(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "likeltd.inference.results" in loaded
    assert not {"matplotlib", "jinja2"} & set(loaded)


def test_plots_draw_the_figures_that_they_are_given():
    result, new = likeltd.completed(weigh(demo_case(), 1)), lambda: Figure().add_subplot()
    assert [bar.get_width() for bar in plots.locus_woe(result, new()).patches] == list(result.loci.values())
    doses = plots.dropout_against_dose([1], ax=new()).lines[0]
    assert doses.get_ydata() == pytest.approx(doses.get_xdata())
    assert len(plots.lr_against_dropout(ax=new()).lines) >= 4
    strangers = likeltd.match_strength(likeltd.probabilistic_genotypes(result.defence)[0]).non_contributor
    assert plots.cdf(strangers, new()).lines[0].get_ydata()[-1] == pytest.approx(1)
    assert np.sum(plots.pmf(strangers, new()).lines[0].get_ydata()) == pytest.approx(1)
    best = result.defence.parameters.dropout[0]
    surface = plots.likelihood_surface(result.defence, "dropout:1", [best / 2, best], "power", [-4.4, -4.3], new())
    assert -0.5 < surface.collections[0].zmax <= 1e-6
