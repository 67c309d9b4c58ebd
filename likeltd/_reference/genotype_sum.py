"""The sum over genotypes (Balding 2013, Eqs. 3 and 4), for any model whose likelihood is a product over alleles."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from math import prod
from typing import TypeAlias

from likeltd._reference.genotypes import joint_genotypes
from likeltd._reference.problem import Genetics, Line

Carriers: TypeAlias = tuple[int, tuple[int, ...]]
"""An allele, and how many copies of it each contributor has."""


def genotype_sum(
    genetics: Genetics, shared: int, factor: Callable[[int, tuple[int, ...]], float]
) -> tuple[float, dict[Carriers, float]]:
    """The likelihood of one locus, and the part of it that comes from each way of carrying each allele."""
    factor = cache(factor)
    alleles = range(len(genetics.frequencies))
    total = 0.0
    parts: defaultdict[Carriers, float] = defaultdict(float)
    for genotypes, prior in joint_genotypes(genetics, shared):
        carriers = [(a, tuple([genotype.count(a) for genotype in genotypes])) for a in alleles]
        term = prior * prod([factor(a, copies) for a, copies in carriers])
        if term > 0:
            total += term
            for key in carriers:
                parts[key] += term
    return total, parts


def line_terms(line: Line, sums: Mapping[tuple[int, int], float]) -> dict[tuple[int, ...], float]:
    """P(z1, z2) L1(z1) L2(z2) for each number of alleles shared, given the sums by (locus, z)."""
    return {
        shared: chance * prod(sums[key] for key in zip(line.loci, shared, strict=True))
        for shared, chance in line.sharing
    }
