"""What the columns of a table of profiles mean, worked out from its header."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from likeltd.errors import InputError
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Table, find_column, header_key
from likeltd.profiles.loci import is_known_locus, locus_name

MARKER_ROWS = "Sample Name, Marker, Allele 1, Allele 2 and so on, with or without Height 1 and Size 1"
SAMPLE_ROWS = "Sample Name (or Individual, known/queried), then one or two columns for each locus"

_NAME_KEYS = ("samplename", "sampleid", "specimenid", "individual", "sample", "name", "id", "samplefile")
"""In order of preference."""
_SECOND_ALLELE = re.compile(r"(.+?)(?:\s*\([12]\)|[._\s-]+[12]|[._\s-]*allele\s*[12])", re.IGNORECASE)
_LABELS = re.compile(r"number$|id$|^case|^run|^lane|^well|^injection|^age$")
"""Headers of columns that hold small numbers and are not loci."""
ALLELES = re.compile(r"[0-9]{1,2}([.,;\s]+[0-9]{1,2})*[,\s]*")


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
    if gaps := set(range(1, max(alleles))) - alleles.keys():
        raise InputError(f"there is a column Allele {max(alleles)} but no Allele {min(gaps)}. Check the header.")
    measured = []
    for word in ("height", "size"):
        columns = _numbered(header, word)
        if columns and columns.keys() != alleles.keys():
            number = min(columns.keys() ^ alleles.keys())
            raise InputError(f"of the columns Allele {number} and {word.title()} {number}, only one is there.")
        measured.append(tuple(columns[number] for number in alleles if columns))
    return MarkerRows(name, marker, find_column(header, "dye"), tuple(alleles.values()), *measured)


@dataclass(frozen=True)
class LocusColumns:
    """A locus has one column that lists its alleles, or a column for each allele."""

    alleles: Mapping[str, tuple[int, ...]]
    heights: Mapping[str, int]
    sizes: Mapping[str, int]
    unread: tuple[str, ...]
    """The headers of the columns that are not loci, nor anything else that is used."""


def _locus_of(cell: str) -> str:
    match = _SECOND_ALLELE.fullmatch(unicodedata.normalize("NFKC", cell))
    return match[1] if match and (is_known_locus(match[1]) or not is_known_locus(cell)) else cell


def first_locus(header: Row) -> int | None:
    return next((index for index, cell in enumerate(header) if is_known_locus(_locus_of(cell))), None)


def locus_columns(table: Table, start: int, used: Collection[int | None] = ()) -> LocusColumns:
    """A column is a locus if its name is a known one, or if it holds alleles and lies at `start` or beyond."""
    alleles: dict[str, tuple[int, ...]] = {}
    measured: dict[str, dict[str, int]] = {"height": {}, "size": {}}
    unread, locus = [], ""
    for index, cell in enumerate(table.header):
        key = header_key(cell)
        if index in used or key in _NAME_KEYS:
            continue
        if match := re.fullmatch(r"(height|size)[0-9]*", key):
            if not locus or measured[match[1]].setdefault(locus, index) != index:
                raise InputError(f"each column of {match[1]}s must follow its locus, and list its peaks in one cell.")
        elif is_known_locus(_locus_of(cell)) or (
            index >= start and not _LABELS.search(key) and any(map(ALLELES.fullmatch, table.cells(index)))
        ):
            if not key:
                raise InputError(f"column {index + 1} holds alleles but has no header. Name its locus.")
            locus = locus_name(_locus_of(cell))
            alleles[locus] = (*alleles.get(locus, ()), index)
        elif cell:
            unread.append(" ".join(filter(str.isprintable, cell.split())))
    return LocusColumns(alleles, measured["height"], measured["size"], tuple(unread))


def role_column(header: Row) -> int | None:
    return find_column(header, "knownqueried", "queriedknown")


def is_sample_rows(header: Row) -> bool:
    """One row for each sample or person, and columns for the loci."""
    named = len(header) > 1 and first_locus(header) is not None and _name_column(header) is not None
    return named or (len(header) > 2 and bool(role_column(header)))


def sample_rows(table: Table) -> tuple[int, LocusColumns]:
    """The column of names, and those of the loci."""
    role = role_column(table.header)
    name = _name_column(table.header) or 0
    return name, locus_columns(table, role or first_locus(table.header) or 0, (name, role))
