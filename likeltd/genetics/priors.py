"""Genotype priors as products over alleles, which is the form that the genotype sum takes.

Both forms of coancestry are an urn. Allele a starts with weight w_a, and each copy drawn adds a step s to
it: s = F under `full`, and s = 0 under `queried`. Drawing m_a copies of each allele then has probability
prod_a w_a (w_a + s) ... (w_a + (m_a - 1) s), over the same rising product of the total weight.
"""

from dataclasses import dataclass

import numpy as np

from likeltd._core.automaton import table_copies
from likeltd._core.layout import Floats
from likeltd._reference.problem import Genetics, Genotype


@dataclass(frozen=True)
class Descent:
    """One way for the relative to come by their alleles at a locus. Each needs its own genotype sum."""

    shared: int
    chance: float
    """Given that number of shared alleles."""
    genotypes: tuple[Genotype | None, ...]
    """For each contributor; None for those to sum over."""
    inherited: tuple[int, ...] = ()
    """The alleles that the relative has by descent, if the relative is summed over."""

    @property
    def summed(self) -> tuple[int, ...]:
        return tuple(person for person, genotype in enumerate(self.genotypes) if genotype is None)


def descents(genetics: Genetics, shared: int, pin: bool = False) -> list[Descent]:
    """A relative who shares both alleles is as good as profiled, unless `pin` keeps them in the sum."""
    relative, kin = genetics.relative, genetics.kin
    if relative is None or kin is None or shared == 0:
        return [Descent(shared, 1.0, genetics.genotypes)]
    if shared == 1:
        return [Descent(1, kin.count(a) / 2, genetics.genotypes, (a,)) for a in sorted(set(kin))]
    if pin:
        return [Descent(2, 1.0, genetics.genotypes, kin)]
    return [Descent(2, 1.0, (*genetics.genotypes[:relative], kin, *genetics.genotypes[relative + 1 :]))]


def _urn(genetics: Genetics) -> tuple[Floats, float]:
    """The starting weights, scaled to add up to 1, and the step."""
    full = genetics.coancestry == "full"
    weights = (1 - genetics.fst) * np.array(genetics.frequencies)
    for genotype in genetics.typed if full else genetics.queried:
        for allele in genotype:
            weights[allele] += genetics.fst
    total = weights.sum()
    return weights / total, genetics.fst / total if full else 0.0


def dropin_frequencies(genetics: Genetics) -> Floats:
    return np.array(genetics.frequencies) if genetics.coancestry == "full" else _urn(genetics)[0]


def allele_priors(genetics: Genetics, descent: Descent) -> Floats:
    """[alleles, 3^people]: factors whose product over the alleles is the prior of a joint genotype."""
    weights, step = _urn(genetics)
    summed, inherited = descent.summed, descent.inherited
    copies = table_copies(len(summed))
    steps = step * np.arange(2 * len(summed))
    rising = np.ones((len(weights), len(steps) + 1))
    np.cumprod(weights[:, None] + steps, axis=1, out=rising[:, 1:])
    priors: Floats = rising.take(copies.sum(axis=1), axis=1) * 0.5 ** (copies == 2).sum(axis=1)
    for allele in set(inherited):  # the relative must carry these copies, and they are not drawn
        drawn = copies - inherited.count(allele) * (np.array(summed) == genetics.relative)
        priors[allele] = rising[allele, drawn.sum(axis=1)] * 0.5 ** (drawn == 2).sum(axis=1) * (drawn >= 0).all(axis=1)
    priors[0] *= 2 ** (len(summed) - bool(inherited)) / (1 + steps[: len(steps) - len(inherited)]).prod()
    return priors


def genotype_prior(genetics: Genetics, shared: int = 0) -> Floats:
    """[alleles, alleles], upper triangle: one unprofiled person's prior, if they share this many with the kin."""
    weights, step = _urn(genetics)
    ordered = np.zeros((len(weights), len(weights)))
    if genetics.kin is None or shared == 0:
        ordered += (np.outer(weights, weights) + np.diag(step * weights)) / (1 + step)
    elif shared == 1:
        for allele in genetics.kin:
            ordered[allele] += weights / 2
    else:
        ordered[genetics.kin] = 1
    return np.triu(ordered) + np.tril(ordered, -1).T
