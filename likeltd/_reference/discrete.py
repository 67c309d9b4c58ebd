"""The penalised likelihood of the discrete model: the twin of the kernel `DropoutLikelihood`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from math import exp, inf, lgamma, log, pi
from typing import Any

from likeltd._reference.dropout import Values, allele_factor, allele_slopes
from likeltd._reference.genotype_sum import genotype_sum, line_terms
from likeltd._reference.problem import DiscreteProblem, Line, Penalties


def log_penalty(penalties: Penalties, at: Values) -> float:
    shape = penalties.locus_shape
    gamma = [shape * log(shape) - lgamma(shape) + (shape - 1) * log(a) - shape * a for a in at.adjustment]
    z = (at.power - penalties.power_mean) / penalties.power_sd
    normal = -z * z / 2 - log(penalties.power_sd * (2 * pi) ** 0.5)
    exponential = -penalties.degradation_rate * sum(at.degradation) - penalties.dropin_rate * at.dropin
    return sum(gamma) + normal + exponential


def penalty_slopes(penalties: Penalties, at: Values) -> defaultdict[tuple[str, int], float]:
    slopes: defaultdict[tuple[str, int], float] = defaultdict(float)
    for locus, adjustment in enumerate(at.adjustment):
        slopes["adjustment", locus] = (penalties.locus_shape - 1) / adjustment - penalties.locus_shape
    for person in range(len(at.degradation)):
        slopes["degradation", person] = -penalties.degradation_rate
    slopes["power", 0] = -(at.power - penalties.power_mean) / penalties.power_sd**2
    slopes["log dropin", 0] = -penalties.dropin_rate * at.dropin
    return slopes


def line_likelihood(
    problem: DiscreteProblem, line: Line, at: Values, slopes: defaultdict[tuple[str, int], float] | None
) -> float:
    """One line's likelihood. If `slopes` is given, the derivatives of its log are added to it."""
    sums, parts = {}, {}
    for key in sorted({key for shared, _ in line.sharing for key in zip(line.loci, shared, strict=True)}):
        locus, z = key
        factor = partial(allele_factor, problem, locus, at=at)
        sums[key], parts[key] = genotype_sum(problem.loci[locus].genetics, z, factor)
    terms = line_terms(line, sums)
    likelihood = sum(terms.values())
    if slopes is None or likelihood == 0:
        return likelihood
    # The derivative of a log likelihood is the posterior mean of the derivatives of its log factors.
    for shared, term in terms.items():
        for locus, z in zip(line.loci, shared, strict=True):
            for (allele, copies), part in parts[locus, z].items():
                for name, slope in allele_slopes(problem, locus, allele, copies, at).items():
                    slopes[name] += term / likelihood * part / sums[locus, z] * slope
    return likelihood


class ReferenceLikelihood:
    """Takes the parameters as one vector, in the order of `names`."""

    def __init__(self, problem: DiscreteProblem) -> None:
        self.problem = problem
        counts = {
            "log contribution": problem.contributors,
            "degradation": problem.contributors,
            "log odds": problem.replicates,
            "adjustment": len(problem.loci),
            "power": 1,
            "log dropin": 1,
        }
        self.names = [(kind, i) for kind, count in counts.items() for i in range(count)]
        self.log_likelihoods: list[float] = []
        self.log_penalty = 0.0

    def values(self, parameters: Sequence[float]) -> Values:
        given = defaultdict(list)
        for (kind, _), value in zip(self.names, parameters, strict=True):
            given[kind].append(float(value))
        return Values(
            contribution=[exp(value) for value in given["log contribution"]],
            degradation=given["degradation"],
            dropout_log_odds=given["log odds"],
            adjustment=given["adjustment"],
            power=given["power"][0],
            dropin=exp(given["log dropin"][0]),
        )

    def evaluate(self, parameters: Any, gradient: Any = None) -> float:
        """The natural log of the penalised likelihood. Its gradient goes into `gradient`, if given."""
        at = self.values(parameters)
        slopes = None if gradient is None else penalty_slopes(self.problem.penalties, at)
        likelihoods = [line_likelihood(self.problem, line, at, slopes) for line in self.problem.lines]
        self.log_likelihoods = [log(value) if value > 0 else -inf for value in likelihoods]
        self.log_penalty = log_penalty(self.problem.penalties, at)
        if slopes is not None:
            gradient[:] = [slopes[name] for name in self.names]
        return sum(self.log_likelihoods) + self.log_penalty
