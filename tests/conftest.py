import os
import shutil
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

from likeltd import _core
from tests.helpers import DEMO, SHARED

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "shared: reads other people's data from ../shared")
    if os.environ.get("CI") and not SHARED.is_dir():
        raise pytest.UsageError(f"CI must run the tests on real data, but {SHARED} is missing")


@pytest.fixture(autouse=True)
def no_kept_populations(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LIKELTD_POPULATIONS", str(tmp_path_factory.getbasetemp() / "nowhere"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared, which is not distributed")


@pytest.fixture(params=_core.TARGETS)
def target(request, monkeypatch):
    """Runs a test on each instruction set that this CPU has."""
    monkeypatch.setattr(_core, "kernels", import_module(f"likeltd._core._{request.param}"))


@pytest.fixture
def in_demo(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.write_text(text, encoding=encoding, newline="")
        return path

    return write
