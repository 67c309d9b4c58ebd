"""Probabilistic genotypes as CSV: locus, allele1, allele2, prior, posterior, and optionally contributor."""

from collections import defaultdict
from collections.abc import Iterable

from likeltd.formats.files import PathLike, write_text
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Input, Layout, Table, as_csv, header_key, input_name, parse_number, read_table
from likeltd.profiles.alleles import Allele, parse_bin
from likeltd.profiles.genotypes import LocusGenotypes, ProbabilisticGenotype
from likeltd.profiles.loci import is_autosomal, locus_name
from likeltd.profiles.origin import located

_COLUMNS = ("locus", "allele1", "allele2", "prior", "posterior")
_ALL_OTHERS = {"", "other", "others", "many", "*"}


def _is_header(header: Row) -> bool:
    return set(_COLUMNS) <= set(map(header_key, header))


def _read(table: Table) -> list[ProbabilisticGenotype]:
    who = table.column("contributor")
    at, first, second, prior, posterior = (table.required(key) for key in _COLUMNS)
    rows: dict[str, dict[str, list[tuple[list[Allele] | None, float, float]]]] = defaultdict(lambda: defaultdict(list))
    for line, cells in table.rows:
        with located(f"line {line}"):
            if is_autosomal(locus := locus_name(cells[at])):
                labels = cells[first], cells[second]
                pair = None if _ALL_OTHERS.issuperset(map(str.lower, labels)) else list(map(parse_bin, labels))
                chances = parse_number(cells[prior], "prior"), parse_number(cells[posterior], "posterior")
                rows["Contributor" if who is None else cells[who]][locus].append((pair, *chances))
    people = []
    for name, loci in (rows or {"Contributor": {}}).items():
        tables = {}
        for locus, listed in loci.items():
            with located(locus if who is None else f"{name}, {locus}"):
                pairs, priors, posteriors = zip(*listed, strict=True)
                tables[locus] = LocusGenotypes(pairs, priors, posteriors)
        people.append(ProbabilisticGenotype(name, tables))
    return people


def read_genotypes(path: Input) -> list[ProbabilisticGenotype]:
    """One for each contributor in the file."""
    table, read = read_table(path, [Layout(", ".join(_COLUMNS), _is_header, _read)], "probabilistic genotypes")
    with located(input_name(path)):
        return read(table)


def genotypes_csv(people: Iterable[ProbabilisticGenotype]) -> str:
    rows = [
        (locus, *(pair or ("other", "other")), prior, posterior, person.name)
        for person in people
        for locus, table in person.loci.items()
        for pair, prior, posterior in zip(table.genotypes, table.prior.tolist(), table.posterior.tolist(), strict=True)
    ]
    return as_csv([(*_COLUMNS, "contributor"), *rows])


def write_genotypes(people: Iterable[ProbabilisticGenotype], path: PathLike) -> None:
    """Each locus is written on its own, so linkage between loci is not kept."""
    write_text(path, genotypes_csv(people))
