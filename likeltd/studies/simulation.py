"""Simulated people and stains."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np
import scipy

from likeltd._core.layout import Floats
from likeltd._reference.problem import STUTTER_STEPS, Penalties
from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.genetics.relatives import RECOMBINATION, Linkage, Relative, checked_linkage, result_lines
from likeltd.models.parameters import ByName, Parameters, PeakParameters, for_each
from likeltd.models.peaks.model import DROPIN_DECAY
from likeltd.profiles.alleles import Allele
from likeltd.profiles.evidence import Evidence, Replicate
from likeltd.profiles.kits import Kit
from likeltd.profiles.lengths import FragmentLengths, mean_length
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.profiles.samples import Sample


def synthetic_population(kit: Kit, rng: np.random.Generator, size: int = 1000) -> Population:
    """Made-up counts, with 8 to 17 alleles at each of the kit's loci."""
    counts: dict[str, dict[Allele, float]] = {}
    for locus in kit.loci:
        alleles, smallest = int(rng.integers(8, 18)), int(rng.integers(6, 13))
        bell = np.exp(-0.5 * np.linspace(-2.4, 2.4, alleles) ** 2)
        drawn = 1 + rng.multinomial(size - alleles, rng.dirichlet(5 * bell))
        counts[locus] = {Allele(smallest + index): int(count) for index, count in enumerate(drawn)}
    return Population("Synthetic", counts, synthetic=True)


def _draw(population: Population, locus: str, rng: np.random.Generator, count: int) -> list[Allele]:
    frequencies = {allele: p for allele, p in population.frequencies(locus).items() if not allele.boundary}
    alleles, totals = list(frequencies), np.cumsum(list(frequencies.values()))
    return [alleles[index] for index in np.searchsorted(totals, rng.random(count) * totals[-1])]


def simulate_person(name: str, population: Population, loci: Sequence[str], rng: np.random.Generator) -> Profile:
    """Someone drawn at random from the population."""
    return Profile(name, {locus: _draw(population, locus, rng, 2) for locus in loci})


def simulate_relative(
    name: str,
    of: Profile,
    relationship: str | tuple[float, float],
    population: Population,
    rng: np.random.Generator,
    linkage: Linkage = RECOMBINATION,
) -> Profile:
    """The numbers of alleles shared at linked loci are drawn together."""
    loci, genotypes = list(of.genotypes), {}
    for line in result_lines(loci, Relative(of.name, relationship), checked_linkage(linkage)):
        shared = line.sharing[rng.choice(len(line.sharing), p=[chance for _, chance in line.sharing])][0]
        for locus, count in zip((loci[index] for index in line.loci), shared, strict=True):
            inherited = [of.genotypes[locus][index] for index in rng.permutation(2)[:count]]
            genotypes[locus] = inherited + _draw(population, locus, rng, 2 - count)
    return Profile(name, {locus: genotypes[locus] for locus in loci})


def _values(given: ByName | Sequence[float], names: Sequence[str], what: str, usual: float | None = None) -> Floats:
    if isinstance(given, Sequence) and len(given) != len(names):
        raise InputError(f"Give one {what} for each of the {len(names)} donors, not {len(given)}.")
    values = given if isinstance(given, Sequence) else for_each(usual if given is None else given, names, what)
    if None in values:
        raise InputError(f"A simulation needs a {what} for each of: {listing(names)}.")
    return np.array(values, dtype=np.float64)


def _copies(donors: Sequence[Profile], locus: str, population: Population) -> tuple[list[Allele], Floats, Floats]:
    """Every allele that can appear, its frequency, and [alleles, donors] copies."""
    frequencies = {allele: p for allele, p in population.frequencies(locus).items() if not allele.boundary}
    alleles = sorted({*frequencies, *(allele for donor in donors for allele in donor.genotypes[locus])})
    copies = np.array([[donor.genotypes[locus].count(allele) for donor in donors] for allele in alleles], np.float64)
    return alleles, np.array([frequencies.get(allele, 0.0) for allele in alleles]), copies


