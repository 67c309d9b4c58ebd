"""Allele counts or frequencies in one population group."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from likeltd import limits
from likeltd._values import FrozenMap, assign, number, whole_number
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele, parse_bin
from likeltd.profiles.loci import by_locus, is_autosomal, locus_name
from likeltd.profiles.origin import Source, checked_name, located

SUM_TOLERANCE = 0.05


def _by_allele(table: Mapping[str, Mapping[Any, float]], what: str) -> FrozenMap[str, FrozenMap[Allele, float]]:
    """The positive entries of the autosomal loci."""
    loci = []
    for locus, given in table.items():
        if is_autosomal(locus):
            with located(locus):
                limits.check(len(given), limits.ALLELES, "alleles at one locus")
                values: dict[Allele, float] = {}
                for label, value in given.items():
                    value = number(value, f"The {what} of allele {label}", 0, 1e12)
                    if values.setdefault(parse_bin(label), value) != value:
                        raise InputError(f"allele {label} is given twice, and the two differ. Remove one.")
            if any(values.values()):
                loci.append((locus, FrozenMap(sorted(item for item in values.items() if item[1] > 0))))
    return by_locus(loci)


def labelled(name: str, synthetic: bool) -> str:
    return f"{name} (synthetic: not for casework)" if synthetic else name


def _sums_to(values: Mapping[Allele, float], whole: float) -> bool:
    return abs(sum(values.values()) / whole - 1) <= SUM_TOLERANCE + 1e-12


@dataclass(frozen=True, init=False, repr=False)
class Population:
    """`table` holds counts, frequencies or percentages by locus and allele; which one is recognised.

    For frequencies, `size` is the number of alleles sampled (twice the number of people), for all loci or
    for each. `lengths` are fragment lengths in bases. A `synthetic` population is labelled so in results.
    """

    name: str
    table: Mapping[str, Mapping[Allele, float]]
    unit: str
    """`counts`, `frequencies` or `percentages`."""
    sizes: Mapping[str, float]
    lengths: Mapping[str, Mapping[Allele, float]]
    synthetic: bool
    source: Source | None = field(default=None)

    def __init__(
        self,
        name: str,
        table: Mapping[str, Mapping[Any, float]],
        *,
        size: int | Mapping[str, float] | None = None,
        lengths: Mapping[str, Mapping[Any, float]] = FrozenMap(),
        synthetic: bool = False,
        source: Source | None = None,
    ) -> None:
        values = _by_allele(table, "count or frequency")
        if not values:
            raise InputError(f"The population {name} has no counts at any autosomal STR locus.")
        whole = all(value.is_integer() for locus in values.values() for value in locus.values())
        hundreds = 2 * sum(_sums_to(locus, 100) for locus in values.values()) > len(values)
        if isinstance(size, Mapping):
            sizes = {locus_name(at): number(n, f"The sample size at {at}", 1) for at, n in size.items()}
        else:
            sizes = {} if size is None else dict.fromkeys(values, whole_number(size, "The population size", 2))
        # Whole numbers that add up to 100 are percentages only if the stated size says that they are not counts.
        if hundreds and (not whole or any(n != 100 for n in sizes.values())):
            unit = "percentages"
        elif whole and any(sum(locus.values()) > 1 for locus in values.values()):
            unit = "counts"
            for locus, counts in values.items():
                if locus in sizes and not _sums_to(counts, sizes[locus]):
                    raise InputError(
                        f"{locus}: the counts add up to {sum(counts.values()):g}, but the size is given as "
                        f"{sizes[locus]:g} alleles. Counts give their own size; check for missing rows."
                    )
                sizes[locus] = sum(counts.values())
        else:
            unit = "frequencies"
        assign(
            self,
            name=checked_name(name, "population"),
            table=values,
            unit=unit,
            sizes=FrozenMap(sizes),
            lengths=_by_allele(lengths, "fragment length"),
            synthetic=synthetic,
            source=source,
        )

    @property
    def label(self) -> str:
        return labelled(self.name, self.synthetic)

    def total(self, locus: str) -> float:
        """What the frequencies at a locus add up to, as a fraction. It is an error if that is far from 1."""
        if self.unit == "counts":
            return 1.0
        whole = 100 if self.unit == "percentages" else 1
        total = sum(self.table[locus].values())
        if not _sums_to(self.table[locus], whole):
            raise InputError(
                f"{locus}: the {self.unit} of population {self.name} add up to {total:.4g}, more than 5% from "
                f"{whole}. Correct the table, or exclude the locus. Counts must be whole numbers."
            )
        return total / whole

    def frequencies(self, locus: str) -> dict[Allele, float]:
        total = sum(self.table[locus].values())
        return {allele: value / total for allele, value in self.table[locus].items()}

    def __repr__(self) -> str:
        return f"<Population {self.label}: {self.unit} at {len(self.table)} loci>"
