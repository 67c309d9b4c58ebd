"""What the columns of a table of profiles mean, worked out from its header."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from likeltd.errors import InputError
from likeltd.formats.tables import Row, find_column, header_key
from likeltd.profiles.loci import is_known_locus, locus_name

_NAME_KEYS = ("samplename", "sampleid", "specimenid", "individual", "sample", "name", "id", "samplefile")
"""In order of preference."""
_SECOND_ALLELE = re.compile(r"(.+?)(?:\s*\([12]\)|[._\s-]+[12]|[._\s-]*allele\s*[12])", re.IGNORECASE)
_NOT_LOCI = ("comment", "comments", "notes", "panel", "runname", "kit")


def _name_column(header: Row) -> int | None:
    return find_column(header, *_NAME_KEYS)


def _numbered(header: Row, word: str) -> dict[int, int]:
    """The columns headed `word 1`, `word 2` and so on, by their number."""
    found: dict[int, int] = {}
    for index, cell in enumerate(header):
        match = re.fullmatch(rf"(?:peak)?{word}([0-9]{{0,4}})", header_key(cell))
        if match and found.setdefault(int(match[1] or 0), index) != index:
            raise InputError(f"two columns are headed {cell!r}. Remove one.")
    return found


@dataclass(frozen=True)
class MarkerRows:
    """One row for each sample and marker. `heights` and `sizes` are empty, or match `alleles`."""

    name: int
    marker: int
    dye: int | None
    alleles: tuple[int, ...]
    heights: tuple[int, ...]
    sizes: tuple[int, ...]


def marker_rows(header: Row) -> MarkerRows | None:
    marker = find_column(header, "marker", "locus")
    if marker is None or (name := _name_column(header)) is None or not (alleles := _numbered(header, "allele")):
        return None
    measured = []
    for word in ("height", "size"):
        columns = _numbered(header, word)
        if columns and columns.keys() != alleles.keys():
            number = min(columns.keys() ^ alleles.keys())
            raise InputError(f"of the columns Allele {number} and {word.title()} {number}, only one is there.")
        measured.append(tuple(columns[number] for number in alleles if columns))
    return MarkerRows(name, marker, find_column(header, "dye"), tuple(alleles.values()), *measured)


@dataclass(frozen=True)
class SampleRows:
    """One row for each sample. A locus has one column that lists its alleles, or a column for each allele."""

    name: int
    alleles: Mapping[str, tuple[int, ...]]
    heights: Mapping[str, int]
    sizes: Mapping[str, int]
    unread: tuple[str, ...]
    """The headers of the other columns."""


def _locus_of(cell: str) -> str:
    match = _SECOND_ALLELE.fullmatch(cell)
    return cell if is_known_locus(cell) or not match else match[1]


def sample_rows(header: Row) -> SampleRows | None:
    """The loci run from the first that is recognisable to the end of the row."""
    start = next((index for index, cell in enumerate(header) if is_known_locus(_locus_of(cell))), None)
    if not start or (name := _name_column(header)) is None:
        return None
    alleles: dict[str, tuple[int, ...]] = {}
    measured: dict[str, dict[str, int]] = {"height": {}, "size": {}}
    unread = [cell for cell in header[:start] if cell and header_key(cell) not in _NAME_KEYS]
    last = max(index for index, cell in enumerate(header) if cell)
    locus = ""
    for index, cell in enumerate(header[: last + 1][start:], start):
        key = header_key(cell)
        if key in _NAME_KEYS or key in _NOT_LOCI:
            unread += [cell] * (key in _NOT_LOCI)
        elif match := re.fullmatch(r"(height|size)[0-9]*", key):
            if measured[match[1]].setdefault(locus, index) != index:
                raise InputError(f"{locus} has two columns of {match[1]}s. List its peaks in one cell.")
        elif cell:
            locus = locus_name(_locus_of(cell))
            alleles[locus] = (*alleles.get(locus, ()), index)
    return SampleRows(name, alleles, measured["height"], measured["size"], tuple(unread))
