"""Reading grows linearly: exports of 10 MB and of 100 MB, made by repeating real ones under new names."""

import sys
import tempfile
import time
from pathlib import Path

from common import DATA, Targets, run

import likeltd

EXPORTS = {
    "NFI": DATA / "nfi" / "Dataset 5 DTL_AlleleReport.txt",
    "PROVEDIt": DATA / "provedit" / "RD14-0003(021516ADG_15sec)_GM_U_2P.csv",
    "references": DATA / "euroformix" / "databaseESX17.txt",
}


def read(kind: str, path: str, sample: str) -> None:
    """One stain from an export, or every profile from a table of references."""
    read_evidence, calling = likeltd.read_evidence, likeltd.Calling(60, drop_off_ladder=True)
    started = time.perf_counter()
    likeltd.read_references(path) if kind == "references" else read_evidence(path, sample, calling)
    print(time.perf_counter() - started)


def main(folder: Path) -> None:
    targets = Targets()
    for kind, source in EXPORTS.items():
        header, *rows = source.read_text().splitlines()
        times = []
        for megabytes in (10, 100):
            with (path := folder / "export.txt").open("w") as out:
                print(header, file=out)
                for copy in range(megabytes * 10**6 // source.stat().st_size + 1):
                    out.writelines(f"{copy}-{row}\n" for row in rows)
            runs = [run([sys.executable, __file__, kind, path, f"7-{rows[0][:11]}*"]) for _ in range(3)]
            times.append(sorted(float(output) for output, _, _ in runs)[1])
            print(f"{kind}, {megabytes} MB: {times[-1]:.2f} s, {runs[0][2]:.0f} MB of memory")
        targets.at_most(f"seconds for 10 MB, {kind}", times[0], 1)
        targets.at_most(f"times longer for ten times the size, {kind}", times[1] / times[0], 10)
    targets.finish()


if __name__ == "__main__":
    if sys.argv[1:]:
        read(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
