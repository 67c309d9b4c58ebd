"""Simulation, batches and validation studies."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster

import likeltd
from likeltd.formats.manifests import read_manifest
from tests.helpers import record, run

pytestmark = pytest.mark.usefixtures("in_demo")


def results(folder):
    saved = {path.name: json.loads(path.read_text()) | {"seconds": 0} for path in Path(folder).glob("results/*.json")}
    return saved, Path(folder, "summary.csv").read_text()


@pytest.fixture
def serial():
    run("simulate made --kit SGMPlus --stains 40")
    run("batch made/cases.csv --output serial --workers 1")
    assert len(results("serial")[0]) == 40
    return results("serial")


@pytest.mark.parametrize("model", ["discrete", "peak-height"])
def test_simulations_are_seeded_and_can_be_evaluated(model):
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(f"simulate {folder} --model {model} --seed {seed} --relative sibling")
    a, b, c = (Path(folder, "stain1.csv").read_text() for folder in "abc")
    assert a == b != c
    assert record("evaluate a/case.toml")["woe"] > 5
    assert "holds other files" in run("simulate a", 2).stderr


def test_a_simulated_child_shares_an_allele_everywhere():
    rng, kit = np.random.default_rng(1), likeltd.read_kit("GlobalFiler")
    population = likeltd.synthetic_population(kit, rng)
    parent = likeltd.simulate_person("P", population, list(kit.loci), rng)
    child = likeltd.simulate_relative("C", parent, "child", population, rng)
    assert all(set(parent.genotypes[locus]) & set(child.genotypes[locus]) for locus in kit.loci)
    assert child.genotypes != parent.genotypes


def test_a_bad_case_is_recorded_and_a_changed_one_is_done_again():
    run("simulate made --kit SGMPlus --stains 3")
    good = Path("made/stain2.csv").read_text()
    Path("made/stain2.csv").write_text("nonsense")
    assert "stain2.csv" in run("batch made/cases.csv --output out --workers 1", 1).stderr
    assert [row["status"] for row in csv.DictReader(results("out")[1].splitlines())] == ["ok", "error", "ok"]
    for name in ("stain2", "stain3"):
        Path(f"made/{name}.csv").write_text(good)
    assert "(1 already done): 3 ok" in run("batch made/cases.csv --output out --workers 1").stdout
    assert results("out")[0]["stain1.json"]["woe"] == record("evaluate made/case.toml")["woe"]
    Path("out/results/stain1.json").write_text("{")
    assert "(2 already done): 3 ok" in run("batch made/cases.csv --output out --workers 1").stdout


def test_a_study_with_a_misspelt_donor_fails():
    run("simulate made --kit SGMPlus")
    Path("made/wrong.csv").write_text(Path("made/mixtures.csv").read_text().replace("Donor2", "Nobody"))
    assert "Nobody" in run("validate made/wrong.csv --output study --workers 1 --non-donors 1", 1).stderr
    assert "could be overwritten" in run("batch made/cases.csv --output made", 2).stderr


def test_a_manifest_takes_decimal_commas_but_does_not_guess_at_thousands(write):
    [entry] = read_manifest(write("m.csv", "Name;Fst;Drop-in;Unknowns;Threshold\na;0,015;TRUE;2;1,000\n"))
    assert entry.settings == {"fst": 0.015, "dropin": True, "unknowns": 2, "threshold": "1,000"}


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_killed_run_resumes(serial):
    command = "batch made/cases.csv --output out --workers 2"
    with subprocess.Popen([sys.executable, "-m", "likeltd", *command.split()], start_new_session=True) as process:
        while len(list(Path("out").glob("results/*.json"))) < 3 and process.poll() is None:
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGKILL)
    assert 0 < likeltd.run_batch("made/cases.csv", "out", workers=2).resumed < 40
    assert results("out") == serial


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::UserWarning")
def test_a_dask_cluster_that_loses_a_worker_gives_the_serial_results(serial):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        before = set(client.run(os.getpid).values())

        def kill_one(done, _):
            if done == 8:
                os.kill(min(before), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)

        likeltd.run_batch("made/cases.csv", "out", executor=client.get_executor(), workers=2, progress=kill_one)
        client.wait_for_workers(2)
        assert min(before) not in client.run(os.getpid).values()
        run(f"batch made/cases.csv --output command --scheduler {cluster.scheduler_address}")
    assert results("out") == results("command") == serial


def test_a_study_weighs_every_donor_and_some_strangers():
    run("simulate made --kit SGMPlus --stains 2")
    run("validate made/mixtures.csv --output study --workers 1 --non-donors 3")
    trials = list(csv.DictReader(Path("study/trials.csv").read_text().splitlines()))
    main = [one for one in trials if one["assumed"] == "2" and one["repeat"] == "0"]
    assert [one["is_donor"].lower() for one in main] == (["true"] * 2 + ["false"] * 3) * 2
    assert len(trials) - len(main) == 2 * (2 + 4)
    assert float(main[0]["woe"]) == pytest.approx(record("evaluate made/case.toml")["woe"], abs=1e-9)
    composites = json.loads(Path("study/study.json").read_text())["composites"]
    assert [sum(masses.values()) for masses in composites.values()] == pytest.approx([1, 1], abs=1e-3)
    assert "Tippett" in Path("study/report.html").read_text()


def test_calibration_finds_ratios_that_are_right_and_ratios_that_are_overstated():
    """Normal log ratios are calibrated when their variance is twice their mean."""
    donors, others = np.random.default_rng(1).normal([[2], [-2]], 2, (2, 4000)) / np.log(10)
    for factor in (1, 2):
        found = likeltd.calibration(list(factor * donors), list(factor * others))
        assert found.slope == pytest.approx(1 / factor, abs=3 * found.slope_error)
        assert (found.cllr - found.least_cllr < 0.01) == (factor == 1)
    assert likeltd.calibration([0.0], [0.0]).cllr == pytest.approx(1)


def test_ratios_at_the_true_parameters_are_calibrated():
    script = Path(__file__).resolve().parents[1] / "bench" / "calibration.py"
    shown = subprocess.run([sys.executable, script, "500", "0"], capture_output=True, text=True)
    assert shown.stdout.count("met ") == 4, shown.stdout + shown.stderr
