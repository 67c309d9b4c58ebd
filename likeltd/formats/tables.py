"""Delimited text as rows of cells. The header row shows which separator and which layout a file has."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from typing import Generic, TypeAlias, TypeVar

from likeltd.errors import InputError
from likeltd.formats.files import PathLike, best_text, read_bytes
from likeltd.profiles.origin import Source, located

T = TypeVar("T")
Row: TypeAlias = list[str]

_SEPARATORS = "\t;,| "
_TITLE_ROWS = 50


def header_key(cell: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell).lower()


def is_blank(cell: str) -> bool:
    return cell.upper() in ("", "NA", "N/A", "-")


def find_column(header: Row, *keys: str) -> int | None:
    """The column with the first of these headers that the row has."""
    have = [header_key(cell) for cell in header]
    for key in keys:
        if have.count(key) > 1:
            raise InputError(f"two columns are headed {header[have.index(key)]!r}. Remove one.")
        if key in have:
            return have.index(key)
    return None


@dataclass(frozen=True)
class Header:
    cells: Row
    line: int
    separator: str


@dataclass(frozen=True)
class Table:
    header: Row
    rows: list[tuple[int, Row]]
    """Each row's line number and cells. Rows are as wide as the header; blank ones are left out."""
    source: Source | None

    @property
    def keys(self) -> list[str]:
        return [header_key(cell) for cell in self.header]

    def column(self, *keys: str) -> int | None:
        return find_column(self.header, *keys)

    def required(self, *keys: str) -> int:
        if (index := self.column(*keys)) is None:
            raise InputError(f"there is no column headed {keys[0]}.")
        return index

    def named_columns(self, start: int) -> list[int]:
        """The columns from `start` on that have a header. One with values but no header is an error."""
        for index in range(start, len(self.header)):
            if not self.header[index]:
                for line, cells in self.rows:
                    if cells[index]:
                        raise InputError(f"line {line}: {cells[index]!r} is in a column with no header.")
        return [index for index in range(start, len(self.header)) if self.header[index]]


@dataclass(frozen=True)
class Layout(Generic[T]):
    description: str
    recognises: Callable[[Row], object]
    """Whether a row is this layout's header."""
    read: T


def _rows(text: str, separator: str) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(row := [cell.strip() for cell in cells]):
                yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}. Look for a quotation mark with no partner.") from error


def _table(header: Row, rows: Iterator[tuple[int, Row]], source: Source) -> Table:
    width = len(header)
    body = []
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"line {line} has more cells than the header. A cell that holds the separator, such as a "
                "list of alleles, needs quotation marks."
            )
        if cells != header:
            body.append((line, cells[:width] + [""] * (width - len(cells))))
    if not body:
        raise InputError("there is a header but no rows.")
    return Table(header, body, source)


def find_header(text: str, layouts: Sequence[Layout[T]], what: str) -> tuple[Header, T]:
    """The first row that is the header of one of these layouts, and that layout's reader."""
    for separator in _SEPARATORS:
        for line, cells in islice(_rows(text, separator), _TITLE_ROWS):
            for layout in layouts:
                if layout.recognises(cells):
                    return Header(cells, line, separator), layout.read
    expected = "; or ".join(layout.description for layout in layouts)
    raise InputError(f"found no header for {what}. Expected {expected}.")


def read_table(path: PathLike, layouts: Sequence[Layout[T]], what: str) -> tuple[Table, T]:
    """The table in a file, and the reader of the layout that it has."""
    with located(str(path)):
        data, source = read_bytes(path)
        text = str(best_text(data))
        header, read = find_header(text, layouts, what)
        rows = (row for row in _rows(text, header.separator) if row[0] > header.line)
        return _table(header.cells, rows, source), read


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    out = StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()


def parse_number(cell: str, what: str) -> float:
    """A number with a decimal point or a decimal comma."""
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", cell):
        raise InputError(f"the {what} {cell!r} could have a decimal comma or a thousands separator. Retype it.")
    if not re.fullmatch(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?", cell):
        raise InputError(f"the {what} {cell!r} is not a number.")
    return float(cell.replace(",", "."))
