"""Inspection, sensitivity, saved results and reruns."""

import inspect
import json
from pathlib import Path

import jsonschema
import pytest

import likeltd
from likeltd.inference.record import json_schema
from likeltd.verify.known_answers import one_locus
from tests.helpers import demo_case, record, run, weigh

pytestmark = pytest.mark.usefixtures("in_demo")
HERE = Path(__file__).resolve().parent
SCHEMA = json.loads((HERE.parent / "docs" / "result.schema.json").read_text())


def test_inspection_marks_each_allele():
    case = one_locus([("6 7 10 11 12", "8"), ("6 10 11 12", "")], dict.fromkeys(range(6, 13), 20), "6 7", known="8 9")
    found = likeltd.inspect(case)
    marks = [found.mark("TH01", likeltd.Allele(allele)) for allele in (6, 7, 8, 9)]
    assert marks == ["replicated", "unreplicated", "uncertain", "absent"]
    assert {one.unknowns for one in found.suggestions} == {2}


def test_inspection_fits_are_those_of_evaluate():
    fits = record("inspect case.toml --fit --dropin --report look.html --csv look.csv")["fits"]
    assert len(fits) >= 2
    for fit in fits:
        assert fit["woe"] == pytest.approx(weigh(demo_case(), fit["unknowns"], dropin=True).woe, abs=1e-9)
    assert "Suspect" in Path("look.html").read_text()


def test_sensitivity_refits_and_finds_the_lowest():
    found = likeltd.sensitivity(weigh(demo_case(), 1), workers=1)
    woes = [one.woe for one in found.variations if one.woe is not None]
    for options in ({"fst": 0.05}, {"relationship": "sibling"}):
        assert pytest.approx(weigh(demo_case(), 1, **options).woe, abs=1e-6) in woes
    assert pytest.approx(weigh(demo_case(), 2).woe, abs=1e-6) in woes
    assert found.lowest().woe == min(woes)
    assert f"{min(woes):.3f}" in run("sensitivity case.toml --threads 1").stdout


def test_the_documented_schema_is_the_one_in_use():
    def tidy(part):
        """Versions of msgspec differ in the order of alternatives, and in the indentation of descriptions."""
        if "anyOf" in part:
            part["anyOf"].sort(key=str)
        if isinstance(part.get("description"), str):
            part["description"] = inspect.cleandoc(part["description"])
        return part

    in_use, documented = (json.loads(json.dumps(schema), object_hook=tidy) for schema in (json_schema(), SCHEMA))
    assert in_use == documented


@pytest.mark.parametrize(
    "case",
    [
        "case.toml --dropin --relationship sibling --refits 3 --threads 1",
        "case.toml --queried Suspect --queried Victim",
        "calls/case.toml --no-dropin --queried Stranger",
        "peaks/case.toml",
    ],
)
def test_a_saved_result_opens_whole_and_reruns_without_its_inputs(case):
    run("simulate peaks --model peak-height --kit SGMPlus")
    run("simulate calls --kit SGMPlus --set dropin_constant=0 --set dropout=0.001")
    run(f"evaluate {case} --json result.json")
    for table in Path().rglob("*.csv"):
        table.unlink()
    saved = json.loads(Path("result.json").read_text())
    jsonschema.validate(saved, SCHEMA)
    assert json.loads(likeltd.read_result("result.json").to_json()) == saved
    assert "Agrees in all" in run("rerun result.json --threads 1").stdout


@pytest.mark.parametrize("name", ["discrete", "peak-height"])
def test_format_1_always_loads(name):
    path = HERE / "format-1" / f"{name}.json"
    assert likeltd.read_result(path).woe == pytest.approx(json.loads(path.read_text())["woe"], abs=1e-12)
    assert likeltd.rerun(path, backend="reference").agrees
    run(["report", str(path), "report.html"])


@pytest.mark.parametrize(
    "keys",
    [
        ("woe",),
        ("prosecution", "contributor_dropout", "Suspect", 0),
        ("genotypes", "FGA", "alone", "X", 0, 1),
        ("loci", "FGA", "woe"),
        ("defence", "parameters", "power"),
        ("error_rate", "upper"),
        ("settings", "fst"),
    ],
)
def test_rerun_notices_a_changed_figure(keys):
    saved = part = record("evaluate case.toml")
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] *= 1.01
    Path("result.json").write_text(json.dumps(saved))
    assert "DOES NOT AGREE" in run("rerun result.json", 1).stdout


def test_a_result_of_a_later_format_is_refused():
    Path("result.json").write_text(json.dumps(record("evaluate case.toml") | {"format_version": 2}))
    assert "format" in run("rerun result.json", 2).stderr
