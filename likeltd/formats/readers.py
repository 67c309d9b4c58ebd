"""Read evidence, references and populations, whichever layout a file has."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

from likeltd import limits
from likeltd._values import as_tuple, listing
from likeltd.errors import InputError
from likeltd.formats import codis, population_tables, r_calls, sample_tables, store
from likeltd.formats.columns import MARKER_ROWS, SAMPLE_ROWS, is_sample_rows, marker_rows
from likeltd.formats.exports import Export
from likeltd.formats.files import PathLike, collector_paused, read_bytes
from likeltd.formats.kit_tables import read_kit
from likeltd.formats.sheets import is_frame
from likeltd.formats.tables import Input, Layout, Table, input_name, parse_table, read_table
from likeltd.profiles.alleles import Allele
from likeltd.profiles.calling import Calling, Thresholds, call_alleles, measured_lengths
from likeltd.profiles.case import Case, Names
from likeltd.profiles.evidence import Evidence
from likeltd.profiles.kits import Kit
from likeltd.profiles.loci import is_autosomal, locus_name
from likeltd.profiles.origin import Source, located
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.profiles.samples import Sample

T = TypeVar("T")
Layouts: TypeAlias = Sequence[Layout[Callable[[Table], T]]]

_EXPORTS: Layouts[Export] = [
    Layout(MARKER_ROWS, marker_rows, sample_tables.read_marker_rows),
    Layout(SAMPLE_ROWS, is_sample_rows, sample_tables.read_sample_rows),
    Layout(
        "Marker, then two columns for each person", sample_tables.is_person_columns, sample_tables.read_person_columns
    ),
]
_EVIDENCE: Layouts[Export | Table] = [Layout(r_calls.DESCRIPTION, r_calls.is_calls, lambda table: table), *_EXPORTS]


@collector_paused()
def _read(given: Input, layouts: Layouts[T], what: str) -> tuple[T | Export, Source | None]:
    if is_frame(given):
        table, read = read_table(given, layouts, what)
    else:
        with located(str(given)):
            data, source = read_bytes(cast(PathLike, given))
            if codis.is_xml(data):
                return codis.read_codis(data), source
            table, read = parse_table(data, source, layouts, what)
    with located(input_name(given)):
        return read(table), table.source


def _chosen(names: Sequence[str], patterns: Names, one_stain: bool) -> list[str]:
    """A pattern that is exactly a sample's name means that sample alone."""
    wanted: set[str] = set()
    for pattern in as_tuple(patterns):
        matches = [pattern] if pattern in names else [name for name in names if fnmatchcase(name, pattern)]
        if not matches:
            raise InputError(f"no sample matches {pattern!r}. The samples are: {listing(names, 100)}.")
        wanted.update(matches)
    if not wanted and len(names) > 1 and not one_stain:
        raise InputError(f"choose this stain's replicates with --sample, from: {listing(names, 100)}.")
    limits.check(len(wanted or names), limits.REPLICATES, "replicates")
    return [name for name in names if name in wanted or not wanted]


def _lengths_elsewhere(export: Export, samples: list[Sample]) -> dict[str, dict[Allele, float]]:
    """For loci that dropped out in full, the sizes of the file's other samples."""
    found = measured_lengths(samples)
    needed = {locus for sample in samples for locus in sample.peaks if is_autosomal(locus)}
    for name in islice(export.samples, 200):
        if not found or needed <= found.keys():
            break
        with suppress(InputError):
            found = measured_lengths([export.sample(name)]) | found
    return {locus: lengths for locus, lengths in found.items() if locus in needed}


def read_export(path: Input) -> Export:
    """The samples of a laboratory's file, before any allele is called."""
    return _read(path, _EXPORTS, "a table of samples")[0]


def evidence_of(
    export: Export, samples: Names, calling: Calling, kit: Kit | None, exclude_loci: Names, source: Source | None
) -> Evidence:
    chosen = [export.sample(name) for name in _chosen(list(export.samples), samples, export.one_stain)]
    notes = _unread(export, source)
    lengths = {} if kit else _lengths_elsewhere(export, chosen)
    return call_alleles(
        chosen, calling, kit=kit, exclude_loci=exclude_loci, lengths=lengths, notes=notes, source=source
    )


