"""A probabilistic genotype: one contributor's prior and posterior over the genotypes at each locus."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from likeltd import limits
from likeltd._core.layout import Floats
from likeltd._values import FrozenMap, assign, whole_number
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele, AlleleLike, parse_bin
from likeltd.profiles.loci import locus_name
from likeltd.profiles.origin import checked_name, located
from likeltd.profiles.references import Profile

AllelePair: TypeAlias = tuple[Allele, Allele]

SUM_TOLERANCE = 0.002
"""Room for probabilities that were printed to four decimals."""


def pair_text(pair: Sequence[Allele | None] | None) -> str:
    return ",".join("other" if allele is None else str(allele) for allele in pair) if pair else "other"


def _probabilities(values: ArrayLike, what: str, names: Sequence[AllelePair | None]) -> Floats:
    array = np.array(values, dtype=float)
    if array.shape != (len(names),):
        raise InputError(f"give one {what} for each of the {len(names)} genotypes.")
    if (bad := np.flatnonzero(~(array >= 0))).size:
        raise InputError(f"the {what} of {pair_text(names[bad[0]])} is {array[bad[0]]:g}, not a probability.")
    if not abs(array.sum() - 1) <= SUM_TOLERANCE:
        raise InputError(
            f"the {what}s add up to {array.sum():.6g}, not 1. List every genotype, or add a row for all the others."
        )
    array /= array.sum()
    array.flags.writeable = False
    return array


@dataclass(frozen=True, init=False, eq=False, repr=False)
class LocusGenotypes:
    """A genotype of None stands for all those that are not listed. Without it, they are impossible.

    An allele that is in no listed genotype is scored as `stand_in`, if there is one.
    """

    genotypes: tuple[AllelePair | None, ...]
    prior: Floats
    posterior: Floats
    stand_in: Allele | None

    def __init__(
        self,
        genotypes: Iterable[Sequence[AlleleLike] | None],
        prior: ArrayLike,
        posterior: ArrayLike,
        stand_in: Allele | None = None,
    ) -> None:
        pairs = tuple(None if pair is None else _ordered(*pair) for pair in genotypes)
        assign(self, genotypes=pairs, stand_in=stand_in)
        if len(self._places) < len(pairs):
            repeated = next(pair for index, pair in enumerate(pairs) if self._places[pair] != index)
            raise InputError(f"the genotype {pair_text(repeated)} is given twice. Remove one.")
        assign(
            self, prior=_probabilities(prior, "prior", pairs), posterior=_probabilities(posterior, "posterior", pairs)
        )
        if (orphans := np.flatnonzero((self.prior == 0) & (self.posterior > 0))).size:
            raise InputError(
                f"{pair_text(pairs[orphans[0]])} has a posterior but no prior, so its strength would be "
                "infinite. Give its prior to more digits."
            )

    @cached_property
    def _places(self) -> dict[AllelePair | None, int]:
        return {pair: index for index, pair in enumerate(self.genotypes)}

    @cached_property
    def alleles(self) -> frozenset[Allele]:
        return frozenset(chain.from_iterable(filter(None, compress(self.genotypes, self.prior.tolist()))))

    @cached_property
    def strengths(self) -> Floats:
        """log10(posterior / prior) of each genotype, with no floor."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.posterior > 0, np.log10(self.posterior) - np.log10(self.prior), -np.inf)

    def _listed(self, allele: Allele) -> Allele:
        return self.stand_in if self.stand_in and allele not in self.alleles else allele

    def place(self, pair: Sequence[Allele]) -> int | None:
        """Where this genotype is in the arrays."""
        return self._places.get(_ordered(*map(self._listed, pair)), self._places.get(None))

    def strength(self, alleles: Sequence[Allele]) -> float:
        """Of a genotype. One allele stands for that allele with any other, and none for any genotype."""
        if not alleles:
            return 0.0
        if len(alleles) == 2:
            place = self.place(alleles)
            return -math.inf if place is None else float(self.strengths[place])
        allele = self._listed(alleles[0])
        having = [index for index, pair in enumerate(self.genotypes) if pair and allele in pair]
        if not (prior := self.prior[having].sum()):
            return self.strength([allele, allele])
        return math.log10(posterior / prior) if (posterior := self.posterior[having].sum()) else -math.inf

    def most_likely(self, count: int = 5) -> list[tuple[AllelePair | None, float]]:
        order = np.argsort(-self.posterior, kind="stable")[: whole_number(count, "count", 1)]
        return [(self.genotypes[index], float(self.posterior[index])) for index in order if self.posterior[index]]

    def __repr__(self) -> str:
        return "; ".join(f"{pair_text(pair)} ({chance:.3f})" for pair, chance in self.most_likely(3))


@lru_cache(maxsize=2**15, typed=True)  # every locus and contributor has much the same pairs
def _ordered(*labels: AlleleLike) -> AllelePair:
    if len(labels) != 2:
        raise InputError(f"a genotype has two alleles, not {len(labels)}.")
    first, second = sorted(map(parse_bin, labels))
    return first, second


@dataclass(frozen=True, eq=False, repr=False)
class LinkedGenotypes:
    """The joint probabilities of the genotypes at two loci that are not independent."""

    loci: tuple[str, str]
    prior: Floats
    posterior: Floats


@dataclass(frozen=True, eq=False, repr=False)
class ProbabilisticGenotype:
    """The loci are independent, but for the pairs in `linked`."""

    name: str
    loci: Mapping[str, LocusGenotypes]
    linked: tuple[LinkedGenotypes, ...] = ()

    def __post_init__(self) -> None:
        loci = FrozenMap((locus_name(locus), genotypes) for locus, genotypes in self.loci.items())
        with located(self.name):
            if not loci or len(loci) < len(self.loci):
                raise InputError("give at least one locus, and each locus once.")
            limits.check(len(loci), limits.LOCI, "loci")
        assign(self, name=checked_name(self.name, "contributor"), loci=loci)

    def strength(self, person: Profile) -> float:
        """This person's match strength in bans, with no floor. A locus at which they are untyped adds 0."""
        if not self.loci.keys() & person.genotypes.keys():
            raise InputError(f"{person.name} is typed at none of the loci of {self.name}.")
        return sum(table.strength(person.genotypes.get(locus, ())) for locus, table in self.loci.items())

    def at(self, loci: Iterable[str]) -> "ProbabilisticGenotype":
        """At those of these loci that it has."""
        kept = set(loci)
        linked = tuple(pair for pair in self.linked if kept.issuperset(pair.loci))
        return ProbabilisticGenotype(self.name, {at: table for at, table in self.loci.items() if at in kept}, linked)

    def __repr__(self) -> str:
        return "\n".join([f"Most likely genotypes of {self.name}", *(f"{at:10}{it}" for at, it in self.loci.items())])
