"""Read a large table of reference profiles block by block. Bad rows are skipped and listed."""

import csv
import gzip
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TextIO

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
from likeltd.formats.files import PathLike, file_digest, open_text, reading
from likeltd.formats.readers import read_references
from likeltd.formats.sheets import Rows
from likeltd.formats.tables import Header, Layout, Table, find_header, is_blank
from likeltd.profiles.alleles import parse_alleles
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
        self.short: list[str] = []
        self.parse = cache(self._parse)

    def _parse(self, cells: tuple[str, ...]) -> tuple[int, str]:
        """A genotype's code, or why it has none."""
        try:
            filled = [cell for cell in cells if not is_blank(cell)]
            alleles = parse_alleles(filled[0] if len(cells) == len(filled) == 1 else filled)
        except InputError:
            return _BAD, f"{' '.join(cells)[:60]!r} is not a genotype"
        return (self.code(alleles), "") if len(alleles) < 3 else (_BAD, f"more than two alleles ({listing(alleles)})")

    def skip(self, row: str, reason: str) -> None:
        if len(self.skipped) == limits.SKIPPED_ROWS:
            raise LimitError(f"over {limits.SKIPPED_ROWS:,} rows cannot be read. The first is {self.skipped[0]}.")
        self.skipped.append(f"{row[:80]!r}: {reason}")

    def _whole_lines(self, text: TextIO) -> Iterator[list[str]]:
        """A quotation mark with no partner would swallow the rows after it, so its line is skipped."""
        while lines := text.readlines(_BLOCK_BYTES):
            for line in lines:
                if '"' in line and line.count('"') % 2:
                    self.skip(line.strip(), "a quotation mark has no partner")
            if lines := [line for line in lines if line != "\n" and not ('"' in line and line.count('"') % 2)]:
                yield lines

    def blocks(self, text: TextIO, header: Header) -> Iterator[pa.RecordBatch]:
        names = [str(index) for index in range(len(header.cells))]
        named = max(index for index, cell in enumerate(header.cells) if cell) + 1
        ragged: list[list[str]] = []

        def on_ragged(row: pyarrow.csv.InvalidRow) -> Literal["skip"]:
            ragged.append(next(csv.reader([row.text[:50_000]], delimiter=header.separator)))
            return "skip"

        for lines in self._whole_lines(text):
            data = "".join(lines).encode() + b"\n"
            table = pyarrow.csv.read_csv(
                BytesIO(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                pyarrow.csv.ParseOptions(delimiter=header.separator, invalid_row_handler=on_ragged),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            if len(table) + len(ragged) != len(lines):
                raise InputError(f"rows run together after {lines[0][:60]!r}. Look for misplaced quotation marks.")
            yield from table.to_batches()
            mended = []
            for cells in ragged:
                if "".join(cells[len(names) :]).strip():
                    self.skip(header.separator.join(cells), "more cells than the header")
                elif "".join(cells).strip():
                    mended.append((cells + [""] * len(names))[: len(names)])
                    self.short += [header.separator.join(cells)[:30]] * (len(cells) < named)
            ragged.clear()
            if mended:
                yield pa.record_batch([pa.array(column) for column in zip(*mended, strict=True)], names)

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
            if not any(map(str.isalnum, marker)) or not marker.isprintable():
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


def _first_rows(block: pa.RecordBatch) -> Rows:
    """They show which columns are loci."""
    columns = [[str(cell).replace("\0", " ") for cell in column.to_pylist()] for column in block.slice(0, 100).columns]
    return ((2**30, list(cells)) for cells in zip(*columns, strict=True))


def _header_and_encoding(opener: Callable[..., Any], path: PathLike) -> tuple[Header, str]:
    with opener(path, "rb") as stream:
        head = stream.read(_HEAD_BYTES)
    if len(head) == _HEAD_BYTES:  # end on a whole line, in any encoding
        head = head[: head.rfind(b"\n") // 2 * 2] if head[1:2] in b"\xfe\xff" else head.rpartition(b"\n")[0]
    text = open_text(head)
    return find_header(text, _LAYOUTS, "a profile database")[0], text.encoding


def read_database(path: PathLike) -> Database:
    """Read many reference profiles, for `search`.

    A table with a row for each profile, or for each profile and marker. It may be gzipped.

    Workbooks and CODIS files are read whole, as references, and a bad row in one is an error.
    """
    if Path(path).suffix.lower() in (".xlsx", ".xml"):
        return Database.of(read_references(path))
    with located(str(path)), reading():
        source = Source(str(path), file_digest(path))
        opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
        reader, (header, encoding) = _Reader(), _header_and_encoding(opener, path)
        names: list[str] = []
        with opener(path, "rt", encoding=encoding, errors="replace") as text:
            for _ in range(header.line):
                text.readline()
            blocks = (block for block in reader.blocks(text, header) if len(block))
            try:
                if plan := marker_rows(header.cells):
                    names, loci, codes = reader.by_marker(blocks, plan)
                elif first := next(blocks, None):
                    columns = sample_rows(Table(header, _first_rows(first), source))
                    names, loci, codes = reader.by_sample(chain([first], blocks), *columns)
            except pa.ArrowInvalid as error:
                raise InputError(f"cannot be read as a table ({error}). Save it as CSV in UTF-8.") from error
        if not names:
            raise InputError(f"no profile could be read. {listing(reader.skipped, 3)}")
    notes = []
    if len(set(names)) < len(names):
        repeated = listing(repr(name) for name, count in Counter(names).items() if count > 1)
        notes.append(f"Several database rows have the same name, and each is searched: {repeated}.")
    if reader.short and not plan:
        rows = listing(map(repr, reader.short), 10)
        notes.append(f"Rows with too few cells were read as untyped at their last loci; check for a shift: {rows}.")
    if plan and (alike := look_alikes(names)):
        notes.append(f"Searched as different people, but spelt almost alike: {listing(map(repr, alike))}.")
    return Database(names, tuple(loci), reader.code.genotypes, codes, tuple(reader.skipped), tuple(notes), source)