def read_evidence(
    path: Input,
    samples: Names = (),
    calling: Calling | None = None,
    *,
    kit: Kit | PathLike | None = None,
    exclude_loci: Names = (),
) -> Evidence:
    """Read one stain, and call its alleles.

    `samples` are names or patterns, such as `*_3D3`, that choose the stain's replicates.
    """
    kit = _kit(kit)
    found, source = _read(path, _EVIDENCE, "a crime scene profile")
    with located(input_name(path)):
        if isinstance(found, Export):
            return evidence_of(found, samples, calling or Calling(), kit, exclude_loci, source)
        calling = calling or Calling()
        whole = r_calls.read_calls(found, set(map(locus_name, as_tuple(exclude_loci))), calling.drop_off_ladder)
        names = _chosen([run.name for run in whole.replicates], samples, one_stain=True)
        notes = list(whole.notes)
        if replace(calling, drop_off_ladder=False) != Calling():
            notes.append("The evidence is already called, so thresholds and stutter settings had no effect.")
        remarks = [remark for remark in whole.remarks if remark.replicate in names]
        chosen = [run for run in whole.replicates if run.name in names]
        return Evidence(chosen, notes, source, remarks=remarks, excluded=whole.excluded)


def _unread(export: Export, source: Source | None) -> list[str]:
    where = f" of {Path(source.path).name}" if source else ""
    return [f"These columns{where} were not read: {listing(export.unread)}."] if export.unread else []


@collector_paused()
def read_references(path: Input, exclude_loci: Names = ()) -> list[Profile]:
    """Everyone in the file. Their alleles at `exclude_loci` are not looked at."""
    export, source = _read(path, _EXPORTS, "reference profiles")
    excluded = frozenset(map(locus_name, as_tuple(exclude_loci)))
    with located(input_name(path)):
        return export.profiles(excluded, source, tuple(_unread(export, source)))


def read_population(path: Input, group: str | None = None, size: int | None = None) -> Population:
    """Read allele counts or frequencies.

    From a file, or by a name that `likeltd data list` shows. `size` is the number of alleles sampled.
    """
    given = path if is_frame(path) else store.locate(cast(PathLike, path))
    table, read = read_table(given, population_tables.LAYOUTS, "a population table")
    with located(input_name(given)):
        return read(table, group).population(table, size)


def _kit(kit: Kit | PathLike | None) -> Kit | None:
    return kit if kit is None or isinstance(kit, Kit) else read_kit(kit)


def read_case(
    evidence: Input | Evidence,
    references: Input | Profile | Iterable[Input | Profile],
    population: Input | Population,
    group: str | None = None,
    *,
    population_size: int | None = None,
    queried: Names = (),
    known: Names = (),
    non_contributors: Names = (),
    kit: Kit | PathLike | None = None,
    exclude_loci: Names = (),
    samples: Names = (),
    threshold: Thresholds = None,
    uncertain_from: Thresholds = None,
    stutter_rules: Mapping[str, float | Sequence[float]] | None = None,
    stutter_filtered: bool = False,
    drop_off_ladder: bool = False,
) -> Case:
    """Read a case from files or data frames. Any part can be an object that is already in memory.

    The arguments from `threshold` on are those of `Calling`.
    """
    kit, exclude_loci = _kit(kit), as_tuple(exclude_loci)
    calling = Calling(threshold, uncertain_from, stutter_rules or {}, stutter_filtered, drop_off_ladder)
    if not isinstance(evidence, Evidence):
        evidence = read_evidence(evidence, samples, calling, kit=kit, exclude_loci=exclude_loci)
    elif samples or calling != Calling():
        raise InputError("This evidence is already read and called, so samples and thresholds cannot be applied.")
    if not isinstance(population, Population):
        population = read_population(population, group, population_size)
    elif group or population_size:
        raise InputError("This population is already read, so a group or size cannot be applied.")
    single = not isinstance(references, Iterable) or isinstance(references, str) or is_frame(references)
    people = [
        person
        for item in cast(Iterable[Input | Profile], [references] if single else references)
        for person in ([item] if isinstance(item, Profile) else read_references(item, exclude_loci))
    ]
    roles = {"queried": queried, "known": known, "non_contributors": non_contributors}
    return Case(evidence, people, population, kit=kit, exclude_loci=exclude_loci, **roles)
