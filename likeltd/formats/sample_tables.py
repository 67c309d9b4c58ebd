"""Tables of samples: GeneMapper, EuroForMix, LRmix Studio, STRmix, Kongoh and R likeLTD's peaks and references."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import accumulate, chain, filterfalse, pairwise, starmap, zip_longest
from typing import TypeVar

from likeltd._values import memoised
from likeltd.errors import InputError
from likeltd.formats._packed import RowGroups
from likeltd.formats.columns import ALLELES, marker_rows, role_column, sample_rows
from likeltd.formats.exports import Export, Peaks, Reading
from likeltd.formats.sheets import Row
from likeltd.formats.tables import JOIN, NO_COLUMN, Table, header_key, is_blank, parse_number
from likeltd.profiles.alleles import split_alleles, split_list
from likeltd.profiles.loci import locus_name
from likeltd.profiles.origin import located_map, look_alikes
from likeltd.profiles.samples import checked_height

T = TypeVar("T")

_ROLES = {"queried": "queried", "known": "known", "noncontributor": "non-contributor", "": None}
_marker = memoised(locus_name)  # quicker than its own cache, and called for every row


@memoised
def _height(cell: str) -> float | None:
    return None if is_blank(cell) else checked_height(parse_number(cell, "height", ",."), "the height")


def _size(cell: str) -> float | None:
    return None if is_blank(cell) else parse_number(cell, "size")


@memoised
def _label(cell: str) -> str:
    return "?" if is_blank(cell) else cell


def _parsed(labels: Sequence[str], heights: Sequence[str], sizes: Sequence[str]) -> Peaks:
    return Peaks([*map(_label, labels)], [*map(_height, heights)], [*map(_size, sizes)])


def _by_name(table: Table, column: int) -> RowGroups:
    groups = RowGroups(table.cells(column), len(table.lines))
    if "" in groups.first:
        raise InputError(f"line {table.lines[groups.first['']]} has no sample name. Fill it in, or remove the row.")
    return groups


def _each_row(table: Table, indices: Sequence[int], columns: tuple[int, ...], read: Callable[[str], T]) -> list[T]:
    return located_map(read, table.picked(indices, (columns,)), lambda at: f"line {table.lines[indices[at]]}")


def read_marker_rows(table: Table) -> Export:
    plan = marker_rows(table.header)
    assert plan is not None
    read = {plan.name, plan.marker, plan.dye, *plan.alleles, *plan.heights, *plan.sizes, table.column("samplefile")}
    others = {
        index: header_key(cell).rstrip("0123456789") for index, cell in enumerate(table.header) if index not in read
    }
    suspect = tuple(at for at, key in others.items() if not key or get_close_matches(key, ["allele"], cutoff=0.65))
    overflow = table.column("ado")
    parts = [plan.alleles, plan.heights, plan.sizes if plan.heights else ()]
    used = (*chain(*parts), NO_COLUMN if overflow is None else overflow)
    labels_at, heights_at, sizes_at = starmap(slice, pairwise(accumulate(map(len, parts), initial=0)))

    @memoised
    def check_unread(cells: str) -> None:
        for index, cell in zip(suspect, cells.split(JOIN), strict=True):
            if ALLELES.fullmatch(cell):
                raise InputError(
                    f"{cell!r} is in column {index + 1}, headed {table.header[index]!r}. Correct its header."
                )

    def parse(entry: str) -> Peaks:
        cells = entry.split(JOIN)
        if cells[-1].lower() == "true":
            raise InputError("ADO is true, so the export has too few columns for this marker's peaks. Export more.")
        labels, heights, sizes = cells[labels_at], cells[heights_at], cells[sizes_at]
        if any(map(is_blank, labels)):
            pairs = enumerate(zip_longest(labels, heights, fillvalue=""))
            kept = [at for at, pair in pairs if any(pair) and not all(map(is_blank, pair))]
            labels, heights, sizes = ([column[at] for at in kept if column] for column in (labels, heights, sizes))
        return _parsed(labels, heights, sizes)

    def reading(first: int) -> Reading:
        indices = groups.rows(first)
        dyes = () if plan.dye is None else table.picked(indices, ((plan.dye,),))
        markers = tuple(_each_row(table, indices, (plan.marker,), _marker))
        if suspect:
            _each_row(table, indices, suspect, check_unread)
        return Reading(markers, table.picked(indices, (used,)), lambda at: table.lines[indices[at]], dyes)

    groups = _by_name(table, plan.name)
    for one, other, *_ in look_alikes(groups.first):
        these, those = (table.picked(groups.rows(groups.first[name]), ((plan.marker,),)) for name in (one, other))
        if set(these).isdisjoint(those):
            raise InputError(f"{one!r} and {other!r} look like one sample whose name is written in two ways. Use one.")
    unread = tuple(dict.fromkeys(key for key in others.values() if key and key != "ado"))
    # Only R writes its headers with full stops.
    one_stain = bool(re.fullmatch(r"(?i)allele\.[0-9]+", table.header[plan.alleles[0]]))
    return Export(groups.first, reading, parse, one_stain, unread=unread)


def _listed_peaks(entry: str) -> Peaks:
    """From a locus's cell of heights, its cell of sizes, and its cells of alleles."""
    heights, sizes, *alleles = entry.split(JOIN)
    texts = [text for text in alleles if not is_blank(text)]
    labels = split_alleles(texts[0]) if len(alleles) == len(texts) == 1 else texts
    lists = [labels]
    for what, cell in (("heights", heights), ("sizes", sizes)):
        values = [] if is_blank(cell) else split_list(cell)
        if values and len(values) != len(labels):
            raise InputError(f"there are {len(labels)} alleles but {len(values)} {what}. List one for each.")
        lists.append(values)
    return _parsed(*lists)


