"""The box over which the discrete likelihood is maximised.

A *point* gives each contributor a level t and each replicate a shift s, so that a contributor's own log odds
of dropout are power * t + s (see dropout_coordinates.pxi). The optimiser sees a point divided by rough
standard errors.
"""

import math

import numpy as np
import scipy

from likeltd import _core
from likeltd._core.layout import Floats
from likeltd.models.discrete.model import DiscreteModel
from likeltd.models.parameters import ADJUSTMENT_RANGE, DEGRADATION_RANGE, DROPIN_RANGE, POWER_RANGE, ends_reached
from likeltd.models.protocols import Objective

LEVEL_LIMIT = 25.0
SHIFT_LIMIT = 150.0
NEGLIGIBLE = 1e-4
"""A probability this close to 0 or 1 is reported as being at its limit."""


class DiscreteCoordinates:
    def __init__(self, model: DiscreteModel) -> None:
        self.model = model
        fixed = model.given_vector()
        given = model.parts(fixed)
        given.dropin[:] = np.exp(given.dropin / 2)
        # Fixed contributions and dropouts are stated against the reference, so its level must then be 0.
        self._pinned = bool(model.people) and not np.isnan([*given.level[1:], *given.replicate]).all()
        given.level[:1] = 0 if self._pinned else np.nan
        if not model.people:
            given.replicate[:] = 0
        self.free = np.isnan(fixed)
        self._origin = np.where(self.free, 0, fixed)
        self._scale = np.where(self.free, self._standard_errors(), 0)
        root = math.sqrt(DROPIN_RANGE[1])
        ranges = (
            (-LEVEL_LIMIT, LEVEL_LIMIT),
            DEGRADATION_RANGE,
            (-SHIFT_LIMIT, SHIFT_LIMIT),
            ADJUSTMENT_RANGE,
            POWER_RANGE,
            (-root, root),
        )
        self._low, self._high = (self.point(*ends) for ends in zip(*ranges, strict=True))
        self.lower, self.upper = self._scaled(self._low), self._scaled(self._high)
        self.ruggedness = len(model.people)
        self.useful_threads = model.compiled.useful_threads if model.backend == "fast" else 1

    def _standard_errors(self) -> Floats:
        problem, penalties = self.model.problem, self.model.hypothesis.penalties
        loci, replicates, people = len(problem.loci), problem.replicates, max(problem.contributors, 1)
        spread = max(float(np.std([np.mean(locus.lengths) for locus in problem.loci])), 20.0)
        level = (2.0 * loci * replicates / people**0.5) ** -0.5
        return self.point(
            level=level,
            degradation=level / spread,
            replicate=(0.3 * loci) ** -0.5,
            adjustment=(penalties.locus_shape + 6 * replicates) ** -0.5,
            power=min(penalties.power_sd, 1.0),
            dropin=(1.0 * loci * replicates + 2 * penalties.dropin_rate) ** -0.5,
        )

    def point(
        self,
        level: Floats | float,
        degradation: Floats | float,
        replicate: Floats | float,
        adjustment: Floats | float,
        power: Floats | float,
        dropin: Floats | float,
    ) -> Floats:
        """`dropin` is the square root of the drop-in constant."""
        point = np.empty(self.model.size)
        values = (level, degradation, replicate, adjustment, power, dropin)
        for part, value in zip(vars(self.model.parts(point)).values(), values, strict=True):
            part[:] = value
        return point

    def _scaled(self, point: Floats) -> Floats:
        scaled: Floats = np.divide(point, self._scale, out=np.zeros_like(point), where=self.free)
        return scaled

    def coordinates(self, point: Floats) -> Floats:
        """The nearest x in the box. Fixed parameters keep their values."""
        if self._pinned:
            point = point.copy()
            parts = self.model.parts(point)
            parts.replicate[:] += parts.power * parts.level[0]
            parts.level[:] -= parts.level[0]
        return self._scaled(np.clip(point, self._low, self._high))

    def point_at(self, x: Floats) -> Floats:
        """The point at x, shifted so that the middle replicate has a shift of 0."""
        point = np.clip(self._origin + self._scale * x, self._low, self._high)
        parts = self.model.parts(point)
        middle = np.sort(parts.replicate)[len(parts.replicate) // 2]
        parts.replicate[:] -= middle
        parts.level[:] += middle / parts.power
        return point

    def _transform(self) -> "_core.kernels.DropoutCoordinates":
        problem = self.model.problem
        sizes = problem.contributors, problem.replicates
        return _core.kernels.DropoutCoordinates(
            self._origin, self._scale, *sizes, problem.scaled_dropin, self.model.largest_frequency
        )

    def objective(self) -> Objective:
        likelihood, transform = self.model.likelihood(), self._transform()
        parameters = np.empty(self.model.size)

        def objective(x: Floats, gradient: Floats) -> float:
            transform.to_parameters(x, parameters)
            value = likelihood.evaluate(parameters, gradient)
            transform.pull_back(gradient)
            return -value

        return objective

    def vector(self, x: Floats) -> Floats:
        """The model's parameter vector at x."""
        vector = np.empty(self.model.size)
        self._transform().to_parameters(x, vector)
        parts = self.model.parts(vector)
        for part, span in ((parts.degradation, DEGRADATION_RANGE), (parts.adjustment, ADJUSTMENT_RANGE)):
            np.clip(part, *span, out=part)  # rescaling can overshoot a bound in the last digit
        np.clip(parts.power, *POWER_RANGE, out=parts.power)
        return vector

    def at_limit(self, x: Floats) -> tuple[str, ...]:
        """The fitted parameters that sit at an end of their range, in words."""
        model = self.model
        vector = self.vector(x)
        parts = model.parts(vector)
        free = model.parts(self.free.astype(float))
        shortest = min(min(locus.lengths) for locus in model.problem.loci)
        found = []
        for index, name in enumerate(model.people):
            if not (free.level[index] or free.replicate.any()):
                continue
            own = parts.power[0] * max(parts.level[index], -700) + parts.replicate
            boost = -parts.power[0] * shortest * math.log1p(parts.degradation[index])
            if scipy.special.expit(own.min() + boost) > 1 - NEGLIGIBLE:
                found.append(f"{name}: no DNA")
            elif scipy.special.expit(own.max()) < NEGLIGIBLE:
                found.append(f"{name}: no dropout")
            elif free.degradation[index]:
                found += ends_reached(f"degradation of {name}", parts.degradation[index], DEGRADATION_RANGE, 1e-8)
        for locus, value, fitted in zip(model.loci, parts.adjustment, free.adjustment, strict=True):
            found += ends_reached(f"locus adjustment of {locus}", value, ADJUSTMENT_RANGE, 1e-8) if fitted else []
        if free.power[0]:
            found += ends_reached("power", parts.power[0], POWER_RANGE, 1e-8)
        if free.dropin[0]:
            kept = scipy.special.expit(-parts.replicate).max() if model.problem.scaled_dropin else 1.0
            constant = math.exp(parts.dropin[0])
            found += ends_reached("drop-in constant", constant, DROPIN_RANGE, NEGLIGIBLE)
            if constant * kept * model.largest_frequency > 1 - NEGLIGIBLE:
                found.append("drop-in probability of the commonest allele: 1")
        return tuple(found)
