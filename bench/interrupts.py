"""How long Ctrl-C takes to end the heaviest jobs, at several moments in each."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from common import LIKELTD, Targets
from sweep_inputs import SIZES, write_stains

JOBS = [
    ("discrete", "loci", "evaluate case.toml --unknowns 7"),
    ("discrete", "alleles", "evaluate case.toml --unknowns 7 --threads 1"),
    ("discrete", "usual", "evaluate case.toml --backend reference"),
    ("discrete", "usual", "evaluate case.toml --method annealing --annealing-steps 1000000"),
    ("discrete", "usual", "evaluate case.toml --refits 10000"),
    ("peak-height", "replicates", "evaluate case.toml --unknowns 4"),
    ("peak-height", "loci", "evaluate case.toml --unknowns 5 --stutter back --threads 1"),
    ("peak-height", "usual", "evaluate case.toml --unknowns 3 --stutter back,forward,double"),
    ("peak-height", "loci", "sensitivity case.toml"),
    ("peak-height", "replicates", "batch cases.csv --output results"),
]
MOMENTS = (0.7, 1.3, 2.1, 3.4, 5.5)


def seconds_to_stop(words: str, folder: Path, after: float) -> float:
    """As a terminal does, it signals the whole process group."""
    command = [*LIKELTD, *words.split()]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        time.sleep(after)
        os.killpg(process.pid, signal.SIGINT)
        started = time.perf_counter()
        message = process.communicate()[1]
    assert message.endswith("Aborted!\n"), message
    return time.perf_counter() - started


def main(scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or a background job's children would ignore it
    targets = Targets()
    for model, size, words in JOBS:
        if not (folder := scratch / model / size).exists():
            write_stains(folder, model, SIZES[size], seed=2028)
        slowest = max(seconds_to_stop(words, folder, after) for after in MOMENTS)
        targets.at_most(f"seconds to stop `{words}` ({model}, {size})", slowest, 1)
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
