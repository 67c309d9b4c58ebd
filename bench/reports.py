"""A whole process that draws a report, for 10 loci and for 23 loci and 5 people; start-up; and `verify`."""

import tempfile
from pathlib import Path
from statistics import median

from common import LIKELTD, Targets, run

CASES = {
    "10 loci, 2 people": ["--kit", "SGMPlus"],
    "23 loci, 5 people": ["--kit", "Fusion 6C", "--amounts", "5,4,3,2,1", "--replicates", 3],
    "23 loci, 5 people, peak heights": ["--kit", "Fusion 6C", "--amounts", "5,4,3,2,1", "--model", "peak-height"],
}


def timed(targets: Targets, name: str, most: float, *words: object, repeats: int = 3) -> None:
    _, walls, memories = zip(*(run([*LIKELTD, *words]) for _ in range(repeats)), strict=True)
    targets.at_most(f"seconds for {name} ({max(memories):.0f} MB)", median(walls), most)


def main(folder: Path) -> None:
    targets = Targets()
    for index, (name, options) in enumerate(CASES.items()):
        made, saved = folder / str(index), folder / f"{index}.json"
        run([*LIKELTD, "simulate", made, *options, "--set", "back_stutter=0" if "peak" in name else "dropout=0.1"])
        run([*LIKELTD, "evaluate", made / "case.toml", "--json", saved, *["--stutter", "none"] * ("peak" in name)])
        timed(targets, f"`likeltd report`, {name}", 2, "report", saved, folder / "page.html")
    timed(targets, "`likeltd --help`", 0.15, "--help", repeats=9)
    timed(targets, "`likeltd verify`", 60, "verify", "--json", "-", repeats=1)
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
