"""Read evidence, references and populations, whichever layout a file has."""

import os
from collections.abc import Iterable

from likeltd.formats import r_likeltd
from likeltd.formats.files import PathLike
from likeltd.formats.tables import Layout, read_table
from likeltd.profiles.case import Case, Names
from likeltd.profiles.evidence import Evidence
from likeltd.profiles.kits import Kit
from likeltd.profiles.origin import check_distinct, located
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile

_EVIDENCE = [
    Layout(
        "Stain, Profiling system, Plate/Run, a column for Allelic or Uncertain, then the loci",
        r_likeltd.is_evidence,
        r_likeltd.read_evidence,
    )
]
_REFERENCES = [Layout("Individual, known/queried, then the loci", r_likeltd.is_references, r_likeltd.read_references)]
_POPULATIONS = [Layout("Marker, Allele, BP, then the groups", r_likeltd.is_population, r_likeltd.read_population)]


def read_evidence(path: PathLike) -> Evidence:
    table, read = read_table(path, _EVIDENCE, "a crime scene profile")
    with located(str(path)):
        return read(table)


def read_references(path: PathLike) -> list[Profile]:
    table, read = read_table(path, _REFERENCES, "reference profiles")
    with located(str(path)):
        people = read(table)
        check_distinct((person.name for person in people), "reference profiles")
    return people


def read_population(path: PathLike, group: str | None = None, size: int | None = None) -> Population:
    """`size` is the number of alleles sampled, for a table of frequencies."""
    table, read = read_table(path, _POPULATIONS, "a population table")
    with located(str(path)):
        return read(table, group, size)


def read_case(
    evidence: PathLike | Evidence,
    references: PathLike | Iterable[PathLike | Profile],
    population: PathLike | Population,
    group: str | None = None,
    *,
    population_size: int | None = None,
    queried: Names = (),
    known: Names = (),
    non_contributors: Names = (),
    kit: Kit | str | None = None,
    exclude_loci: Names = (),
) -> Case:
    """Read a case from its files. Any of them can be an object that is already in memory."""
    sources = [references] if isinstance(references, str | os.PathLike) else references
    return Case(
        evidence if isinstance(evidence, Evidence) else read_evidence(evidence),
        [person for item in sources for person in ([item] if isinstance(item, Profile) else read_references(item))],
        population if isinstance(population, Population) else read_population(population, group, population_size),
        queried=queried,
        known=known,
        non_contributors=non_contributors,
        kit=kit,
        exclude_loci=exclude_loci,
    )
