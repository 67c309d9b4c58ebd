"""How well likelihood ratios separate donors from non-donors, and whether they mean what they say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from likeltd._core.layout import Floats

_BAN = math.log(10)
_EXTREME = 300.0
"""An exclusion counts as this many bans against."""


@dataclass(frozen=True)
class Calibration:
    """Perfectly calibrated ratios have a slope of 1 and an intercept of 0 bans."""

    cllr: float
    """The log-likelihood-ratio cost, in bits: 0 is perfect, and 1 is no information."""
    least_cllr: float
    """The cost after the best monotone recalibration. The rest of `cllr` is due to miscalibration."""
    slope: float | None
    slope_error: float | None
    intercept: float | None
    intercept_error: float | None
    """From a logistic regression, which has no answer if donors and non-donors do not overlap."""


def _pooled(donors: Sequence[float], others: Sequence[float]) -> tuple[Floats, Floats]:
    return np.clip([*donors, *others], -_EXTREME, _EXTREME), np.repeat([1.0, 0.0], [len(donors), len(others)])


def _cllr(woes: Floats, is_donor: Floats) -> float:
    costs = np.logaddexp(0, np.where(is_donor, -woes, woes) * _BAN) / math.log(2)
    return float(costs[is_donor == 1].mean() + costs[is_donor == 0].mean()) / 2


def recalibrated(donors: Sequence[float], others: Sequence[float]) -> tuple[Floats, Floats]:
    """The distinct WoEs in order, and the WoE that the data support at each (pool adjacent violators)."""
    woes, is_donor = _pooled(donors, others)
    values, place, counts = np.unique(woes, return_inverse=True, return_counts=True)
    shares = scipy.optimize.isotonic_regression(np.bincount(place, is_donor) / counts, weights=counts).x.clip(0, 1)
    return values, (scipy.special.logit(shares) - math.log(len(donors) / len(others))) / _BAN


def calibration(donors: Sequence[float], others: Sequence[float]) -> Calibration:
    """How well these WoEs of true donors and of non-donors are separated and calibrated."""
    woes, is_donor = _pooled(donors, others)
    values, supported = recalibrated(donors, others)
    costs = _cllr(woes, is_donor), _cllr(supported[np.searchsorted(values, woes)], is_donor)
    if min(donors) >= max(others) or max(donors) <= min(others):
        return Calibration(*costs, None, None, None, None)
    design, prior = np.column_stack([woes, np.ones(len(woes))]) * _BAN, math.log(len(donors) / len(others))

    def cost(line: Floats) -> tuple[float, Floats]:
        odds = design @ line + prior
        return float((np.logaddexp(0, odds) - is_donor * odds).sum()), design.T @ (scipy.special.expit(odds) - is_donor)

    line = scipy.optimize.minimize(cost, np.array([1.0, 0.0]), jac=True).x
    chances = scipy.special.expit(design @ line + prior)
    errors = np.sqrt(np.diag(np.linalg.pinv(design.T * (chances * (1 - chances)) @ design)))
    return Calibration(*costs, float(line[0]), float(errors[0]), float(line[1]), float(errors[1]))
