"""Probabilistic genotypes as CSV: locus, allele1, allele2, prior, posterior, and optionally contributor."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain

from likeltd.formats.files import PathLike, collector_paused, write_text
from likeltd.formats.tables import Input, Layout, Table, as_csv, has_columns, input_name, parse_number, read_table
from likeltd.profiles.alleles import Allele, parse_bin
from likeltd.profiles.genotypes import LocusGenotypes, ProbabilisticGenotype
from likeltd.profiles.loci import is_autosomal, locus_name
from likeltd.profiles.origin import located

_COLUMNS = ("locus", "allele1", "allele2", "prior", "posterior")
_Row = tuple[tuple[Allele, ...] | None, float, float]
_ALL_OTHERS = {"", "other", "others", "many", "*"}


def _pair(*labels: str) -> tuple[Allele, ...] | None:
    return None if _ALL_OTHERS.issuperset(map(str.lower, labels)) else tuple(map(parse_bin, labels))


def _read(table: Table) -> list[ProbabilisticGenotype]:
    who, pair = table.column("contributor"), cache(_pair)
    at, first, second, prior, posterior = (table.required(key) for key in _COLUMNS)
    rows: dict[str, dict[str, list[_Row]]] = defaultdict(lambda: defaultdict(list))
    for line, cells in table:
        with located(f"line {line}"):
            if is_autosomal(locus := locus_name(cells[at])):
                alleles = pair(cells[first], cells[second])
                row = alleles, parse_number(cells[prior], "prior"), parse_number(cells[posterior], "posterior")
                rows["Contributor" if who is None else cells[who]][locus].append(row)
    people = []
    for name, loci in (rows or {"Contributor": {}}).items():
        tables = {}
        for locus, listed in loci.items():
            with located(locus if who is None else f"{name}, {locus}"):
                pairs, priors, posteriors = zip(*listed, strict=True)
                tables[locus] = LocusGenotypes(pairs, priors, posteriors)
        people.append(ProbabilisticGenotype(name, tables))
    return people


@collector_paused()
def read_genotypes(path: Input) -> list[ProbabilisticGenotype]:
    """Each contributor's probabilistic genotype, from a table of locus, allele1, allele2, prior and posterior."""
    table, read = read_table(
        path, [Layout(", ".join(_COLUMNS), has_columns(*_COLUMNS), _read)], "probabilistic genotypes"
    )
    with located(input_name(path)):
        return read(table)


def genotypes_csv(people: Iterable[ProbabilisticGenotype]) -> str:
    label = cache(str)
    rows = (
        (locus, *map(label, pair or ("other", "other")), prior, posterior, person.name)
        for person in people
        for locus, table in person.loci.items()
        for pair, prior, posterior in zip(table.genotypes, table.prior.tolist(), table.posterior.tolist(), strict=True)
    )
    return as_csv(chain([(*_COLUMNS, "contributor")], rows))


def write_genotypes(people: Iterable[ProbabilisticGenotype], path: PathLike) -> None:
    """Save probabilistic genotypes as CSV. Each locus is written on its own, so linkage is not kept."""
    write_text(path, genotypes_csv(people))
