"""Tables of samples: GeneMapper, EuroForMix, LRmix Studio, STRmix, Kongoh and R likeLTD's peaks and references."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import chain, repeat, starmap, zip_longest
from operator import itemgetter
from typing import NamedTuple

from likeltd._values import FrozenMap
from likeltd.errors import InputError
from likeltd.formats.columns import ALLELES, marker_rows, role_column, sample_rows
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Table, header_key, is_blank, parse_number
from likeltd.profiles.alleles import split_alleles, split_list
from likeltd.profiles.loci import is_autosomal, locus_name
from likeltd.profiles.origin import look_alikes
from likeltd.profiles.samples import Peak, Sample, checked_height

_ROLES = {"queried": "queried", "known": "known", "noncontributor": "non-contributor", "": None}

_remembered = lru_cache(maxsize=2**14)
"""For work on one marker's cells. A long table repeats the same few genotypes."""


class Peaks(NamedTuple):
    """One locus's peaks, field by field, since a reference needs little but the labels."""

    labels: tuple[str, ...] = ()
    heights: tuple[float | None, ...] = ()
    """This and `sizes` are empty if the file has none."""
    sizes: tuple[float | None, ...] = ()


class Reading(NamedTuple):
    """What a file says of one sample, by standard locus names."""

    peaks: Mapping[str, Peaks]
    dyes: Mapping[str, str] = FrozenMap()


@dataclass(frozen=True)
class Export:
    """Samples are parsed only when they are asked for, so a ladder or a control cannot get in the way."""

    samples: Collection[str]
    reading: Callable[[str], Reading]
    one_stain: bool = False
    """Whether the samples are all replicates of one stain."""
    roles: Mapping[str, str | None] = FrozenMap()
    unread: tuple[str, ...] = ()

    def sample(self, name: str) -> Sample:
        loci, dyes = self.reading(name)
        return Sample(name, {locus: starmap(Peak, zip_longest(*own)) for locus, own in loci.items()}, dyes)


def merged_loci(name: str, loci: Sequence[tuple[str, Peaks]], lines: Iterable[int] = ()) -> dict[str, Peaks]:
    """A locus may be repeated only if it says the same. `lines` says where each is in the file."""
    peaks = dict(loci)
    if len(peaks) < len(loci):
        first = dict(reversed(loci))
        for (locus, found), line in zip(loci, chain(lines, repeat(0)), strict=False):
            if found != first[locus]:
                raise InputError(
                    f"line {line}: " * bool(line) + f"sample {name} has {locus} twice, and the two differ. Remove "
                    "one, or if they are two samples, give each its own name."
                )
    return peaks


@_remembered
def _height(cell: str) -> float | None:
    return None if is_blank(cell) else checked_height(parse_number(cell, "height", ",."), "the height")


def _size(cell: str) -> float | None:
    return None if is_blank(cell) else parse_number(cell, "size")


@_remembered
def _label(cell: str) -> str:
    return "?" if is_blank(cell) else cell


def _parsed(labels: Sequence[str], heights: Sequence[str], sizes: Sequence[str]) -> Peaks:
    return Peaks(tuple(map(_label, labels)), tuple(map(_height, heights)), tuple(map(_size, sizes)))


def _by_name(table: Table, column: int) -> Mapping[str, Sequence[int]]:
    """Each sample's rows."""
    groups: dict[str, array[int]] = defaultdict(partial(array, "I"))
    for index, name in enumerate(table.cells(column)):
        groups[name].append(index)
    if "" in groups:
        raise InputError(f"line {table.lines[groups[''][0]]} has no sample name. Fill it in, or remove the row.")
    return groups


