"""`likeltd verify` passes, and fails when any kernel is slightly wrong."""

import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from likeltd import _core
from likeltd.verify import suite
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("in_demo")
WRONG = 1 + 1e-4


def wrong_output(function):
    """For a kernel that writes into its last argument."""

    def broken(*arguments):
        found = function(*arguments)
        if isinstance(arguments[-1], np.ndarray):
            arguments[-1][:] *= WRONG
        return found

    return broken


def wrong_method(name):
    return lambda kernel: type("Broken", (kernel,), {name: wrong_output(getattr(kernel, name))})


def wrong_gradient(kernel):
    def evaluate(self, parameters, gradient=None):
        return wrong_output(kernel.evaluate)(self, parameters, gradient)

    return type("Broken", (kernel,), {"evaluate": evaluate})


def wrong_parameters(kernel):
    def evaluate(self, parameters, gradient=None):
        return kernel.evaluate(self, parameters * WRONG, gradient)

    return type("Broken", (kernel,), {"evaluate": evaluate})


BREAKS = [
    ("DropoutLikelihood", wrong_parameters, "Discrete likelihood"),
    ("DropoutLikelihood", wrong_gradient, "Discrete gradient"),
    ("DropoutCoordinates", wrong_method("pull_back"), "Discrete gradient"),
    ("PeakLikelihood", wrong_parameters, "Peak-height likelihood"),
    ("PeakLikelihood", wrong_gradient, "Peak-height gradient"),
    ("genotype_sum", lambda kernel: lambda *given: kernel(given[0], given[1] * WRONG), "Genotype sum"),
    ("walk_sum", lambda kernel: lambda *given: kernel(given[0], given[1] * WRONG), "Sum with stutter"),
    ("gamma_terms", lambda kernel: lambda *given: kernel(*given) * WRONG, "Gamma function"),
    ("shift_and_add", wrong_output, "Convolution"),
    ("best_scores", wrong_output, "Database scores"),
]


def test_it_passes_and_keeps_a_record():
    assert "checks passed" in run("verify").stdout
    [saved] = (json.loads(path.read_text()) for path in Path().glob("likeltd-verify-*.json"))
    assert saved["passed"]
    assert {one["code"] for one in saved["outcomes"]} == {*_core.TARGETS, "reference"}


def test_every_kernel_has_a_break():
    public = {name for name, item in vars(_core.kernels).items() if callable(item) and not name.startswith("_")}
    own = {name for name in public if getattr(_core.kernels, name).__module__ == _core.kernels.__name__}
    assert own - {"cpu_targets"} == {name for name, _, _ in BREAKS}


@pytest.mark.parametrize(("name", "breaking", "check"), BREAKS)
def test_a_broken_kernel_fails(name, breaking, check, monkeypatch):
    """Only the build that this CPU would not choose is broken. Only the check that should notice is run."""
    build = import_module(f"likeltd._core._{_core.TARGETS[0]}")
    monkeypatch.setattr(build, name, breaking(getattr(build, name)))
    checks = [pair for pair in suite.planned() if pair[0].name.startswith(check)]
    monkeypatch.setattr(suite, "planned", lambda: checks)
    [failed] = (one for one in json.loads(run("verify --json -", 1).stdout)["outcomes"] if not one["passed"])
    assert (failed["code"], failed["problem"]) == (_core.TARGETS[0], None)
