"""The command line and case files."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from likeltd import read_case_file
from likeltd.cli import output
from tests.helpers import DEMO, demo_case, record, run, weigh
from tests.layouts import RUNS, as_text, genemapper_rows

FILES = "--evidence evidence.csv --references references.csv --population synthetic-population.csv"
HEAD = 'evidence = "evidence.csv"\nreferences = "references.csv"\npopulation = "synthetic-population.csv"\n'


pytestmark = pytest.mark.usefixtures("in_demo")


def test_demo_says_that_it_is_synthetic_and_overwrites_nothing(tmp_path):
    shown = run("demo").stdout
    assert f"Weight of evidence for Suspect: {weigh(demo_case(), 1).woe:.3f} bans" in shown
    assert "synthetic" in shown
    assert record("evaluate likeltd-demo/case.toml")["population"] == {"name": "Synthetic", "synthetic": True}
    assert run("demo").stdout == shown
    (tmp_path / "likeltd-demo" / "evidence.csv").write_text("mine")
    assert "Name another folder" in run("demo", 2).stderr
    assert (tmp_path / "likeltd-demo" / "evidence.csv").read_text() == "mine"


def test_json_matches_the_api():
    found = record(f"evaluate {FILES} --unknowns 1 --dropin --relationship sibling --fst 0.03 --power -4.35")
    result = weigh(demo_case(), 1, dropin=True, relationship="sibling", fst=0.03, power=-4.35)
    assert (found["format_version"], found["woe"], found["status"]) == (1, result.woe, "ok")
    sides = {side: getattr(result, side).loci["FGA"] for side in ("prosecution", "defence")}
    assert found["loci"]["FGA"] == {"woe": result.loci["FGA"], **sides}
    assert found["defence"]["log10_likelihood"] == result.defence.log10_likelihood
    assert found["defence"]["converged"] is True
    assert found["defence"]["parameters"]["power"] == -4.35
    assert [len(source["sha256"]) for source in found["inputs"]] == [64] * 3


def test_options_take_the_place_of_a_case_files_settings():
    assert record("evaluate case.toml --fst 0")["woe"] == weigh(demo_case(), 1, fst=0).woe


def test_hypotheses_stated_freely(write):
    sides = (
        '[prosecution]\ncontributors = ["Suspect", "Victim"]\nunknowns = 1\n'
        '[defence]\ncontributors = ["Victim"]\nunknowns = 2\nrelative = { of = "Suspect", relationship = "sibling" }\n'
    )
    references = (DEMO / "references.csv").read_text()
    write("references.csv", references.replace(",queried,", ",,").replace(",known,", ",,"))
    write("free.toml", HEAD + sides)
    assert record("evaluate free.toml")["woe"] == weigh(demo_case(), 1, relationship="sibling").woe
    assert "leave out the general one" in run("evaluate free.toml --unknowns 2", 2).stderr


def test_a_saved_results_parameters_give_the_same_figures_on_the_reference():
    run("evaluate case.toml --json saved.json")
    again = record("evaluate case.toml --parameters saved.json --backend reference")
    assert again["woe"] == pytest.approx(weigh(demo_case(), 1).woe, abs=1e-9)
    assert again["defence"]["converged"] is None


def test_an_exclusion_is_strict_json_with_a_reason(write):
    write(
        "free.toml",
        HEAD + 'unknowns = 1\n[prosecution]\ncontributors = ["Suspect", "Victim"]\nunknowns = 0\n',
    )
    found = record("evaluate free.toml")
    assert (found["woe"], found["status"]) == (None, "excluded")
    assert "D3S1358 (16 23)" in found["exclusion"]
    assert "Likelihood ratio for Suspect: 0. Excluded" in run("evaluate free.toml").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (FILES, "the fewest that explain the alleles is 1"),
        ("--evidence evidence.csv --unknowns 1", "There is no default"),
        ("case.toml --json evidence.csv", "one of the inputs"),
        ("case.toml --json case.toml", "one of the inputs"),
        ("case.toml --json nowhere/out.json", "does not exist"),
        ("case.toml --unknowns 0", "Neither hypothesis fits"),
        ("case.toml --unknowns 1000000000", "the limit is 8"),
        ("case.toml --threads 0", "threads must be"),
        ("case.toml --seed -1", "seed must be"),
        ("case.toml --backend slow", "one of fast, reference"),
        ("case.toml --parameters case.toml", "no table of parameters called `prosecution`"),
        ("evidence.csv", "evidence.csv: cannot be read"),
    ],
)
def test_bad_input_exits_with_status_2(command, message):
    result = run(f"evaluate {command}", 2)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("unknows = 1", "no setting called `unknows`. Did you mean `unknowns`?"),
        ('unknowns = "two"', "Expected `int`, got `str` - at `unknowns`"),
        ("[penalties]\nlocus_shap = 3", "Did you mean `locus_shape`?"),
        ("[defence]\ncontributors = []", "missing required field `unknowns` - at `defence`"),
    ],
)
def test_case_file_errors_are_precise(write, line, message):
    write("bad.toml", HEAD + line)
    assert message in run("evaluate bad.toml", 2).stderr


def test_a_progress_bar_appears_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(output, "PROGRESS_DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with output.progress_bar("Fitting", "climbs") as progress:
        progress(3, 40)
    assert "3/40" in capsys.readouterr().err


def test_the_baseline_kernels_can_be_forced():
    environment = os.environ | {"LIKELTD_SIMD": "baseline"}
    shown = subprocess.check_output([sys.executable, "-m", "likeltd", "--version"], env=environment, text=True)
    assert "baseline" in shown


def test_saved_genotypes_give_the_same_error_rate():
    found = record("evaluate case.toml --save-genotypes g.csv")["error_rate"]
    assert 0 < found["lower"] <= found["estimate"] <= found["upper"] < 1e-9
    for how in (f"--at {found['strength']}", "--references references.csv"):
        again = record(f"match-strength --genotypes g.csv {how}")
        assert again["error_rate"]["upper"] == pytest.approx(found["upper"], rel=1e-9, abs=0)
    assert again["kl"] == again["contributors"]["X"]["kl"] > 5
    assert record("match-strength --genotypes g.csv --floor none --resolution 0.1")["error_rate"] is None
    assert "Too many bins" in run("match-strength --genotypes g.csv --resolution 1e-8", 2).stderr


def test_the_error_rate_is_labelled_and_shown_beside_the_refits():
    shown = run("evaluate case.toml --dropin --refits 5 --likely-genotypes").stdout
    for text in ("held fixed (not the WoE)", "at most", "0 of 5 reach the WoE", "Most likely combination"):
        assert text in shown


def test_search():
    found = record("search case.toml --database references.csv --contributors 3 --refit 1")
    assert (found["hits"][0]["name"], found["profiles"]) == ("Suspect", 2)
    assert found["hits"][0]["woe"] == pytest.approx(weigh(demo_case(), 1).woe)


def test_the_rest_runs_without_the_match_package():
    script = "import sys; sys.modules['likeltd.match'] = None; from likeltd.cli import run; run()"
    shown = subprocess.check_output([sys.executable, "-c", script, "evaluate", "case.toml", "--json", "-"])
    assert json.loads(shown)["error_rate"] is None


def test_every_setting_in_the_template_is_valid(tmp_path):
    run("init new.toml")
    assert "exists" in run("init new.toml", 2).stderr
    assert "likeltd data download DNA17" in run("evaluate new.toml", 2).stderr
    (tmp_path / "new.toml").write_text(re.sub(r"(?m)^#(?=[\w\[])", "", (tmp_path / "new.toml").read_text()))
    assert read_case_file("new.toml").calling.stutter_shares("FGA", "back") == (0.15, 0.05)


def test_an_export_needs_a_threshold_and_a_model_and_its_calls_read_back(write):
    write("export.txt", as_text(genemapper_rows(RUNS), delimiter="\t").replace("\t510", "\t60"))
    command = "case.toml --evidence export.txt --sample R1 --sample R2 --kit SGMPlus"
    assert "needs a threshold" in run(f"evaluate {command}", 2).stderr
    command += " --threshold 50 --threshold FGA=70 --stutter-rule back=0.2,0.01"
    assert "choose a model" in run(f"evaluate {command}", 2).stderr
    assert "back stutter" in run(f"calls {command} --output calls.csv").stdout
    direct = record(f"evaluate {command} --model discrete --dropin")
    assert record("evaluate case.toml --evidence calls.csv --kit SGMPlus --dropin")["woe"] == direct["woe"]


def test_redirected_output_is_utf_8_whatever_the_code_page():
    Path("references.csv").write_text(Path("references.csv").read_text().replace("Suspect", "Łukasz"), "utf-8")
    command = [sys.executable, "-m", "likeltd", "evaluate", "case.toml"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Weight of evidence for Łukasz" in done.stdout.decode()


@pytest.mark.parametrize("command", ["calls", "inspect"])
def test_commands_that_fit_nothing_do_not_wait_for_scipy(command):
    words = [sys.executable, "-X", "importtime", "-m", "likeltd", command, "case.toml"]
    imports = subprocess.run(words, capture_output=True, check=True, text=True).stderr
    assert "numpy" in imports
    assert not re.search(r"scipy\.(special|optimize)", imports)


def test_python_can_name_a_case_files_inputs_by_path():
    given = read_case_file("case.toml", evidence=Path("evidence.csv"), references=[Path("references.csv")])
    assert given.case == read_case_file("case.toml").case
