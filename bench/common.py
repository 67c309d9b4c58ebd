"""What the benchmarks share: timing, and reporting figures against their targets."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

DATA = Path(os.environ.get("LIKELTD_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
LIKELTD = [sys.executable, "-m", "likeltd"]


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


# A process's peak memory starts at its parent's, so each is started by a parent that is nearly empty.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss / 1024}", end="")
sys.exit(bool(status))
"""


def run(command: Sequence[object]) -> tuple[str, float, float]:
    """A whole process: its output, its wall time in seconds and its peak memory in MB."""
    words = list(map(str, command))
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *words], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"This command failed: {' '.join(words)}\n{done.stderr}")
    output, _, figures = done.stdout.rpartition("\n")
    wall, memory = map(float, figures.split())
    return output, wall, memory


class Targets:
    """Prints each figure beside its target, and exits with status 1 if any was missed."""

    def __init__(self) -> None:
        self.missed = 0

    def at_least(self, name: str, value: float, target: float) -> None:
        self._report(name, value, f"at least {target:,g}", value >= target)

    def at_most(self, name: str, value: float, target: float) -> None:
        self._report(name, value, f"at most {target:,g}", value <= target)

    def _report(self, name: str, value: float, target: str, met: bool) -> None:
        self.missed += not met
        figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        print(f"{'met   ' if met else 'MISSED'} {name}: {figure} (target: {target})", flush=True)

    def finish(self) -> None:
        raise SystemExit(1 if self.missed else 0)
