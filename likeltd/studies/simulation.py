"""Simulated people and stains."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from likeltd.profiles.alleles import Allele
from likeltd.profiles.evidence import Evidence, Replicate
from likeltd.profiles.kits import Kit
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile


def synthetic_population(kit: Kit, rng: np.random.Generator, size: int = 1000) -> Population:
    """Made-up counts, with 8 to 17 alleles at each of the kit's loci."""
    counts: dict[str, dict[Allele, float]] = {}
    for locus in kit.loci:
        alleles, smallest = int(rng.integers(8, 18)), int(rng.integers(6, 13))
        bell = np.exp(-0.5 * np.linspace(-2.4, 2.4, alleles) ** 2)
        drawn = 1 + rng.multinomial(size - alleles, rng.dirichlet(5 * bell))
        counts[locus] = {Allele(smallest + index): int(count) for index, count in enumerate(drawn)}
    return Population("Synthetic", counts, synthetic=True)


def simulate_person(name: str, population: Population, loci: Sequence[str], rng: np.random.Generator) -> Profile:
    genotypes = {}
    for locus in loci:
        frequencies = {a: p for a, p in population.frequencies(locus).items() if not a.boundary}
        alleles, weights = list(frequencies), np.array(list(frequencies.values()))
        genotypes[locus] = [alleles[index] for index in rng.choice(len(alleles), 2, p=weights / weights.sum())]
    return Profile(name, genotypes)


def simulate_stain(
    donors: Sequence[Profile],
    population: Population,
    kit: Kit,
    rng: np.random.Generator,
    *,
    contribution: Sequence[float],
    degradation: Sequence[float],
    dropout: Sequence[float],
    dropin_constant: float = 0.0,
    locus_adjustment: Mapping[str, float] | None = None,
    power: float = -4.35,
) -> Evidence:
    """One replicate for each value of `dropout`, drawn from the discrete model."""
    loci = list(donors[0].genotypes)
    mean = np.mean([sum(p * kit.loci[at].length(a) for a, p in population.frequencies(at).items()) for at in loci])
    present: list[dict[str, list[Allele]]] = [{locus: [] for locus in loci} for _ in dropout]
    for locus in loci:
        for allele, frequency in population.frequencies(locus).items():
            length = kit.loci[locus].length(allele) - mean
            dose = sum(
                donor.genotypes[locus].count(allele) * amount * (1 + rate) ** -length
                for donor, amount, rate in zip(donors, contribution, degradation, strict=True)
            )
            if dose > 0:
                adjustment = locus_adjustment[locus] if locus_adjustment else 1.0
                chances = expit(-power * np.log(adjustment * dose) - logit(np.array(dropout)))
            else:
                chances = dropin_constant * (1 - np.array(dropout)) * frequency * (not allele.boundary)
            for replicate in np.flatnonzero(rng.random(len(dropout)) < chances):
                present[replicate][locus].append(allele)
    return Evidence(Replicate(f"R{index + 1}", alleles) for index, alleles in enumerate(present))
