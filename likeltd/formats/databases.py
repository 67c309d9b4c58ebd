"""Read a large table of reference profiles block by block. Bad rows are skipped and listed."""

import csv
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from likeltd import limits
from likeltd._core.automaton import Integers
from likeltd._values import listing
from likeltd.errors import InputError, LimitError
from likeltd.formats.columns import (
    MARKER_ROWS,
    SAMPLE_ROWS,
    LocusColumns,
    MarkerRows,
    is_sample_rows,
    marker_rows,
    sample_rows,
)
from likeltd.formats.files import PathLike, open_text, reading
from likeltd.formats.readers import read_references
from likeltd.formats.sheets import Rows
from likeltd.formats.tables import Header, Layout, Table, find_header, is_blank, text_rows
from likeltd.profiles.alleles import parse_allele, parse_alleles
from likeltd.profiles.database import Database, GenotypeCodes
from likeltd.profiles.loci import is_autosomal, locus_name
from likeltd.profiles.origin import Source, located, look_alikes

_HEAD_BYTES = 2**18
_BLOCK_BYTES = 2**21
_BAD = -1
_LAYOUTS = [Layout(MARKER_ROWS, marker_rows, None), Layout(SAMPLE_ROWS, is_sample_rows, None)]


def _distinct(block: pa.RecordBatch, columns: Sequence[int]) -> tuple[list[tuple[str, ...]], Integers]:
    """The different rows that these columns hold, and which of them each row is."""
    rows: list[tuple[str, ...]] = [()]
    which = np.zeros(len(block), np.intp)
    for column in columns:
        cells = block.column(column).dictionary_encode()
        texts = [str(text).strip() for text in cells.dictionary.to_pylist()]
        pairs = pa.array(which * len(texts) + cells.indices.to_numpy()).dictionary_encode()
        rows = [(*rows[pair // len(texts)], texts[pair % len(texts)]) for pair in pairs.dictionary.to_numpy().tolist()]
        which = pairs.indices.to_numpy().astype(np.intp)
    return rows, which


class _Reader:
    def __init__(self) -> None:
        self.code = GenotypeCodes()
        self.skipped: list[str] = []
        self.parse = cache(self._parse)

    def _parse(self, cells: tuple[str, ...]) -> tuple[int, str]:
        """A genotype's code, or why it has none."""
        try:
            filled = [cell for cell in cells if not is_blank(cell)]
            alleles = parse_alleles(filled[0]) if len(cells) == len(filled) == 1 else list(map(parse_allele, filled))
        except InputError:
            return _BAD, f"{' '.join(cells)[:60]!r} is not a genotype"
        return (self.code(alleles), "") if len(alleles) < 3 else (_BAD, f"more than two alleles ({listing(alleles)})")

    def skip(self, row: str, reason: str) -> None:
        if len(self.skipped) == limits.SKIPPED_ROWS:
            raise LimitError(f"over {limits.SKIPPED_ROWS:,} rows cannot be read. The first is {self.skipped[0]}.")
        self.skipped.append(f"{row[:80]!r}: {reason}")

    def blocks(self, path: PathLike, encoding: str, header: Header) -> Iterator[pa.RecordBatch]:
        names = [str(index) for index in range(len(header.cells))]
        ragged: list[list[str]] = []

        def on_ragged(row: pyarrow.csv.InvalidRow) -> Literal["skip"]:
            ragged.append(next(csv.reader([row.text[:50_000]], delimiter=header.separator)))
            return "skip"

        def mended() -> Iterator[pa.RecordBatch]:
            rows = []
            for cells in ragged:
                if "".join(cells[len(names) :]).strip():
                    self.skip(header.separator.join(cells), "more cells than the header")
                else:
                    rows.append((cells + [""] * len(names))[: len(names)])
            ragged.clear()
            if rows:
                yield pa.record_batch([pa.array(column) for column in zip(*rows, strict=True)], names)

        for block in pyarrow.csv.open_csv(
            str(path),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=_BLOCK_BYTES, skip_rows=header.line, column_names=names, encoding=encoding
            ),
            pyarrow.csv.ParseOptions(delimiter=header.separator, invalid_row_handler=on_ragged),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            yield block
            yield from mended()
        yield from mended()

    def by_sample(
        self, blocks: Iterator[pa.RecordBatch], name: int, plan: LocusColumns
    ) -> tuple[list[str], list[str], np.ndarray]:
        loci = [locus for locus in plan.alleles if is_autosomal(locus)]
        names: list[str] = []
        parts = [np.empty((0, len(loci)), np.uint16)]
        for block in blocks:
            own = [str(cell).strip() for cell in block.column(name).to_pylist()]
            codes = np.empty((len(loci), len(block)), np.int32)
            reasons: dict[int, str] = {}
            for at, locus in enumerate(loci):
                rows, which = _distinct(block, plan.alleles[locus])
                codes[at] = np.array([self.parse(cells)[0] for cells in rows])[which]
                for row in np.flatnonzero(codes[at] == _BAD).tolist():
                    reasons.setdefault(row, f"{locus}: {self.parse(rows[which[row]])[1]}")
            keep = np.array(list(map(bool, own)), bool)
            reasons |= dict.fromkeys(np.flatnonzero(~keep & codes.any(axis=0)).tolist(), "the row has no name")
            for row, reason in sorted(reasons.items()):
                keep[row] = False
                self.skip(own[row], reason)
            names += [own[row] for row in np.flatnonzero(keep).tolist()]
            parts.append(codes.T[keep].astype(np.uint16))
            limits.check(len(names) * len(loci), limits.DATABASE_CELLS, "profiles times loci")
        return names, loci, np.concatenate(parts)

    def by_marker(self, blocks: Iterator[pa.RecordBatch], plan: MarkerRows) -> tuple[list[str], list[str], np.ndarray]:
        people: dict[str, int] = {}
        loci: dict[str, int] = {}
        table = np.zeros((0, 0), np.uint16)
        clashes: set[tuple[int, int]] = set()

        @cache
        def place(marker: str, *cells: str) -> tuple[int, int, str]:
            if not marker or not marker.isprintable():
                return _BAD, 0, "the row has no readable marker" * bool(marker or any(cells))
            if not is_autosomal(marker) or _repeats_header(marker):
                return _BAD, 0, ""
            code, reason = self.parse(cells)
            limits.check(len(loci), limits.LOCI, "loci")
            return loci.setdefault(locus_name(marker), len(loci)), code, reason and f"{marker}: {reason}"

        for block in blocks:
            rows, which = _distinct(block, [plan.marker, *plan.alleles])
            places = [place(*cells) for cells in rows]
            locus, code, bad = np.array([(at, code, bool(why)) for at, code, why in places]).reshape(-1, 3)[which].T
            own, whose = _distinct(block, [plan.name])
            nameless = np.array([not name for (name,) in own], bool)[whose] & (locus != _BAD)
            for row in np.flatnonzero(bad | nameless).tolist():
                self.skip(own[whose[row]][0], places[which[row]][2] or "the row has no name")
            good = (locus != _BAD) & (code > 0) & ~nameless
            numbers = np.zeros(len(own), np.intp)
            for index in np.flatnonzero(np.bincount(whose[good])).tolist():
                numbers[index] = people.setdefault(own[index][0], len(people))
            limits.check(len(people) * len(loci), limits.DATABASE_CELLS, "profiles times loci")
            if len(people) > len(table) or len(loci) > table.shape[1]:
                spare = max(len(people) * 5 // 4 - len(table), 0)
                table = np.pad(table, [(0, spare), (0, len(loci) - table.shape[1])])
            person, locus, code = numbers[whose[good]], locus[good], code[good]
            before = table[person, locus]
            table[person, locus] = code
            differs = ((before != 0) & (before != code)) | (table[person, locus] != code)
            clashes.update(zip(person[differs].tolist(), locus[differs].tolist(), strict=True))
        names, markers = list(people), list(loci)
        for person_number, locus_number in sorted(clashes):
            table[person_number, locus_number] = 0
            self.skip(names[person_number], f"{markers[locus_number]}: given twice, and the two differ")
        return names, markers, table[: len(names)]


def _repeats_header(marker: str) -> bool:
    """Whether this row repeats the header, as it does where exports were joined."""
    return marker.lower() in ("marker", "locus")


def _well_formed(text: TextIO, header: Header) -> Rows:
    """The first rows, which show which columns are loci."""
    rows = islice(text_rows(text, header.separator), header.line + 100)
    return ((line, cells[: len(header.cells)]) for line, cells in rows)


def read_database(path: PathLike) -> Database:
    """A table with a row for each profile, or for each profile and marker. It may be gzipped.

    Workbooks and CODIS files are read whole, as references, and a bad row in one is an error.
    """
    if Path(path).suffix.lower() in (".xlsx", ".xml"):
        return Database.of(read_references(path))
    with located(str(path)), reading():
        with Path(path).open("rb") as stream:
            source = Source(str(path), hashlib.file_digest(stream, "sha256").hexdigest())
        reader = _Reader()
        try:
            head = pa.input_stream(str(path)).read(_HEAD_BYTES)
            if len(head) == _HEAD_BYTES:  # end on a whole line, in any encoding
                head = head[: head.rfind(b"\n") // 2 * 2] if head[1:2] in b"\xfe\xff" else head.rpartition(b"\n")[0]
            text = open_text(head)
            header, _ = find_header(text, _LAYOUTS, "a profile database")
            blocks = reader.blocks(path, text.encoding.replace("utf_8_sig", "utf8"), header)
            if plan := marker_rows(header.cells):
                names, loci, codes = reader.by_marker(blocks, plan)
            else:
                first_rows = Table(header, _well_formed(text, header), source)
                names, loci, codes = reader.by_sample(blocks, *sample_rows(first_rows))
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise InputError(f"cannot be read as a table ({error}). Save it as CSV in UTF-8.") from error
        if not names:
            raise InputError(f"no profile could be read. {listing(reader.skipped, 3)}")
    notes = []
    if len(set(names)) < len(names):
        repeated = listing(repr(name) for name, count in Counter(names).items() if count > 1)
        notes.append(f"Several database rows have the same name, and each is searched: {repeated}.")
    if plan and (alike := look_alikes(names)):
        notes.append(f"Searched as different people, but spelt almost alike: {listing(map(repr, alike))}.")
    return Database(names, tuple(loci), reader.code.genotypes, codes, tuple(reader.skipped), tuple(notes), source)
