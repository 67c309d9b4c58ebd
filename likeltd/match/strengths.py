"""From a probabilistic genotype to the distributions of its match strength."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import combinations_with_replacement

import numpy as np

from likeltd._core.layout import Floats
from likeltd._reference.problem import Genetics
from likeltd._values import listing, number
from likeltd.errors import InputError
from likeltd.genetics.priors import genotype_prior
from likeltd.genetics.relatives import RECOMBINATION, Linkage, Relative, checked_linkage, result_lines
from likeltd.inference.findings import Bracket
from likeltd.match.distributions import USUAL_FLOOR, Binning, Distribution, term
from likeltd.profiles.alleles import Allele
from likeltd.profiles.genotypes import AllelePair, LocusGenotypes, ProbabilisticGenotype
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile


@dataclass(frozen=True, eq=False, repr=False)
class MatchStrength:
    """The distributions of the match strength against one probabilistic genotype."""

    genotype: ProbabilisticGenotype
    binning: Binning = field(default_factory=Binning)

    @cached_property
    def _strengths(self) -> dict[str, Floats]:
        return {locus: self.binning.floored(table.strengths) for locus, table in self.genotype.loci.items()}

    def _weighted(self, side: str) -> Distribution:
        paired = {locus for pair in self.genotype.linked for locus in pair.loci}
        weights: dict[tuple[str, ...], Floats] = {pair.loci: getattr(pair, side) for pair in self.genotype.linked}
        weights |= {(at,): getattr(table, side) for at, table in self.genotype.loci.items() if at not in paired}
        return self._distribution(self._strengths, weights)

    def _distribution(self, strengths: Mapping[str, Floats], weights: Mapping[tuple[str, ...], Floats]) -> Distribution:
        terms = [
            term(reduce(np.add.outer, [strengths[locus] for locus in loci]).ravel(), joint.ravel())
            for loci, joint in weights.items()
        ]
        return Distribution((tuple(terms),), self.binning)

    @cached_property
    def non_contributor(self) -> Distribution:
        """X: the strength of someone drawn from the prior."""
        return self._weighted("prior")

    @cached_property
    def contributor(self) -> Distribution:
        """Y: the strength of someone drawn from the posterior."""
        return self._weighted("posterior")

    @property
    def kl(self) -> float:
        """E[Y] in bans: the strength to expect from the true contributor."""
        return self.contributor.mean

    def error_rate(self, strength: float) -> Bracket:
        """The probability of misleading evidence, Pr(X >= strength)."""
        return self.non_contributor.tail(strength)

    def relative(
        self, of: Profile, relationship: str | tuple[float, float], linkage: Linkage = RECOMBINATION
    ) -> Distribution:
        """The strength of a non-contributor who is related to this person, and otherwise drawn from the prior."""
        loci = list(self.genotype.loci)
        given = [_relative_weights(self.genotype.loci[locus], locus, of.genotypes.get(locus)) for locus in loci]
        weights = {
            tuple(loci[at] for at in line.loci): np.sum(
                [
                    p * reduce(np.multiply.outer, [given[at][z] for at, z in zip(line.loci, zs, strict=True)])
                    for zs, p in line.sharing
                ],
                0,
            )
            for line in result_lines(loci, Relative(of.name, relationship), checked_linkage(linkage))
        }
        unlisted = self.binning.floored(np.array([-np.inf]))
        return self._distribution({at: np.append(values, unlisted) for at, values in self._strengths.items()}, weights)

    def __repr__(self) -> str:
        return f"<Match strength of {self.genotype.name}: {len(self.genotype.loci)} loci, KL {self.kl:.3f} bans>"


def match_strength(
    genotype: ProbabilisticGenotype, resolution: float = 0.001, floor: float | None = USUAL_FLOOR, bins: str = "centred"
) -> MatchStrength:
    """The distributions of a non-contributor's and of the contributor's strength, in bins of `resolution` bans.

    Each locus's strength is raised to at least `floor`, which None removes. `bins` is `centred` or `left`.
    """
    return MatchStrength(genotype, Binning(resolution, floor, bins))


def any_of(rates: Iterable[Bracket]) -> Bracket:
    """The chance of matching any of several contributors: at most the sum, and at least the largest."""
    rates = list(rates)
    return Bracket(
        min(sum(rate.estimate for rate in rates), 1.0),
        max(rate.lower for rate in rates),
        min(sum(rate.upper for rate in rates), 1.0),
    )


def _allele_frequencies(table: LocusGenotypes, locus: str) -> dict[Allele, float]:
    frequencies: defaultdict[Allele, float] = defaultdict(float)
    for pair, chance in zip(table.genotypes, table.prior.tolist(), strict=True):
        if pair is None and chance:
            raise InputError(f"{locus}: allele frequencies cannot be had from a table with a row for other genotypes.")
        for allele in pair or ():
            frequencies[allele] += chance / 2
    return frequencies


def _relative_weights(table: LocusGenotypes, locus: str, kin: AllelePair | None) -> Floats:
    """[3, genotypes + 1]: for 0, 1 and 2 alleles shared. The last place is for genotypes that are not listed."""
    weights = np.tile(np.append(table.prior, 0), (3, 1))
    if kin:
        weights[1:] = 0
        outcomes = [(1, (a, b), p / 2) for a in kin for b, p in _allele_frequencies(table, locus).items()]
        for shared, pair, chance in [*outcomes, (2, kin, 1.0)]:
            place = table.place(pair)
            weights[shared, -1 if place is None else place] += chance
    return weights


def with_prior(
    genotype: ProbabilisticGenotype,
    population: Population | None = None,
    *,
    fst: float = 0.0,
    typed: Profile | None = None,
    min_frequency: float = 0.001,
) -> ProbabilisticGenotype:
    """The same evidence against another prior: another population, or coancestry with a `typed` person.

    Each genotype keeps its likelihood, posterior / prior, and the prior becomes that of Balding and Nichols.
    Alleles of the genotype or the person that the population lacks get `min_frequency`.
    """
    fst, least = number(fst, "fst", 0, 0.5), number(min_frequency, "min_frequency", 1e-12, 0.1)
    if population and (missing := [locus for locus in genotype.loci if locus not in population.table]):
        raise InputError(f"The population {population.name} lacks {listing(missing)}.")
    loci = {}
    for locus, table in genotype.loci.items():
        own = typed.genotypes.get(locus, ()) if typed else ()
        frequencies = population.frequencies(locus) if population else _allele_frequencies(table, locus)
        shares = {allele: frequencies.get(allele) or least for allele in sorted({*frequencies, *table.alleles, *own})}
        alleles, total = list(shares), sum(shares.values())
        seen = ((alleles.index(own[0]), alleles.index(own[1])),) if own else ()
        genetics = Genetics(tuple(share / total for share in shares.values()), fst, "full", (), seen, ())
        prior = genotype_prior(genetics)[np.triu_indices(len(alleles))]
        pairs = list(combinations_with_replacement(alleles, 2))
        posterior = prior * 10 ** np.array([table.strength(pair) for pair in pairs])
        loci[locus] = LocusGenotypes(pairs, prior, posterior / posterior.sum(), table.stand_in)
    return ProbabilisticGenotype(genotype.name, loci)
