"""What one allele contributes to the likelihood under the discrete model of Balding 2013.

contribution  rho_i    a contributor's amount of DNA, relative to the reference contributor
degradation   gamma_i  how fast their dose falls with fragment length
dropout       d_r      D(1) in replicate r, held as its log odds
adjustment    alpha_s  the locus's effect on dose
power         beta
dropin        c
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log

from likeltd._reference.genotypes import dropin_frequency
from likeltd._reference.problem import DiscreteProblem


@dataclass(frozen=True)
class Values:
    contribution: Sequence[float]
    degradation: Sequence[float]
    dropout_log_odds: Sequence[float]
    adjustment: Sequence[float]
    power: float
    dropin: float


def logistic(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds)) if log_odds >= 0 else exp(log_odds) / (1 + exp(log_odds))


def doses(length: float, copies: Sequence[int], at: Values) -> list[float]:
    """Each contributor's dose of an allele: k' = k (1 + gamma)^-l ("Degradation Model")."""
    return [
        # "No DNA" is the limit from above, so a carrier's dose is never quite 0.
        n * max(contribution * (1 + degradation) ** -length, 1e-300)
        for n, contribution, degradation in zip(copies, at.contribution, at.degradation, strict=True)
    ]


def dropout_log_odds(dose: float, locus: int, replicate: int, at: Values) -> float:
    """Eq. 5: D / (1 - D) = (alpha k)^beta, times the replicate's own odds."""
    return at.power * log(at.adjustment[locus] * dose) + at.dropout_log_odds[replicate]


def dropin_chance(problem: DiscreteProblem, locus: int, allele: int, replicate: int, at: Values) -> float:
    """c times the replicate's non-dropout rate, times the allele's frequency ("Dropin")."""
    kept = logistic(-at.dropout_log_odds[replicate]) if problem.scaled_dropin else 1.0
    return min(at.dropin * kept * dropin_frequency(problem.loci[locus].genetics, allele), 1.0)


def allele_factor(problem: DiscreteProblem, locus: int, allele: int, copies: Sequence[int], at: Values) -> float:
    """The probability of this allele's calls, when the contributors carry these numbers of copies."""
    dose = sum(doses(problem.loci[locus].lengths[allele], copies, at))
    factor = 1.0
    for replicate, call in enumerate(problem.loci[locus].calls[allele]):
        if call == "uncertain":
            continue
        if any(copies):
            log_odds = dropout_log_odds(dose, locus, replicate, at)
            factor *= logistic(-log_odds) if call == "present" else logistic(log_odds)
        else:
            chance = dropin_chance(problem, locus, allele, replicate, at)
            factor *= chance if call == "present" else 1 - chance
    return factor


def allele_slopes(
    problem: DiscreteProblem, locus: int, allele: int, copies: Sequence[int], at: Values
) -> dict[tuple[str, int], float]:
    """The derivatives of log(allele_factor). Only the optimiser needs them."""
    length = problem.loci[locus].lengths[allele]
    each = doses(length, copies, at)
    dose = sum(each)
    slopes: defaultdict[tuple[str, int], float] = defaultdict(float)
    for replicate, call in enumerate(problem.loci[locus].calls[allele]):
        if call == "uncertain":
            continue
        if any(copies):
            log_odds = dropout_log_odds(dose, locus, replicate, at)
            slope = -logistic(log_odds) if call == "present" else logistic(-log_odds)
            slopes["log odds", replicate] += slope
            slopes["adjustment", locus] += slope * at.power / at.adjustment[locus]
            slopes["power", 0] += slope * log(at.adjustment[locus] * dose)
            for person, own in enumerate(each):
                by_dose = slope * at.power * own / dose
                slopes["log contribution", person] += by_dose
                slopes["degradation", person] -= by_dose * length / (1 + at.degradation[person])
        else:
            chance = dropin_chance(problem, locus, allele, replicate, at)
            slope = 1.0 if call == "present" else -chance / (1 - chance)
            slopes["log dropin", 0] += slope
            if problem.scaled_dropin:
                slopes["log odds", replicate] -= slope * logistic(at.dropout_log_odds[replicate])
    return slopes