def read_sample_rows(table: Table) -> Export:
    column, plan = sample_rows(table)
    markers = tuple(plan.alleles)
    used = tuple((plan.heights.get(at, NO_COLUMN), plan.sizes.get(at, NO_COLUMN), *plan.alleles[at]) for at in markers)

    def reading(first: int) -> Reading:
        indices = groups.rows(first)
        line = table.lines[first]
        if len(indices) > 1:
            name = table.row(first)[1][column]
            raise InputError(
                f"lines {line} and {table.lines[indices[1]]} have the same name: {name}. Rename or remove one."
            )
        return Reading(markers, table.picked(indices, used), lambda _: line)

    groups, roles = _by_name(table, column), {}
    if (role := role_column(table.header)) is not None:
        for line, name, cell in zip(table.lines, table.cells(column), table.cells(role), strict=True):
            if (key := header_key(cell)) not in _ROLES:
                raise InputError(
                    f"line {line}: the role must be known, queried, non-contributor or empty, not {cell!r}."
                )
            roles[name] = _ROLES[key]
    return Export(groups.first, reading, _listed_peaks, roles=roles, unread=plan.unread)


def is_person_columns(header: Row) -> bool:
    """Kongoh's references: Marker, then each person's name over two columns."""
    return header_key(header[0]) in ("marker", "locus") and any(cell and header.count(cell) > 1 for cell in header[:50])


def _labels_only(entry: str) -> Peaks:
    return Peaks(list(filterfalse(is_blank, entry.split(JOIN))))


def read_person_columns(table: Table) -> Export:
    columns = defaultdict(list)
    for index, name in enumerate(table.header):
        if index and name:
            columns[name].append(index)
    people = {name: tuple(own) for name, own in columns.items() if len(own) > 1}
    rows = range(len(table.lines))
    markers, entries = tuple(_each_row(table, rows, (0,), _marker)), table.picked(rows, tuple(people.values()))

    def reading(person: int) -> Reading:
        return Reading(markers, entries[person :: len(people)], table.lines.__getitem__)

    unread = tuple(name for name in columns if name not in people)
    return Export({name: at for at, name in enumerate(people)}, reading, _labels_only, unread=unread)
