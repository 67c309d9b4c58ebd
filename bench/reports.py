"""A whole process that draws a report, for 10 loci and for 23 loci and 5 people; start-up; and `verify`."""

import tempfile
from pathlib import Path

from common import LIKELTD, Targets, run, seconds

CASES = {
    "10 loci, 2 people": ["--kit", "SGMPlus"],
    "23 loci, 5 people": ["--kit", "Fusion 6C", "--amounts", "5,4,3,2,1", "--replicates", 3],
    "23 loci, 5 people, peak heights": ["--kit", "Fusion 6C", "--amounts", "5,4,3,2,1", "--model", "peak-height"],
}


def timed(*words: object, repeats: int = 3) -> float:
    return seconds(lambda: run([*LIKELTD, *words]), repeats)


def main(folder: Path) -> None:
    targets = Targets()
    for index, (name, options) in enumerate(CASES.items()):
        made, saved = folder / str(index), folder / f"{index}.json"
        run([*LIKELTD, "simulate", made, *options, "--set", "back_stutter=0" if "peak" in name else "dropout=0.1"])
        run([*LIKELTD, "evaluate", made / "case.toml", "--json", saved, *["--stutter", "none"] * ("peak" in name)])
        targets.at_most(f"seconds for `likeltd report`, {name}", timed("report", saved, folder / "page.html"), 2)
    targets.at_most("seconds for `likeltd --help`", timed("--help", repeats=9), 0.15)
    targets.at_most("seconds for `likeltd verify`", timed("verify", "--json", "-", repeats=1), 60)
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
