"""Throughput of a batch with one worker and with two, and its peak memory with 100 and with 1,000 cases."""

import tempfile
from pathlib import Path

from common import LIKELTD, Targets, run


def batch(folder: Path, cases: int, workers: int) -> tuple[float, float]:
    rows = (folder / "made" / "cases.csv").read_text().splitlines(keepends=True)
    manifest = folder / "made" / f"first-{cases}.csv"
    manifest.write_text("".join(rows[: cases + 1]))
    _, wall, memory = run(
        [*LIKELTD, "batch", manifest, "--output", folder / f"{cases}-{workers}", "--workers", workers]
    )
    print(f"{cases} cases, {workers} workers: {wall:.1f} s, {memory:.0f} MB")
    return wall, memory


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        run([*LIKELTD, "simulate", Path(name, "made"), "--stains", 1000, "--kit", "NGMSElect"])
        few, one, two = (batch(Path(name), *size) for size in ((100, 1), (1000, 1), (1000, 2)))
    targets = Targets()
    targets.at_least("throughput, two workers to one", one[0] / two[0], 1.8)
    targets.at_most("memory, 1,000 cases to 100", one[1] / few[1], 1.1)
    targets.finish()


if __name__ == "__main__":
    main()
