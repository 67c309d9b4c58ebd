"""Workbooks and pandas data frames as rows of text. pandas itself is never imported."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any, Protocol, TypeAlias, TypeGuard

from likeltd import limits
from likeltd.errors import InputError, LimitError

Row: TypeAlias = list[str]
Rows: TypeAlias = Iterator[tuple[int, Row]]
"""Line numbers and cells."""


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...
    @property
    def index(self) -> Any: ...
    def reset_index(self) -> Any: ...


def is_frame(given: object) -> TypeGuard[DataFrame]:
    return hasattr(given, "reset_index") and hasattr(given, "columns")


def is_workbook(data: bytes) -> bool:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old-style or password-protected workbook. Save it as .xlsx or CSV.")
    return data.startswith(b"PK\x03\x04")


def _text(value: object) -> str:
    """15 digits is what a spreadsheet shows, and turns 9.300000000000001 back into 9.3."""
    return (
        "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value).replace("\0", " ").strip()
    )


def workbook_sheets(data: bytes) -> dict[str, list[tuple[int, Row]]]:
    import openpyxl  # slow to import

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(BytesIO(data)).infolist())
        limits.check(unpacked, limits.FILE_BYTES, "bytes in the unpacked workbook")
        sheets: dict[str, list[tuple[int, Row]]] = {}
        with warnings.catch_warnings(action="ignore"):  # about styles that are not read
            for sheet in openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows = ((line, list(map(_text, row))) for line, row in enumerate(sheet.values, 1))
                sheets[sheet.title] = [(line, row) for line, row in rows if any(row)]
    except LimitError:
        raise
    except Exception as error:  # a damaged workbook raises almost any kind
        raise InputError(f"this is not a workbook that can be read ({error}). Save it again as .xlsx.") from error
    return sheets


def frame_rows(frame: DataFrame) -> Rows:
    """A named index is a column. The names that pandas makes up for blank and repeated headers are undone."""
    flat: Any = frame.reset_index() if any(frame.index.names) else frame
    names = [re.sub(r"^Unnamed: \d+$", "", _text(name)) for name in flat.columns]
    stems = [re.sub(r"\.\d+$", "", name) for name in names]
    yield 1, [stem if stem in names else name for stem, name in zip(stems, names, strict=True)]
    values = flat.astype(object).where(flat.notna(), None).to_numpy().tolist()
    yield from ((line, cells) for line, row in enumerate(values, 2) if any(cells := list(map(_text, row))))
