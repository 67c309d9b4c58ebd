"""The box over which the peak-height likelihood is maximised, where to start, and how to leave a local maximum.

A *point* holds the square roots of the proportions (to any common scale) and of the stutter ratios, so that
0 is an ordinary smooth place, and logs of the rest. Heights are taken at the stain's mean fragment length,
where they do not depend on the slope. The optimiser sees a point divided by rough standard errors.
"""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from likeltd._core.layout import Floats
from likeltd._reference.problem import STUTTER_STEPS
from likeltd.models.ladders import reassignments
from likeltd.models.parameters import CV_RANGE, SLOPE_RANGE, STUTTER_LIMITS, ends_reached
from likeltd.models.peaks.model import PeakModel
from likeltd.models.protocols import Objective

_LEAST = 1e-12
"""A fitted proportion or stutter ratio stays above this, as exactly 0 would let drop-in in."""
_USUAL_STUTTER = np.array([0.07, 0.01, 0.005])


class PeakSurface:
    def __init__(self, model: PeakModel) -> None:
        self.model = model
        self._fixed = model.given_vector()
        self._free = np.isnan(self._fixed)
        self._count = count = len(model.people)
        self._rest = 1 - float(np.nansum(self._fixed[:count]))
        loci = model.problem.loci
        peaks = [
            (run, locus.lengths[n], h)
            for locus in loci
            for run, hs in enumerate(locus.heights)
            for n, h in enumerate(hs or ())
            if h
        ]
        centre = (np.mean([length for _, length, _ in peaks] or [125]) - 125) / 100
        self._centre = float(centre) if self._free[count] else 0.0
        least = min(locus.threshold for locus in loci)
        totals = np.bincount([run for run, _, _ in peaks], [height for *_, height in peaks], model.problem.replicates)
        tested = [max(sum(locus.heights[run] is not None for locus in loci), 1) for run in range(len(totals))]
        self._log_heights = np.log(np.maximum(totals / tested / 2, least / 2))
        # With one height for all the replicates, the first coordinate stands for it and the others are idle.
        self._shared = model.hypothesis.shared_height and bool(self._free[count])
        self._moving = self._free.copy()
        self._moving[count + 1 : -5] &= not self._shared

        error = max(len(peaks), 4) ** -0.5
        self._scale = self._moving * self.point(
            0.25 * error, 0.3 * error * len(totals) ** 0.5, 0.8 * error, 0.35 * error, 0.15 * error
        )
        roots = np.sqrt(list(STUTTER_LIMITS.values()))
        self._low = self.point(-3, math.log(least / 100), math.log(CV_RANGE[0]), math.log(SLOPE_RANGE[0]), -roots)
        self._high = self.point(3, math.log(1e6), math.log(CV_RANGE[1]), math.log(SLOPE_RANGE[1]), roots)
        self.lower, self.upper = self.coordinates(self._low), self.coordinates(self._high)
        self.ruggedness = count - 1
        self.useful_threads = model.compiled.useful_threads if model.backend == "fast" else 1

    def point(self, *values: Floats | float) -> Floats:
        """From root proportions, log heights, log cv, log slope and root stutter ratios."""
        point = np.empty(self.model.size)
        for part, value in zip(vars(self.model.parts(point)).values(), values, strict=True):
            part[:] = value
        return point

    def coordinates(self, point: Floats) -> Floats:
        x: Floats = np.divide(
            point.clip(self._low, self._high), self._scale, out=np.zeros_like(point), where=self._moving
        )
        return x

    def vector(self, x: Floats) -> Floats:
        """The model's parameter vector at x."""
        count = self._count
        point = (x * self._scale).clip(self._low, self._high)
        squares = point[:count] ** 2 + _LEAST * self._free[:count]
        point[:count] = squares * (self._rest / (squares.sum() or 1))
        point[-3:] = np.minimum(point[-3:] ** 2 + _LEAST, self._high[-3:] ** 2 - _LEAST)
        if self._shared:
            point[count:-5] = point[count]
        point[count:-5] -= self._centre * (point[-4] if self._free[-4] else self._fixed[-4])
        return np.where(self._free, point, self._fixed)

    def objective(self) -> Objective:
        likelihood, count = self.model.likelihood(), self._count

        def objective(x: Floats, gradient: Floats) -> float:
            vector, point = self.vector(x), x * self._scale
            value = likelihood.evaluate(vector, gradient)
            if value == -math.inf:
                return math.inf
            roots, by_share = point[:count], gradient[:count] * self._free[:count]
            total = float(roots @ roots) + _LEAST * count
            gradient[:count] = 2 * roots / total * (self._rest * by_share - by_share @ vector[:count])
            by_height = gradient[count:-5].sum()
            gradient[-4] -= self._centre * by_height
            if self._shared:
                gradient[count] = by_height
            gradient[-3:] *= 2 * point[-3:]
            gradient *= -self._scale
            return -value

        return objective

    def _start(self, shares: Floats, heights: Floats, cv: float, slope: float, stutter: Floats) -> Floats:
        shares = shares / shares.sum()
        heights = np.full_like(heights, heights.mean()) if self._shared else heights
        return self.coordinates(self.point(np.sqrt(shares), heights, math.log(cv), math.log(slope), np.sqrt(stutter)))

    def _values(self, x: Floats) -> tuple[Floats, Floats, float, float, Floats]:
        """The arguments of `_start` at x."""
        parts = self.model.parts(self.vector(x))
        heights = parts.log_heights + self._centre * parts.log_slope
        return parts.proportions, heights, math.exp(parts.log_cv[0]), math.exp(parts.log_slope[0]), parts.stutter

    def designed_starts(self) -> Iterator[Floats]:
        order = np.arange(self._count, dtype=np.float64)
        for shares in (np.power(0.45, order), np.power(0.45, order[::-1]), np.power(0.93, order))[
            : 3 if self._count > 1 else 1
        ]:
            yield self._start(shares, self._log_heights, 0.3, 0.8, _USUAL_STUTTER)

    def random_start(self, rng: np.random.Generator) -> Floats:
        heights = self._log_heights + rng.normal(0, 0.1, len(self._log_heights))
        stutter = _USUAL_STUTTER * 3 ** rng.uniform(-1, 1, 3)
        shares = rng.dirichlet(np.ones(self._count)) + 0.003
        return self._start(shares, heights, 0.3 * 2 ** rng.uniform(-1, 1), rng.uniform(0.5, 1), stutter)

    def escapes(self, x: Floats) -> Iterator[Floats]:
        shares, heights, cv, slope, stutter = self._values(x)
        hypothesis, count = self.model.hypothesis, self._count
        ordinary = range(len(hypothesis.contributors) + bool(hypothesis.relative), count)
        ranked = sorted(ordinary, key=lambda person: shares[person])
        distinct = [
            person
            for person in range(count)
            if not any(abs(shares[person] - shares[n]) < 0.003 for n in ordinary if n < person and person in ordinary)
        ]
        moves: list[dict[int, float]] = []
        for person in distinct if count > 1 else ():
            moves += [{person: share} for share in (0.003, 0.08, 0.6) if not share / 2 < shares[person] < share * 2]
        for one, other in combinations(distinct, 2):
            if one not in ordinary and abs(shares[one] - shares[other]) > 0.003:
                moves.append({one: shares[other], other: shares[one]})
        for one, other in pairwise(ranked):  # make neighbours equal, or part them if they are
            both, equal = shares[one] + shares[other], shares[other] < 1.2 * shares[one]
            moves.append({one: both * (0.3 if equal else 0.49), other: both * (0.7 if equal else 0.51)})
        for move in moves:
            changed = np.array([move.get(person, max(share, 0.003)) for person, share in enumerate(shares)])
            yield self._start(changed, heights, cv * 1.3, slope, stutter)
        yield self._start(shares + 0.003, heights, cv * 0.6, slope, stutter)
        for index in np.flatnonzero(self._free[-3:]):
            for ratio in (_USUAL_STUTTER[index] / 10, _USUAL_STUTTER[index] * 2):
                yield self._start(shares + 0.003, heights, cv, slope, np.where(np.arange(3) == index, ratio, stutter))

    def adopt(self, other: Self, x: Floats) -> Iterator[Floats]:
        shares, heights, cv, slope, stutter = other._values(x)
        heights = heights + (self._centre - other._centre) * math.log(slope)
        values = dict(zip(other.model.people, shares.tolist(), strict=True))
        for taken in reassignments(self.model.hypothesis, other.model.hypothesis, values, 1e-6):
            shares = np.array([taken[name] for name in self.model.people]) + _LEAST
            yield self._start(shares, heights, cv, slope, np.where(stutter > 0, stutter, _USUAL_STUTTER))

    def at_limit(self, x: Floats) -> tuple[str, ...]:
        parts, free = self.model.parts(self.vector(x)), self.model.parts(self._free.astype(float))
        shares = zip(self.model.people, parts.proportions, free.proportions, strict=True)
        found = [f"{name}: no DNA" for name, share, fitted in shares if fitted and share < 1e-5]
        if free.log_cv[0]:
            found += ends_reached("height CV", math.exp(parts.log_cv[0]), CV_RANGE, 1e-8)
        if free.log_slope[0]:
            found += ends_reached("degradation slope", math.exp(parts.log_slope[0]), SLOPE_RANGE, 1e-8)
        for kind, ratio, fitted in zip(STUTTER_STEPS, parts.stutter, free.stutter, strict=True):
            found += ends_reached(f"{kind} stutter", ratio, (0, STUTTER_LIMITS[kind]), 1e-6) if fitted else []
        return tuple(found)
