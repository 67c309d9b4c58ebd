"""Profiles and tables as CSV, in layouts that likeltd reads back."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from likeltd.formats.files import PathLike, write_text
from likeltd.formats.tables import as_csv
from likeltd.profiles.kits import Kit
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.profiles.samples import Sample


class HasRows(Protocol):
    def rows(self) -> Sequence[Sequence[object]]:
        """A header, then the rows."""


def write_csv(table: HasRows, path: PathLike) -> None:
    """Save the main table of a result, an inspection, a sensitivity analysis, a search, a batch or a study."""
    write_text(path, as_csv(table.rows()))


def references_csv(people: Sequence[Profile]) -> str:
    rows = [(person.name, locus, *map(str, pair)) for person in people for locus, pair in person.genotypes.items()]
    return as_csv([("Sample Name", "Marker", "Allele 1", "Allele 2"), *rows])


def samples_csv(samples: Sequence[Sample]) -> str:
    width = max([1, *(len(peaks) for sample in samples for peaks in sample.peaks.values())])
    header = ["Sample Name", "Marker", *(f"{word} {n + 1}" for n in range(width) for word in ("Allele", "Height"))]
    rows = [
        [sample.name, locus, *(cell for peak in peaks for cell in peak[:2]), *[""] * 2 * (width - len(peaks))]
        for sample in samples
        for locus, peaks in sample.peaks.items()
    ]
    return as_csv([header, *rows])


def population_csv(population: Population, loci: Iterable[str]) -> str:
    rows = [
        (population.name, locus, str(allele), share, population.sizes.get(locus))
        for locus in loci
        for allele, share in population.frequencies(locus).items()
    ]
    return as_csv([("population", "locus", "allele", "frequency", "n_alleles"), *rows])


def kit_csv(kit: Kit) -> str:
    rows = [(kit.name, locus, own.dye, own.repeat_bases, own.offset) for locus, own in kit.loci.items()]
    return as_csv([("kit", "locus", "dye", "repeat_bases", "offset"), *rows])