def simulate_calls(
    donors: Sequence[Profile], population: Population, kit: Kit, parameters: Parameters, rng: np.random.Generator
) -> Evidence:
    """A stain from the discrete model, with one replicate for each value of `dropout`."""
    loci, names = list(donors[0].genotypes), [donor.name for donor in donors]
    amounts, rates = (
        _values(getattr(parameters, what), names, what, usual)
        for what, usual in (("contribution", 1), ("degradation", 0))
    )
    adjustments = _values(parameters.locus_adjustment, loci, "locus_adjustment", 1)
    if parameters.dropout is None:
        raise InputError("A simulation needs a dropout for each replicate.")
    dropout = np.atleast_1d(parameters.dropout)
    lengths = FragmentLengths("", kit, {})
    mean, power = mean_length(lengths, population, loci), parameters.power or Penalties.power_mean
    present: list[dict[str, list[Allele]]] = [{} for _ in dropout]
    for locus, adjustment in zip(loci, adjustments, strict=True):
        alleles, frequencies, copies = _copies(donors, locus, population)
        centred = np.array([lengths.length(locus, allele) for allele in alleles]) - mean
        doses = (copies * amounts * (1 + rates) ** -centred[:, None]).sum(axis=1)
        for run, chance in zip(present, dropout, strict=True):
            seen = scipy.special.expit(
                -power * np.log((adjustment * doses).clip(min=1e-300)) - scipy.special.logit(chance)
            )
            dropped_in = (parameters.dropin_constant or 0) * (1 - chance) * frequencies
            drawn = rng.random(len(alleles)) < np.where(copies.any(axis=1), seen, dropped_in)
            run[locus] = list(compress(alleles, drawn))
    return Evidence(Replicate(f"R{index + 1}", alleles) for index, alleles in enumerate(present))


def simulate_peaks(
    donors: Sequence[Profile],
    population: Population,
    kit: Kit,
    parameters: PeakParameters,
    threshold: float,
    rng: np.random.Generator,
) -> list[Sample]:
    """A stain from the peak-height model, with one replicate for each `mean_height`. No allele is pooled."""
    if parameters.mean_height is None or parameters.height_cv is None:
        raise InputError("A simulation needs a mean_height and a height_cv.")
    proportions = _values(parameters.proportions, [donor.name for donor in donors], "proportion", 1)
    ratios = {step: parameters.stutter(kind) or 0 for kind, step in STUTTER_STEPS.items()}
    ratios[0] = 1 - sum(ratios.values())
    chance, cv = parameters.dropin_probability or 0, parameters.height_cv
    runs: list[dict[str, dict[Allele, float]]] = [{} for _ in np.atleast_1d(parameters.mean_height)]
    for locus in donors[0].genotypes:
        alleles, frequencies, copies = _copies(donors, locus, population)
        shapes: defaultdict[Allele, float] = defaultdict(float)
        for allele, amount in zip(alleles, copies @ proportions / proportions.sum(), strict=True):
            degraded = (parameters.degradation_slope or 1) ** ((kit.loci[locus].length(allele) - 125) / 100)
            for step, ratio in ratios.items():
                if amount * ratio > 0 and allele.repeats + step > 0:
                    shapes[allele._replace(repeats=allele.repeats + step)] += amount * ratio * degraded / cv**2
        for run, mean in zip(runs, np.atleast_1d(parameters.mean_height), strict=True):
            heights = dict(zip(shapes, rng.gamma(list(shapes.values()), mean * cv**2).tolist(), strict=True))
            odds = chance / (1 - chance) * frequencies
            for allele in compress(alleles, rng.random(len(alleles)) < odds / (1 + odds)):
                heights.setdefault(allele, threshold + rng.exponential(1 / (parameters.dropin_decay or DROPIN_DECAY)))
            run[locus] = {allele: round(height, 2) for allele, height in sorted(heights.items()) if height >= threshold}
    return [Sample(f"R{index + 1}", peaks) for index, peaks in enumerate(runs)]
