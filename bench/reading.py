"""Reading grows linearly: files of 10 MB and of 100 MB, from real exports repeated and from simulated people."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, groupby
from pathlib import Path
from random import Random

from common import DATA, LIKELTD, Targets, run

import likeltd

EXPORTS = {
    "NFI": DATA / "nfi" / "Dataset 5 DTL_AlleleReport.txt",
    "PROVEDIt": DATA / "provedit" / "RD14-0003(021516ADG_15sec)_GM_U_2P.csv",
}
MEGABYTES = (10, 100)
REPEATS = 21
"""Linear growth gives a ratio within 1% of its target, and fewer runs cannot tell the two apart."""


def read(path: str, sample: str = "") -> None:
    """One stain from an export, or every profile from a table of references."""
    read_evidence, calling = likeltd.read_evidence, likeltd.Calling(60, drop_off_ladder=True)
    started = time.perf_counter()
    read_evidence(path, sample, calling) if sample else likeltd.read_references(path)
    print(time.perf_counter() - started)


def repeated(source: Path) -> Iterator[bytes]:
    """A real file's header, then its samples again and again under new names."""
    header, *rows = source.read_bytes().splitlines(keepends=True)
    samples = [list(own) for _, own in groupby(rows, lambda row: row.replace(b",", b"\t").partition(b"\t")[0])]
    yield header
    yield from (b"".join(b"%05d-%b" % (copy, row) for row in sample) for copy in count() for sample in samples)


def people() -> Iterator[tuple[str, dict[str, list[str]]]]:
    population, random = likeltd.read_population(DATA / "frequencies" / "NIST1036freqs_long.csv", "Cauc"), Random(5)
    loci = {locus: ([*map(str, own)], [*own.values()]) for locus, own in [*population.table.items()][:23]}
    for number in count(1):
        yield f"REF-2026-{number:06d}", {locus: random.choices(*own, k=2) for locus, own in loci.items()}


def short_rows() -> Iterator[bytes]:
    yield b"SampleName;Marker;Allele1;Allele2\n"
    for name, genotypes in people():
        yield "".join(f"{name};{locus};{one};{other}\n" for locus, (one, other) in genotypes.items()).encode()


def rows_with_heights() -> Iterator[bytes]:
    """As GeneMapper writes them: a homozygote has one peak."""
    yield b"Sample File,Sample Name,Panel,Marker,Dye,Allele 1,Allele 2,Height 1,Height 2,ADO\n"
    height = partial(Random(6).randrange, 900, 3000)
    for name, genotypes in people():
        yield "".join(
            f"{name}_A01.hid,{name},GlobalFiler_v1,{locus},B,"
            + (f"{one},,{height()}," if one == other else f"{one},{other},{height()},{height()}")
            + ",false\n"
            for locus, (one, other) in genotypes.items()
        ).encode()


def row_per_person() -> Iterator[bytes]:
    yield ",".join(["Sample Name", *(f"{locus},{locus}" for locus in next(people())[1])]).encode() + b"\n"
    for name, genotypes in people():
        yield ",".join([name, *map(",".join, genotypes.values())]).encode() + b"\n"


def write(parts: Iterator[bytes], path: Path, megabytes: int) -> None:
    with path.open("wb") as out:
        while out.tell() < megabytes * 10**6:
            out.write(next(parts))


def measure(kind: str, parts: Callable[[], Iterator[bytes]], sample: str, folder: Path, targets: Targets) -> None:
    paths = [folder / f"{megabytes}.txt" for megabytes in MEGABYTES]
    for path, megabytes in zip(paths, MEGABYTES, strict=True):
        write(parts(), path, megabytes)
    # The two sizes take turns, so that a slow spell on the machine falls on both.
    runs = [[run([sys.executable, __file__, path, sample]) for path in paths] for _ in range(REPEATS)]
    times = []
    for megabytes, path, own in zip(MEGABYTES, paths, zip(*runs, strict=True), strict=True):
        times.append(statistics.median(float(output) for output, _, _ in own))
        print(f"{kind}, {megabytes} MB: {times[-1]:.4f} s, {own[0][2]:.0f} MB of memory")
        if sample:
            options = ["--evidence", path, "--sample", sample, "--threshold", 60, "--drop-off-ladder"]
            print("  likeltd calls: {:.2f} s, {:.0f} MB".format(*run([*LIKELTD, "calls", *options])[1:]))
    targets.at_most(f"seconds for 10 MB, {kind}", times[0], 1)
    targets.at_most(f"times longer for ten times the size, {kind}", times[1] / times[0], 10)


def main(folder: Path) -> None:
    targets = Targets()
    for kind, source in EXPORTS.items():
        stain = f"00007-{source.read_bytes().splitlines()[1][:11].decode()}*"
        measure(kind, partial(repeated, source), stain, folder, targets)
    for kind, parts in {
        "references, ESX17": partial(repeated, DATA / "euroformix" / "databaseESX17.txt"),
        "references, short rows": short_rows,
        "references, rows with heights": rows_with_heights,
        "references, a row for each person": row_per_person,
    }.items():
        measure(kind, parts, "", folder, targets)
    targets.finish()


if __name__ == "__main__":
    if sys.argv[1:]:
        read(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
