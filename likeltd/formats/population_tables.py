"""Population tables: R likeLTD's, long-form ones, and those with a column for each locus."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.formats.columns import first_locus
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Layout, Table, find_column, header_key, is_blank, parse_number
from likeltd.profiles.alleles import Allele, parse_bin
from likeltd.profiles.loci import is_autosomal, is_known_locus, locus_name
from likeltd.profiles.origin import located
from likeltd.profiles.populations import Population

_PLACEHOLDERS = ("-100", "R")
_MARKER = ("marker", "locus")
_GROUP = ("population", "group", "ethnicity")
_FREQUENCY = ("frequency", "freq")


@dataclass
class Contents:
    group: str | None = None
    values: dict[str, dict[Allele, float]] = field(default_factory=lambda: defaultdict(dict))
    lengths: dict[str, dict[Allele, float]] = field(default_factory=lambda: defaultdict(dict))
    sizes: dict[str, float] = field(default_factory=dict)

    def add(self, locus: str, label: str, value: str, length: str = "") -> None:
        amount = _amount(value, "count or frequency")
        if amount or label.upper() not in _PLACEHOLDERS:
            allele = parse_bin(label)
            for known, new in ((self.values[locus], amount), (self.lengths[locus], _amount(length, "fragment length"))):
                if known.setdefault(allele, new) != new:
                    raise InputError(f"{locus} {allele} is given twice, and the two differ. Remove one.")

    def add_size(self, locus: str, cell: str) -> None:
        if (size := _amount(cell, "sample size", ",.")) and self.sizes.setdefault(locus, size) != size:
            raise InputError(f"{locus} has two sample sizes, {self.sizes[locus]:g} and {size:g}. Correct one.")

    def population(self, table: Table, size: int | None) -> Population:
        if self.sizes and size is not None:
            raise InputError("the table gives its own sample sizes. Leave out --population-size.")
        name = self.group or (Path(table.source.path).name.split(".")[0] if table.source else "") or "Unnamed"
        options = {"size": self.sizes or size, "lengths": self.lengths, "source": table.source}
        return Population(name, self.values, synthetic="synthetic" in name.lower(), **options)  # type: ignore[arg-type]


def _amount(cell: str, what: str, grouping: str = ",") -> float:
    if is_blank(cell):
        return 0.0
    return parse_number(cell[:-1].strip(), what) / 100 if cell.endswith("%") else parse_number(cell, what, grouping)


def _choose(groups: list[str], group: str | None) -> str:
    matches = groups if group is None else [name for name in groups if header_key(name) == header_key(group)]
    if group in groups and groups.count(group) == 1:
        return group
    if len(matches) != 1:
        problem = "choose a group" if group is None else f"there is no single group called {group!r}. Choose one"
        raise InputError(f"{problem} (--group) from: {listing(groups) or 'none, as no column holds counts'}.")
    return matches[0]


def _no_groups(group: str | None) -> None:
    if group is not None:
        raise InputError(f"the table is of one population, so it has no group {group!r}. Leave out --group.")


def _has_rows_of_alleles(header: Row) -> bool:
    return find_column(header, *_MARKER) is not None and find_column(header, "allele") is not None


def _is_long(header: Row) -> bool:
    return _has_rows_of_alleles(header) and find_column(header, "count", *_FREQUENCY) is not None


def _is_r(header: Row) -> bool:
    return _has_rows_of_alleles(header) and find_column(header, "bp") is not None


def r_groups(table: Table) -> list[str]:
    """The columns that hold numbers, but for the allele's own."""
    own = ("", "allele", "bp", "lus", *_MARKER)
    return [
        name
        for index, name in enumerate(table.header)
        if header_key(name) not in own and any(cell[:1].isdigit() for cell in table.cells(index))
    ]


def _read_r(table: Table, group: str | None) -> Contents:
    found = Contents(_choose(r_groups(table), group))
    marker, allele, length = table.required(*_MARKER), table.required("allele"), table.required("bp")
    count = table.header.index(str(found.group))
    for line, cells in table:
        with located(f"line {line}"):
            if is_autosomal(locus := locus_name(cells[marker])):
                found.add(locus, cells[allele], cells[count], cells[length])
    return found


def _read_long(table: Table, group: str | None) -> Contents:
    marker, allele, of = table.required(*_MARKER), table.required("allele"), table.column(*_GROUP)
    count, size = table.column("count"), table.column("nalleles", "n")
    if of is None:
        _no_groups(group)
    elif nameless := [line for line, cells in table if not cells[of]]:
        raise InputError(f"line {nameless[0]} names no population. Fill it in, or remove the row.")
    found = Contents(None if of is None else _choose(list(dict.fromkeys(table.cells(of))), group))
    rows = [row for row in table if of is None or row[1][of] == found.group]
    whole = count is not None and all(cells[count].replace(",", ".").removesuffix(".0").isdigit() for _, cells in rows)
    value = count if count is not None and whole else table.required(*_FREQUENCY, "count")
    for line, cells in rows:
        with located(f"line {line}"):
            if is_autosomal(locus := locus_name(cells[marker])):
                found.add(locus, cells[allele], cells[value])
                found.add_size(locus, "" if size is None else cells[size])
    return found


def _is_wide(header: Row) -> bool:
    """The alleles' column may have no header, as when R writes row names."""
    return len(header) > 1 and (
        (find_column(header, "allele", "alleles") is not None and find_column(header, *_MARKER) is None)
        or (not header[0] and first_locus(header) == 1)
    )


def _read_wide(table: Table, group: str | None) -> Contents:
    _no_groups(group)
    found, allele = Contents(), table.column("allele", "alleles") or 0
    loci = [
        (index, locus_name(name))
        for index, name in enumerate(table.header)
        if index != allele and name and is_autosomal(name)
        if is_known_locus(name) or any(cell[:1].isdigit() for cell in table.cells(index))
    ]
    for line, cells in table:
        for index, locus in loci:
            if not is_blank(cells[index]):
                with located(f"line {line}, {locus}"):
                    if header_key(cells[allele]) == "n":
                        found.add_size(locus, cells[index])
                    else:
                        found.add(locus, cells[allele], cells[index])
    return found


LAYOUTS: list[Layout[Callable[[Table, str | None], Contents]]] = [
    Layout("Locus, Allele, and Frequency or Count, with or without Population", _is_long, _read_long),
    Layout("Marker, Allele, BP, then a column for each group", _is_r, _read_r),
    Layout("Allele, then a column for each locus", _is_wide, _read_wide),
]


def groups(table: Table) -> list[str]:
    of = table.column(*_GROUP)
    if _is_long(table.header):
        return [] if of is None else list(dict.fromkeys(table.cells(of)))
    return r_groups(table) if _is_r(table.header) else []
