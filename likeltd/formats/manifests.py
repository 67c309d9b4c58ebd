"""A manifest: a table with one row for each case, whose columns are the keys of a case file."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from likeltd import limits
from likeltd.errors import InputError
from likeltd.formats.case_file import Settings, checked, with_paths_beside
from likeltd.formats.files import PathLike
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Layout, header_key, parse_number, read_table
from likeltd.profiles.origin import check_distinct, checked_name, located

SEPARATOR = "|"
"""Between the items of a list in one cell."""
_LISTS = ("references", "sample", "queried", "known", "non_contributor", "exclude_locus")
_TEXTS = ("evidence", "population", "group", "kit", "relative_of", "relationship", "stutter", "model", "parameters")


@dataclass(frozen=True)
class Entry:
    name: str
    case_file: str | None
    settings: dict[str, Any]
    """Not yet checked, so that one bad row does not stop the rest."""
    extra: dict[str, list[str]]


def _is_header(header: Row) -> bool:
    return "name" in map(header_key, header) and len(header) > 1


def items(cell: str) -> list[str]:
    return [item for item in map(str.strip, cell.split(SEPARATOR)) if item]


def _scalar(text: str) -> object:
    """Anything else stays text, for the settings' own check to refuse. That includes the ambiguous 1,000."""
    if (word := text.strip().lower()) in ("true", "false"):
        return word == "true"
    try:
        number = parse_number(word, "value", ",")
    except InputError:
        return text
    return int(word) if word.isdecimal() else number


def _value(key: str, cell: str) -> object:
    if key in _LISTS or key in _TEXTS:
        return items(cell) if key in _LISTS else cell
    if "=" in cell:  # thresholds by dye or locus, as on the command line
        return {
            (name.strip() or "default"): _scalar(value)
            for name, _, value in (item.rpartition("=") for item in items(cell))
        }
    return _scalar(cell)


def read_manifest(path: PathLike, extra: Collection[str] = ()) -> Iterator[Entry]:
    """`extra` names further columns that are allowed. Paths are relative to the manifest."""
    table, _ = read_table(
        path, [Layout("name, then case_file or any keys of a case file", _is_header, None)], "a manifest"
    )
    known = {header_key(key): key for key in (*Settings.__struct_fields__, "name", "case_file", *extra)}
    with located(str(path)):
        limits.check(len(table.lines), limits.CASES, "cases")
        keys = [known.get(header_key(cell), cell) for cell in table.header]
        check_distinct(filter(None, keys), "columns")
        checked({key: None for key in keys if key and key not in known.values()}, Settings)
        check_distinct((name.casefold() for name in table.cells(keys.index("name")) if name), "cases")
        for line, cells in table:
            with located(f"line {line}"):
                given = {key: cell for key, cell in zip(keys, cells, strict=True) if cell}
                if "" in given:
                    raise InputError(f"{given['']!r} is in a column with no header.")
                name, case_file = checked_name(given.pop("name", ""), "case"), given.pop("case_file", None)
                lists = {key: items(given.pop(key, "")) for key in extra}
                settings = with_paths_beside(
                    Path(path).absolute(), {key: _value(key, cell) for key, cell in given.items()}
                )
            yield Entry(name, case_file and str(Path(path).absolute().parent / case_file), settings, lists)
