"""What the evidence says about the genotypes of the unprofiled contributors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations_with_replacement
from typing import TypeAlias

import numpy as np

from likeltd import _core
from likeltd._core.automaton import Integers, table_copies
from likeltd._core.layout import Floats
from likeltd._reference.problem import Line
from likeltd._values import FrozenMap
from likeltd.genetics.priors import descents, genotype_prior
from likeltd.inference.best_path import best_path
from likeltd.inference.findings import LikelyGenotypes
from likeltd.inference.likelihoods import model_of
from likeltd.inference.results import Likelihood
from likeltd.models.ladders import lines
from likeltd.models.tables import LocusTables, sum_chains
from likeltd.profiles.alleles import Allele
from likeltd.profiles.genotypes import LinkedGenotypes, LocusGenotypes, ProbabilisticGenotype, pair_text

Sharing: TypeAlias = dict[tuple[int, ...], float]


class _Locus:
    """A locus's chains, for each number of alleles that the relative can share there."""

    def __init__(self, tables: LocusTables, shares: set[int]) -> None:
        self.tables = tables
        self.chains = {
            z: [
                (descent.chance, tables.factors * tables.priors(descent))
                for descent in descents(tables.genetics, z, pin=True)
            ]
            for z in shares
        }
        self.summed = descents(tables.genetics, 0)[0].summed
        self.log_sums = {
            z: float(np.logaddexp.reduce(np.log(chances) + sum_chains(np.array(chains), tables.walk)[0]))
            for z, (chances, chains) in ((z, zip(*pairs, strict=True)) for z, pairs in self.chains.items())
        }

    def posterior(self, person: int, z: int) -> Floats:
        """[rows, rows], upper triangle, given z. One sum for each row that can hold the first allele."""
        walk = self.tables.walk
        count = len(walk.memories)
        found = np.zeros((count, count))
        if self.log_sums[z] == -np.inf:
            return found
        copies = table_copies(walk.people)[walk.current, self.summed.index(person)]
        batch = _core.kernels.lanes * max(1, 2**20 // (_core.kernels.lanes * self.tables.factors.size))
        for chance, chain in self.chains[z]:
            for start in range(0, count, batch):
                firsts = np.arange(start, min(start + batch, count))
                same, later = walk.rows == firsts[:, None], walk.rows > firsts[:, None]
                log_sums, posteriors = sum_chains(chain * np.where(same, copies > 0, later | (copies == 0)), walk)
                second = np.add.reduceat(posteriors * (copies == 1 + same), walk.bounds[:-1], axis=1)
                found[firsts] += chance * np.exp(log_sums - self.log_sums[z])[:, None] * second
        return found

    def genotypes(self, person: int, z: int) -> tuple[Floats, Floats]:
        """The prior and the posterior of each genotype of the ladder, given z."""
        genetics, rows = self.tables.ladder.genetics, self.tables.rows
        first, second = np.triu_indices(len(rows))
        prior = genotype_prior(genetics, z if person == genetics.relative else 0)[first, second]
        # Genotypes that the model cannot tell apart share a posterior in proportion to their priors.
        cell = np.minimum(rows[first], rows[second]) * len(self.tables.walk.memories) + np.maximum(
            rows[first], rows[second]
        )
        share = np.divide(prior, np.bincount(cell, prior)[cell], out=np.zeros_like(prior), where=prior > 0)
        return prior, share * self.posterior(person, z).ravel()[cell]


def _by_line(likelihood: Likelihood) -> tuple[Sequence[str], list[tuple[Line, list[_Locus], Sharing]]]:
    """The contributors in the model's order, and each line's loci and posterior sharing."""
    model, vector = model_of(likelihood)
    tables = model.tables(vector)
    found = []
    for line in lines(likelihood.hypothesis):
        loci = [_Locus(tables[at], {shared[n] for shared, _ in line.sharing}) for n, at in enumerate(line.loci)]
        logs = np.array(
            [np.log(p) + sum(at.log_sums[z] for at, z in zip(loci, zs, strict=True)) for zs, p in line.sharing]
        )
        chances = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
        found.append((line, loci, dict(zip((zs for zs, _ in line.sharing), chances, strict=True))))
    return model.people, found


@lru_cache(maxsize=1)  # the error rate and the likely genotypes both start here
def probabilistic_genotypes(likelihood: Likelihood) -> tuple[ProbabilisticGenotype, ...]:
    """Each unprofiled contributor's prior and posterior over all genotypes, at this likelihood's parameters."""
    people, by_line = _by_line(likelihood)
    hypothesis = likelihood.hypothesis
    found = []
    for name in hypothesis.unprofiled:
        tables, linked = {}, []
        for line, loci, sharing in by_line:
            given = [{z: at.genotypes(people.index(name), z) for z in at.chains} for at in loci]
            prior, posterior = (
                sum(
                    p * reduce(np.multiply.outer, [of[z][side] for of, z in zip(given, zs, strict=True)])
                    for zs, p in weights
                )
                for side, weights in enumerate((line.sharing, sharing.items()))
            )
            for axis, at in enumerate(loci):
                ladder, others = at.tables.ladder, tuple({0, len(loci) - 1} - {axis})
                pairs = combinations_with_replacement(ladder.alleles, 2)
                marginals = np.sum(prior, others), np.sum(posterior, others)
                tables[ladder.locus] = LocusGenotypes(pairs, *marginals, at.tables.stand_in)
            if len(loci) == 2:
                names = loci[0].tables.ladder.locus, loci[1].tables.ladder.locus
                linked.append(LinkedGenotypes(names, np.asarray(prior), np.asarray(posterior)))
        found.append(ProbabilisticGenotype(name, {at: tables[at] for at in hypothesis.case.loci}, tuple(linked)))
    return tuple(found)


@dataclass(frozen=True, repr=False)
class Combination:
    """The most probable genotypes of all the unprofiled contributors together, at one locus."""

    genotypes: Mapping[str, tuple[Allele | None, ...]]
    """None is any of the alleles that the model pools."""
    probability: float

    def __repr__(self) -> str:
        people = "; ".join(f"{name} {pair_text(pair)}" for name, pair in self.genotypes.items())
        return f"{people} ({self.probability:.3g})"


def best_combination(likelihood: Likelihood) -> Mapping[str, Combination]:
    """The most probable joint genotype of the unprofiled contributors, at each locus.

    Contributors with equal parameters are interchangeable, and then it is one of the ties.
    """
    people, by_line = _by_line(likelihood)
    found = {}
    for _, loci, sharing in by_line:
        for axis, at in enumerate(loci):
            chances = {z: sum(p for zs, p in sharing.items() if zs[axis] == z) for z in at.chains}
            weighted = [
                (np.log(chances[z] * chance) - at.log_sums[z], chain)
                for z, chains in at.chains.items()
                if chances[z]
                for chance, chain in chains
            ]
            copies, probability = best_path(weighted, at.tables.walk)
            genotypes = {
                people[person]: _alleles(at.tables, own) for person, own in zip(at.summed, copies.T, strict=True)
            }
            found[at.tables.ladder.locus] = Combination(FrozenMap(genotypes), probability)
    return FrozenMap((locus, found[locus]) for locus in likelihood.hypothesis.case.loci)


def _alleles(tables: LocusTables, copies: Integers) -> tuple[Allele | None, ...]:
    members = [np.flatnonzero(tables.rows == row) for row in np.repeat(np.arange(len(copies)), copies)]
    named = sorted(tables.ladder.alleles[found[0]] for found in members if len(found) == 1)
    return (*named, None, None)[:2]


def likely_genotypes(likelihood: Likelihood, count: int = 3) -> FrozenMap[str, LikelyGenotypes]:
    """For each locus, as text: each contributor's `count` most likely genotypes, and the best combination."""
    people = probabilistic_genotypes(likelihood)
    return FrozenMap(
        (
            locus,
            LikelyGenotypes(
                FrozenMap(
                    (one.name, tuple((pair_text(pair), p) for pair, p in one.loci[locus].most_likely(count)))
                    for one in people
                ),
                FrozenMap((name, pair_text(pair)) for name, pair in best.genotypes.items()),
                best.probability,
            ),
        )
        for locus, best in best_combination(likelihood).items()
    )