def read_marker_rows(table: Table) -> Export:
    plan = marker_rows(table.header)
    assert plan is not None
    count = len(plan.alleles)
    used = itemgetter(plan.marker, *plan.alleles, *plan.heights, *(plan.sizes if plan.heights else ()))

    read = {plan.name, plan.marker, plan.dye, *plan.alleles, *plan.heights, *plan.sizes, table.column("samplefile")}
    others = {
        index: header_key(cell).rstrip("0123456789") for index, cell in enumerate(table.header) if index not in read
    }
    suspect = [index for index, key in others.items() if not key or get_close_matches(key, ["allele"], cutoff=0.65)]
    overflow = table.column("ado")

    def check_unread(cells: Row) -> None:
        for index in suspect:
            if ALLELES.fullmatch(cell := cells[index].strip()):
                raise InputError(
                    f"{cell!r} is in column {index + 1}, headed {table.header[index]!r}. Correct its header."
                )
        if overflow is not None and cells[overflow].strip().lower() == "true" and is_autosomal(cells[plan.marker]):
            raise InputError("ADO is true, so the export has too few columns for this marker's peaks. Export more.")

    @_remembered
    def locus_peaks(unstripped: tuple[str, ...]) -> tuple[str, Peaks]:
        marker, *cells = map(str.strip, unstripped)
        if not is_autosomal(locus := locus_name(marker)):
            return locus, Peaks()
        labels, heights, sizes = cells[:count], cells[count : 2 * count], cells[2 * count :]
        if any(map(is_blank, labels)):
            pairs = enumerate(zip_longest(labels, heights, fillvalue=""))
            kept = [at for at, pair in pairs if any(pair) and not all(map(is_blank, pair))]
            labels, heights, sizes = ([column[at] for at in kept if column] for column in (labels, heights, sizes))
        return locus, _parsed(labels, heights, sizes)

    def reading(name: str) -> Reading:
        indices, loci, dyes = groups[name], [], {}
        for index in indices:
            cells = table.unstripped(index)
            try:
                loci.append(locus_peaks(used(cells)))
                if others:
                    check_unread(cells)
            except InputError as error:
                raise InputError(f"line {table.lines[index]}: {error}") from error
            if plan.dye is not None:
                dyes[loci[-1][0]] = cells[plan.dye].strip()
        return Reading(merged_loci(name, loci, (table.lines[index] for index in indices)), dyes)

    groups = _by_name(table, plan.name)
    for one, other, *_ in look_alikes(groups):
        if not set.intersection(
            *({table.row(index)[1][plan.marker] for index in groups[name]} for name in (one, other))
        ):
            raise InputError(f"{one!r} and {other!r} look like one sample whose name is written in two ways. Use one.")
    unread = tuple(dict.fromkeys(key for key in others.values() if key and key != "ado"))
    # Only R writes its headers with full stops.
    one_stain = bool(re.fullmatch(r"(?i)allele\.[0-9]+", table.header[plan.alleles[0]]))
    return Export(groups.keys(), reading, one_stain, unread=unread)


@_remembered
def _listed_peaks(cells: tuple[str, ...]) -> Peaks:
    """From a locus's cell of heights, its cell of sizes, and its cells of alleles."""
    heights, sizes, *alleles = map(str.strip, cells)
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
    empty = len(table.header)  # a cell added to each row, for the columns that a locus lacks
    cells_at = {
        locus: itemgetter(plan.heights.get(locus, empty), plan.sizes.get(locus, empty), *columns)
        for locus, columns in plan.alleles.items()
        if is_autosomal(locus)
    }

    def reading(name: str) -> Reading:
        indices = groups[name]
        line, cells = table.lines[indices[0]], [*table.unstripped(indices[0]), ""]
        if len(indices) > 1:
            raise InputError(
                f"lines {line} and {table.lines[indices[1]]} have the same name: {name}. Rename or remove one."
            )
        peaks = dict.fromkeys(plan.alleles, Peaks())
        for locus, pick in cells_at.items():
            try:
                peaks[locus] = _listed_peaks(pick(cells))
            except InputError as error:
                raise InputError(f"line {line}: {name}: {locus}: {error}") from error
        return Reading(peaks)

    groups, roles = _by_name(table, column), {}
    if (role := role_column(table.header)) is not None:
        for line, cells in table:
            if header_key(cells[role]) not in _ROLES:
                raise InputError(
                    f"line {line}: the role must be known, queried, non-contributor or empty, not {cells[role]!r}."
                )
            roles[cells[column]] = _ROLES[header_key(cells[role])]
    return Export(groups.keys(), reading, roles=roles, unread=plan.unread)


def is_person_columns(header: Row) -> bool:
    """Kongoh's references: Marker, then each person's name over two columns."""
    return header_key(header[0]) in ("marker", "locus") and any(cell and header.count(cell) > 1 for cell in header[:50])


def read_person_columns(table: Table) -> Export:
    def reading(name: str) -> Reading:
        columns = [index for index, cell in enumerate(table.header) if cell == name]
        loci = [
            (locus_name(cells[0]), Peaks(tuple(cells[index] for index in columns if not is_blank(cells[index]))))
            for _, cells in table
        ]
        return Reading(merged_loci(name, loci, table.lines))

    columns = Counter(filter(None, table.header[1:]))
    unread = tuple(name for name, count in columns.items() if count == 1)
    return Export([name for name in columns if name not in unread], reading, unread=unread)
