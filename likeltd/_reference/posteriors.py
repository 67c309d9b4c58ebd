"""The posterior probability of every joint genotype at one locus, by Bayes' theorem."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import prod
from typing import TypeAlias

from likeltd._reference.genotypes import joint_genotypes
from likeltd._reference.problem import Genetics, Genotype, Line

Joint: TypeAlias = tuple[Genotype, ...]


def joint_posterior(
    loci: Sequence[Genetics], line: Line, locus: int, chance: Callable[[int, Joint], float]
) -> dict[Joint, float]:
    """`chance` is the probability of a locus's evidence, given everyone's genotypes there."""

    def terms(at: int, shared: int) -> list[tuple[Joint, float]]:
        return [(genotypes, p * chance(at, genotypes)) for genotypes, p in joint_genotypes(loci[at], shared)]

    weights: defaultdict[Joint, float] = defaultdict(float)
    for shared, p in line.sharing:
        z = dict(zip(line.loci, shared, strict=True))
        linked = prod(sum(term for _, term in terms(at, z[at])) for at in line.loci if at != locus)
        for genotypes, term in terms(locus, z[locus]):
            weights[tuple((min(pair), max(pair)) for pair in genotypes)] += p * linked * term
    total = sum(weights.values())
    return {genotypes: weight / total for genotypes, weight in weights.items()}
