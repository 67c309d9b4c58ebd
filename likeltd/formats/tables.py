"""Tables from delimited text, workbooks and data frames. The header row shows which layout a table has."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import chain, islice
from typing import Generic, TextIO, TypeAlias, TypeVar

from likeltd.errors import InputError
from likeltd.formats._packed import PackedRows
from likeltd.formats.files import PathLike, open_text, read_bytes
from likeltd.formats.sheets import DataFrame, Row, Rows, frame_rows, is_frame, is_workbook, workbook_sheets
from likeltd.profiles.origin import Source, located

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Input: TypeAlias = PathLike | DataFrame

JOIN = "\0"
"""What `PackedRows.picked` puts between the cells of a group."""
NO_COLUMN = -1
_SEPARATORS = "\t;,| "
_TITLE_ROWS = 50
_HEAD = 2**18
_BLOCK_ROWS = 512
_FORMULA = tuple("=+-@\t\r")


def header_key(cell: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", cell).lower()


def has_columns(*keys: str) -> Callable[[Row], bool]:
    """For a layout that is recognised by these headers alone."""
    return lambda header: set(keys) <= set(map(header_key, header))


def is_blank(cell: str) -> bool:
    return not cell or cell.upper() in ("NA", "N/A", "-")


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
    separator: str = ""


class Table:
    """The rows under a header, without blank rows or repeats of the header.

    Most cells of a large export are never wanted, so the rows are held packed.
    """

    def __init__(self, header: Header, rows: Rows, source: Source | None) -> None:
        self.header = header.cells
        self.source = source
        """None for a data frame."""
        packed = PackedRows(header.cells, header.line, rows)
        self.lines, self.picked = packed.lines, packed.picked
        self._whole_row = (tuple(range(len(self.header))),)
        if not self.lines:
            raise InputError("there is a header but no rows.")

    def row(self, index: int) -> tuple[int, Row]:
        """A row's line number and its cells, of which there are as many as in the header."""
        return self.lines[index], self.picked([index], self._whole_row)[0].split(JOIN)

    def __iter__(self) -> Rows:
        return map(self.row, range(len(self.lines)))

    def column(self, *keys: str) -> int | None:
        return find_column(self.header, *keys)

    def required(self, *keys: str) -> int:
        if (index := self.column(*keys)) is None:
            raise InputError(f"there is no column headed {keys[0]}.")
        return index

    def cells(self, column: int) -> Iterator[str]:
        rows = range(len(self.lines))
        return chain.from_iterable(self.picked(rows[at : at + _BLOCK_ROWS], ((column,),)) for at in rows[::_BLOCK_ROWS])


@dataclass(frozen=True)
class Layout(Generic[T_co]):
    description: str
    recognises: Callable[[Row], object]
    """Whether a row is this layout's header."""
    read: T_co


def text_rows(text: TextIO, separator: str) -> Rows:
    text.seek(0)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for cells in reader:
            if reader.line_num > line + 1 and any("\n" in cell and cell.count(separator) > 1 for cell in cells):
                raise csv.Error("a cell runs on into the next row")
            line = reader.line_num
            yield line, cells
    except csv.Error as error:
        raise InputError(f"line {line + 1}: {error}. Look for a quotation mark with no partner.") from error


def _first_header(rows: Rows, layouts: Sequence[Layout[T]], separator: str = "") -> tuple[Header, T] | None:
    stripped = ((line, list(map(str.strip, cells))) for line, cells in rows)
    for line, cells in islice((row for row in stripped if any(row[1])), _TITLE_ROWS):
        for layout in layouts:
            if layout.recognises(cells):
                return Header(cells, line, separator), layout.read
    return None


def _no_header(layouts: Sequence[Layout[T]], what: str) -> InputError:
    expected = "".join(f"\n  {layout.description}" for layout in layouts)
    return InputError(f"found no header for {what}. Expected one of:{expected}")


def find_header(text: TextIO, layouts: Sequence[Layout[T]], what: str) -> tuple[Header, T]:
    """The first row that is the header of one of these layouts, and that layout's reader."""
    problems, head = [], StringIO(text.read(_HEAD))
    for separator in _SEPARATORS:
        try:
            if found := _first_header(text_rows(head, separator), layouts, separator):
                return found
        except InputError as problem:  # it matters only if no other separator makes sense of the file
            problems.append(problem)
    raise problems[0] if problems else _no_header(layouts, what)


def parse_table(data: bytes, source: Source, layouts: Sequence[Layout[T]], what: str) -> tuple[Table, T]:
    if not is_workbook(data):
        text = open_text(data)
        header, read = find_header(text, layouts, what)
        return Table(header, text_rows(text, header.separator), source), read
    return _one_sheet(workbook_sheets(data), source, layouts, what)


def _one_sheet(
    sheets: dict[str, list[tuple[int, Row]]], source: Source | None, layouts: Sequence[Layout[T]], what: str
) -> tuple[Table, T]:
    headers = {name: found for name, rows in sheets.items() if (found := _first_header(iter(rows), layouts))}
    if not headers:
        raise _no_header(layouts, what)
    if len(headers) > 1:
        raise InputError(f"the sheets {', '.join(map(repr, headers))} could each hold {what}. Keep one in the file.")
    [(name, (header, read))] = headers.items()
    return Table(header, iter(sheets[name]), source), read


def input_name(given: Input) -> str:
    return "the data frame" if is_frame(given) else str(given)


def read_table(given: Input, layouts: Sequence[Layout[T]], what: str) -> tuple[Table, T]:
    """The table in a file or a data frame, and the reader of the layout that it has."""
    with located(input_name(given)):
        if is_frame(given):
            return _one_sheet({"": list(frame_rows(given))}, None, layouts, what)
        return parse_table(*read_bytes(given), layouts, what)  # type: ignore[arg-type]


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    out = StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell for cell in row] for row in rows
    )
    return out.getvalue()


_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")


def parse_number(cell: str, what: str, grouping: str = "") -> float:
    """A number with a decimal point or a decimal comma.

    `grouping` holds the marks that could be thousands separators, for quantities that run to thousands.
    """
    if grouping and (match := _THOUSANDS.fullmatch(cell)) and match[1] in grouping:
        raise InputError(f"the {what} {cell!r} could have a decimal mark or a thousands separator. Retype it.")
    if not _NUMBER.fullmatch(cell):
        raise InputError(f"the {what} {cell[:40]!r} is not a number.")
    return float(cell.replace(",", "."))
