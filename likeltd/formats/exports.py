"""Tables of samples: GeneMapper, EuroForMix, LRmix Studio, STRmix, Kongoh and R likeLTD's peaks and references."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter

from likeltd._values import FrozenMap
from likeltd.errors import InputError
from likeltd.formats.columns import ALLELES, LocusColumns, marker_rows, role_column, sample_rows
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Table, header_key, is_blank, parse_number
from likeltd.profiles.alleles import split_alleles, split_list
from likeltd.profiles.loci import is_autosomal, locus_name
from likeltd.profiles.origin import located, look_alikes
from likeltd.profiles.samples import Peak, Sample

_ROLES = {"queried": "queried", "known": "known", "noncontributor": "non-contributor", "": None}


@dataclass(frozen=True)
class Export:
    """Samples are parsed only when they are asked for, so a ladder or a control cannot get in the way."""

    samples: Mapping[str, Callable[[], Sample]]
    one_stain: bool = False
    """Whether the samples are all replicates of one stain."""
    roles: Mapping[str, str | None] = FrozenMap()
    unread: tuple[str, ...] = ()


def merged_sample(
    name: str, loci: Iterable[tuple[int | None, str, Sequence[Peak]]], dyes: Mapping[str, str] = FrozenMap()
) -> Sample:
    """From each locus's line, name and peaks. A locus may be repeated only if it says the same."""
    peaks: dict[str, Sequence[Peak]] = {}
    for line, locus, found in loci:
        if peaks.setdefault(locus, found) != found:
            raise InputError(
                f"line {line}: " * bool(line) + f"sample {name} has {locus} twice, and the two differ. Remove "
                "one, or if they are two samples, give each its own name."
            )
    return Sample(name, peaks, dyes)


def _peak(label: str, height: str = "", size: str = "") -> Peak:
    return Peak(
        "?" if is_blank(label) else label,
        None if is_blank(height) else parse_number(height, "height", ",."),
        None if is_blank(size) else parse_number(size, "size"),
    )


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
    columns = [plan.alleles, *filter(None, (plan.heights, plan.sizes if plan.heights else ()))]
    used = itemgetter(plan.marker, *chain.from_iterable(zip(*columns, strict=True)))

    read = {plan.name, plan.marker, plan.dye, *plan.alleles, *plan.heights, *plan.sizes, table.column("samplefile")}
    others = {
        index: header_key(cell).rstrip("0123456789") for index, cell in enumerate(table.header) if index not in read
    }
    suspect = [index for index, key in others.items() if not key or get_close_matches(key, ["allele"], cutoff=0.65)]
    overflow = table.column("ado")

    def check_unread(cells: Row) -> None:
        for index in suspect:
            if ALLELES.fullmatch(cells[index]):
                raise InputError(
                    f"{cells[index]!r} is in column {index + 1}, headed {table.header[index]!r}. Correct its header."
                )
        if overflow is not None and cells[overflow].lower() == "true" and is_autosomal(cells[plan.marker]):
            raise InputError("ADO is true, so the export has too few columns for this marker's peaks. Export more.")

    @lru_cache(maxsize=2**14)  # tables of references repeat the same few genotypes
    def locus_peaks(marker: str, *cells: str) -> tuple[str, tuple[Peak, ...]]:
        texts = zip(*[iter(cells)] * len(columns), strict=True) if is_autosomal(locus := locus_name(marker)) else ()
        return locus, tuple(_peak(*text) for text in texts if any(text) and not all(map(is_blank, text[:2])))

    def sample(name: str, indices: Sequence[int]) -> Sample:
        loci, dyes = [], {}
        for line, cells in map(table.row, indices):
            try:
                locus, peaks = locus_peaks(*used(cells))
                if others:
                    check_unread(cells)
            except InputError as error:
                raise InputError(f"line {line}: {error}") from error
            loci.append((line, locus, peaks))
            if plan.dye is not None:
                dyes[locus] = cells[plan.dye]
        return merged_sample(name, loci, dyes)

    groups = _by_name(table, plan.name)
    for one, other, *_ in look_alikes(groups):
        if not set.intersection(
            *({table.row(index)[1][plan.marker] for index in groups[name]} for name in (one, other))
        ):
            raise InputError(f"{one!r} and {other!r} look like one sample whose name is written in two ways. Use one.")
    samples = {name: partial(sample, name, indices) for name, indices in groups.items()}
    # Only R writes its headers with full stops.
    unread = tuple(dict.fromkeys(key for key in others.values() if key and key != "ado"))
    return Export(
        samples, unread=unread, one_stain=bool(re.fullmatch(r"(?i)allele\.[0-9]+", table.header[plan.alleles[0]]))
    )


def _listed_peaks(plan: LocusColumns, locus: str, cells: Row) -> list[Peak]:
    texts = [cells[index] for index in plan.alleles[locus] if not is_blank(cells[index])]
    labels = split_alleles(texts[0]) if len(plan.alleles[locus]) == len(texts) == 1 else texts
    lists = [labels]
    for what, columns in (("heights", plan.heights), ("sizes", plan.sizes)):
        values = split_list(cells[columns[locus]]) if locus in columns and not is_blank(cells[columns[locus]]) else []
        if values and len(values) != len(labels):
            raise InputError(f"there are {len(labels)} alleles but {len(values)} {what}. List one for each.")
        lists.append(values or [""] * len(labels))
    return list(map(_peak, *lists))


def _row_sample(table: Table, plan: LocusColumns, name: str, indices: Sequence[int]) -> Sample:
    line, cells = table.row(indices[0])
    if len(indices) > 1:
        raise InputError(
            f"lines {line} and {table.lines[indices[1]]} have the same name: {name}. Rename or remove one."
        )
    peaks = {}
    for locus in plan.alleles:
        with located(f"line {line}: {name}: {locus}"):
            peaks[locus] = _listed_peaks(plan, locus, cells) if is_autosomal(locus) else []
    return Sample(name, peaks)


def read_sample_rows(table: Table) -> Export:
    column, plan = sample_rows(table)
    groups, roles = _by_name(table, column), {}
    if (role := role_column(table.header)) is not None:
        for line, cells in table:
            if header_key(cells[role]) not in _ROLES:
                raise InputError(
                    f"line {line}: the role must be known, queried, non-contributor or empty, not {cells[role]!r}."
                )
            roles[cells[column]] = _ROLES[header_key(cells[role])]
    samples = {name: partial(_row_sample, table, plan, name, rows) for name, rows in groups.items()}
    return Export(samples, roles=roles, unread=plan.unread)


def is_person_columns(header: Row) -> bool:
    """Kongoh's references: Marker, then each person's name over two columns."""
    return header_key(header[0]) in ("marker", "locus") and any(cell and header.count(cell) > 1 for cell in header[:50])


def read_person_columns(table: Table) -> Export:
    def sample(name: str) -> Sample:
        columns = [index for index, cell in enumerate(table.header) if cell == name]
        loci = [
            (
                line,
                locus_name(cells[0]),
                [Peak(cells[index]) for index in columns if not is_blank(cells[index])],
            )
            for line, cells in table
        ]
        return merged_sample(name, loci)

    columns = Counter(filter(None, table.header[1:]))
    unread = tuple(name for name, count in columns.items() if count == 1)
    return Export({name: partial(sample, name) for name in columns if name not in unread}, unread=unread)
