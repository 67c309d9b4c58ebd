"""Reading grows linearly: exports of 10 MB and of 100 MB, made by repeating real ones under new names."""

import statistics
import sys
import tempfile
import time
from itertools import count, groupby
from pathlib import Path

from common import DATA, LIKELTD, Targets, run

import likeltd

EXPORTS = {
    "NFI": DATA / "nfi" / "Dataset 5 DTL_AlleleReport.txt",
    "PROVEDIt": DATA / "provedit" / "RD14-0003(021516ADG_15sec)_GM_U_2P.csv",
    "references": DATA / "euroformix" / "databaseESX17.txt",
}
MEGABYTES = (10, 100)
REPEATS = 7


def read(kind: str, path: str, sample: str) -> None:
    """One stain from an export, or every profile from a table of references."""
    read_evidence, calling = likeltd.read_evidence, likeltd.Calling(60, drop_off_ladder=True)
    started = time.perf_counter()
    likeltd.read_references(path) if kind == "references" else read_evidence(path, sample, calling)
    print(time.perf_counter() - started)


def write_export(source: Path, path: Path, megabytes: int) -> str:
    """Whole samples, until the file has this size. Returns a pattern that matches one stain."""
    header, *rows = source.read_bytes().splitlines(keepends=True)
    samples = [list(own) for _, own in groupby(rows, lambda row: row.replace(b",", b"\t").partition(b"\t")[0])]
    copies = (b"".join(b"%05d-%b" % (copy, row) for row in sample) for copy in count() for sample in samples)
    with path.open("wb") as out:
        out.write(header)
        while out.tell() < megabytes * 10**6:
            out.write(next(copies))
    return f"00007-{rows[0][:11].decode()}*"


def main(folder: Path) -> None:
    targets = Targets()
    paths = [folder / f"{megabytes}.txt" for megabytes in MEGABYTES]
    for kind, source in EXPORTS.items():
        [sample] = {write_export(source, path, size) for path, size in zip(paths, MEGABYTES, strict=True)}
        # The two sizes take turns, so that a slow spell on the machine falls on both.
        runs = [[run([sys.executable, __file__, kind, path, sample]) for path in paths] for _ in range(REPEATS)]
        times = []
        for megabytes, path, own in zip(MEGABYTES, paths, zip(*runs, strict=True), strict=True):
            times.append(statistics.median(float(output) for output, _, _ in own))
            print(f"{kind}, {megabytes} MB: {times[-1]:.3f} s, {own[0][2]:.0f} MB of memory")
            if kind != "references":
                options = ["--evidence", path, "--sample", sample, "--threshold", 60, "--drop-off-ladder"]
                print("  likeltd calls: {:.2f} s, {:.0f} MB".format(*run([*LIKELTD, "calls", *options])[1:]))
        targets.at_most(f"seconds for 10 MB, {kind}", times[0], 1)
        targets.at_most(f"times longer for ten times the size, {kind}", times[1] / times[0], 10)
    targets.finish()


if __name__ == "__main__":
    if sys.argv[1:]:
        read(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
