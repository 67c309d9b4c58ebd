"""Calls from several threads give the serial results, and Ctrl-C ends the work cleanly."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import likeltd
from likeltd._core import threads
from likeltd.models.catalogue import surfaces
from likeltd.report.pages import report_html
from tests.helpers import demo_case, hypotheses, run

pytestmark = pytest.mark.usefixtures("in_demo")


@pytest.fixture
def peaks():
    run("simulate peaks --model peak-height --kit SGMPlus --amounts 3,2,1")
    return likeltd.read_case_file("peaks/case.toml").case


@pytest.fixture
def switching_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.fixture
def heeding_ctrl_c():
    """A shell starts a background job with SIGINT ignored, and child processes inherit that."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.mark.usefixtures("switching_often")
def test_concurrent_calls_give_the_serial_results(peaks):
    shared = [hypotheses(demo_case(), 2, "sibling", dropin=True), hypotheses(peaks, 1, model="peak-height")]

    def whole_job(number):
        result = likeltd.completed(replace(likeltd.evaluate(*shared[number % 2]), seconds=0.0))
        stain = likeltd.stain_hypothesis(demo_case(), 3)
        found = likeltd.search(stain, likeltd.read_database("references.csv"), refit=0)
        return result.to_json(), report_html(result), found.rows()

    serial = [whole_job(number) for number in range(2)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(whole_job, range(6))) == serial * 3
    assert gc.isenabled()


@pytest.mark.parametrize(("model", "unknowns"), [("discrete", 7), ("peak-height", 4)])
def test_a_long_kernel_call_can_be_interrupted_at_any_check_and_used_again(peaks, model, unknowns, monkeypatch):
    surface = surfaces(likeltd.defence_hypothesis(peaks, unknowns, model=model, dropin=True))[0]
    objective, x = surface.objective(), next(iter(surface.designed_starts()))
    before, after, checks = np.empty_like(x), np.empty_like(x), []
    monkeypatch.setattr(threads, "check_wanted", lambda: checks.append(1))
    value = objective(x, before)
    assert len(checks) > 4
    for allowed in (0, len(checks) - 1):  # going forward, and coming back
        answers = iter(range(allowed))
        monkeypatch.setattr(threads, "check_wanted", answers.__next__)
        with pytest.raises(StopIteration):
            objective(x, after)
    monkeypatch.undo()
    assert objective(x, after) == value
    np.testing.assert_array_equal(after, before)


@pytest.mark.usefixtures("heeding_ctrl_c")
@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_leaves_nothing_running(count):
    sides = hypotheses(demo_case(), 5)
    likeltd.evaluate(*hypotheses(demo_case(), 1))
    before = threading.active_count(), threadpool_info()

    def progress(done, planned):
        if done == 1:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        likeltd.evaluate(*sides, threads=count, progress=progress)
    assert (threading.active_count(), threadpool_info()) == before


def test_threads_drop_their_work_when_the_caller_stops():
    ended = []

    def work(job):
        try:
            while job:
                threads.check_wanted()
        finally:
            ended.append(job)

    results = threads.map_on_threads(work, range(100), 2)
    next(results)
    results.close()
    assert sorted(ended) in ([0], [0, 1], [0, 1, 2])


@pytest.mark.usefixtures("heeding_ctrl_c")
@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
def test_ctrl_c_ends_a_batch_quietly_with_its_results_kept():
    run("simulate made --stains 300 --kit SGMPlus")
    command = [sys.executable, "-m", "likeltd", "batch", "made/cases.csv", "--output", "out", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.poll() is None and len(list(Path("out/results").glob("*.json"))) < 20:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[1].strip(), process.returncode) == ("Aborted!", 1)
    saved = list(Path("out/results").iterdir())
    assert 20 <= len(saved) < 300
    assert {likeltd.read_result(path).status for path in saved} == {"ok"}
