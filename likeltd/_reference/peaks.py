"""The likelihood of the gamma model of peak heights: the twin of the kernel `PeakLikelihood`.

The model is that of Cowell et al. 2015 and Bleka et al. 2016. Everything is in natural logs.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, inf, lgamma, log, log1p
from typing import Any

from likeltd._reference.genotypes import dropin_frequency, joint_genotypes
from likeltd._reference.problem import STUTTER_STEPS, Designation, Genotype, Line, PeakLocus, PeakProblem


@dataclass(frozen=True)
class Values:
    proportions: Sequence[float]
    mean_heights: Sequence[float]
    cv: float
    slope: float
    stutter: dict[str, float]


def log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + log(sum(exp(value - top) for value in logs)) if top > -inf else top


def log_density(shape: float, scale: float, height: float) -> float:
    return (shape - 1) * log(height) - height / scale - shape * log(scale) - lgamma(shape)


@cache
def log_below(shape: float, x: float) -> float:
    """The chance that a gamma variable of scale 1 is under x: the sum of x^(a + n) e^-x / gamma(a + n + 1)."""
    terms = int(x + 10 * x**0.5 + 40)
    return log_sum([(shape + n) * log(x) - x - lgamma(shape + n + 1) for n in range(terms)])


def shapes(locus: PeakLocus, genotypes: Sequence[Genotype], at: Values) -> dict[Designation | None, float]:
    """The shape at every position that anything reaches, after stutter. The pool does not stutter."""
    found: defaultdict[Designation | None, float] = defaultdict(float)
    for index, allele in enumerate(locus.alleles):
        amount = sum(share * pair.count(index) for share, pair in zip(at.proportions, genotypes, strict=True))
        shape = amount * at.slope ** ((locus.lengths[index] - 125) / 100) / at.cv**2
        if allele is None:
            found[allele] += shape
            continue
        found[allele] += shape * (1 - sum(at.stutter.values()))
        for kind, ratio in at.stutter.items():
            found[allele[0] + STUTTER_STEPS[kind], allele[1]] += shape * ratio
    return found


def log_chance(problem: PeakProblem, locus: PeakLocus, genotypes: Sequence[Genotype], at: Values) -> float:
    """Of one locus's heights, given everyone's genotypes."""
    total = 0.0
    chance, decay = problem.dropin_probability, problem.dropin_decay
    by_position = shapes(locus, genotypes, at)
    for heights, mean in zip(locus.heights, at.mean_heights, strict=True):
        if heights is None:
            continue
        total += log1p(-chance)
        scale = mean * at.cv**2
        for position, shape in by_position.items():
            height = heights[locus.alleles.index(position)] if position in locus.alleles else 0
            if shape > 0:
                total += log_density(shape, scale, height) if height else log_below(shape, locus.threshold / scale)
            elif height and chance:
                frequency = dropin_frequency(locus.genetics, locus.alleles.index(position))
                total += log(chance / (1 - chance) * frequency * decay) - decay * (height - locus.threshold)
            elif height:
                return -inf
    return total


def line_log_likelihood(problem: PeakProblem, line: Line, at: Values) -> float:
    @cache
    def locus_sum(index: int, shared: int) -> float:
        locus = problem.loci[index]
        listed = joint_genotypes(locus.genetics, shared)
        return log_sum([log(prior) + log_chance(problem, locus, pairs, at) for pairs, prior in listed if prior])

    return log_sum([log(chance) + sum(map(locus_sum, line.loci, shared)) for shared, chance in line.sharing])


class ReferencePeakLikelihood:
    """Takes the parameters as one vector. Its gradient, which only the optimiser needs, is numerical."""

    log_penalty = 0.0

    def __init__(self, problem: PeakProblem) -> None:
        self.problem = problem
        self.log_likelihoods: list[float] = []

    def values(self, parameters: Sequence[float]) -> Values:
        *firsts, log_cv, log_slope, back, forward, double = map(float, parameters)
        ratios = {"back": back, "forward": forward, "double": double}
        return Values(
            proportions=firsts[: self.problem.contributors],
            mean_heights=[exp(value) for value in firsts[self.problem.contributors :]],
            cv=exp(log_cv),
            slope=exp(log_slope),
            stutter={kind: ratios[kind] for kind in self.problem.stutter},
        )

    def _by_line(self, parameters: Sequence[float]) -> list[float]:
        log_below.cache_clear()
        return [line_log_likelihood(self.problem, line, self.values(parameters)) for line in self.problem.lines]

    def evaluate(self, parameters: Any, gradient: Any = None) -> float:
        self.log_likelihoods = self._by_line(parameters)
        logs = range(self.problem.contributors, len(parameters) - 3)
        for index, value in enumerate(parameters if gradient is not None else ()):
            step = 1e-5 if index in logs else 1e-5 * value
            above, below = ([*parameters[:index], value + sign * step, *parameters[index + 1 :]] for sign in (1, -1))
            gradient[index] = (sum(self._by_line(above)) - sum(self._by_line(below))) / float(2 * step) if step else 0
        return sum(self.log_likelihoods)
