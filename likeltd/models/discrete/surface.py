"""Where to start looking for the discrete likelihood's maximum, and how to leave a local one.

Levels are on the scale of `coordinates`: 0 is a dropout of 50%, 0.5 of 10%, and -0.5 of 90%.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from likeltd._core.layout import Floats
from likeltd.models.discrete.coordinates import LEVEL_LIMIT, DiscreteCoordinates

NO_DNA = -6.0
FAINT = -0.7
MODERATE = 0.3
NO_DROPOUT = 2.5
MILD = 0.002
"""A usual amount of degradation."""
SEVERE = 0.02
"""So much that a faint contributor shows only in the shortest fragments."""


class DiscreteSurface(DiscreteCoordinates):
    @cached_property
    def _unprofiled(self) -> list[int]:
        return [self.model.people.index(name) for name in self.model.hypothesis.unprofiled]

    @cached_property
    def _own_levels(self) -> Floats:
        """For profiled people, the level that gives the share of their alleles that is absent."""
        levels = np.zeros(len(self.model.people))
        for person in range(len(levels)):
            calls = [
                call
                for locus in self.model.problem.loci
                for allele in locus.genetics.genotypes[person] or ()
                for call in locus.calls[allele]
            ]
            levels[person] = np.log((calls.count("present") + 0.5) / (calls.count("absent") + 0.5)) / 4.35
        return levels

    @cached_property
    def _shortest(self) -> float:
        return min(float(np.mean(locus.lengths)) for locus in self.model.problem.loci)

    def designed_starts(self) -> Iterator[Floats]:
        count = len(self._unprofiled)
        patterns = [
            np.linspace(1.0, FAINT, count),
            np.linspace(FAINT, 1.0, count),
            np.full(count, MODERATE),
            np.linspace(FAINT, -1.0, count),
        ]
        for pattern in patterns[: 4 if count else 1]:
            levels = self._own_levels.copy()
            levels[self._unprofiled] = pattern - 0.01 * np.arange(count)  # exact ties would never part
            yield self.coordinates(self.point(levels, MILD, 0, 1, self.model.hypothesis.penalties.power_mean, 0.4))

    def random_start(self, rng: np.random.Generator) -> Floats:
        count, penalties = len(self.model.people), self.model.hypothesis.penalties
        levels = rng.uniform(-1.2, 1.3, count)
        kind = rng.random(count)
        degradation = rng.exponential(0.003, count)
        levels[kind < 0.08] = NO_DNA
        levels[kind > 0.9] = NO_DROPOUT
        severe = (kind > 0.08) & (kind < 0.18)
        degradation[severe] = rng.uniform(0.5, 2.5, count)[severe] * SEVERE
        levels[severe] += degradation[severe] * self._shortest
        shifts = rng.normal(0, 1, self.model.problem.replicates)
        adjustment = rng.normal(1, 0.5 * penalties.locus_shape**-0.5, len(self.model.loci))
        power = rng.normal(penalties.power_mean, min(penalties.power_sd, 1))
        return self.coordinates(self.point(levels, degradation, shifts, adjustment, power, rng.uniform(0.1, 1)))

    def _softened(self, x: Floats) -> Floats:
        """The point at x, drawn back from the plateaus on which it would have no gradient."""
        point = self.point_at(x)
        parts = self.model.parts(point)
        np.clip(parts.replicate, -4, 4, out=parts.replicate)
        np.clip(parts.level, None, NO_DROPOUT, out=parts.level)
        parts.dropin[:] = np.clip(abs(parts.dropin), 0.2, 1.0)
        return point

    def escapes(self, x: Floats) -> Iterator[Floats]:
        for _, start in self.named_escapes(x):
            yield start

    def named_escapes(self, x: Floats) -> Iterator[tuple[str, Floats]]:
        base = self._softened(x)
        parts = self.model.parts(base)
        levels, degradation = parts.level.tolist(), parts.degradation.tolist()
        count = len(levels)

        def changed(people: dict[int, tuple[float, float]]) -> Floats:
            point = base.copy()
            for person, values in people.items():
                point[[person, count + person]] = values
            return self.coordinates(point)

        yield "soften", changed({})
        seen: list[tuple[float, float]] = []
        for person, (level, rate) in enumerate(zip(levels, degradation, strict=True)):
            unprofiled = person in self._unprofiled
            if unprofiled and person > 0:  # one of several who are alike is enough
                if any(abs(max(level, -3) - max(t, -3)) < 0.02 and abs(rate - g) < 1e-4 for t, g in seen):
                    continue
                seen.append((level, rate))
            if level > -2.5 or rate > 0.005:
                yield "kill", changed({person: (NO_DNA, 0)})
            if abs(level - FAINT) > 0.25:
                yield "faint", changed({person: (FAINT, MILD)})
            if abs(level - MODERATE) > 0.25:
                yield "moderate", changed({person: (MODERATE, MILD)})
            if unprofiled and level < 1.5:
                yield "saturate", changed({person: (NO_DROPOUT, 0)})
            if level < 0.3:
                yield "severe", changed({person: (SEVERE * self._shortest, SEVERE)})
                yield "severe2", changed({person: (0.3 + 3 * SEVERE * self._shortest, 3 * SEVERE)})
            yield "degr", changed({person: (level, 0) if rate > 0.003 else (level, 0.01)})
        special = self.model.hypothesis.dropin or self.model.hypothesis.relative
        for one, other in combinations(range(count), 2):
            if abs(levels[one] - levels[other]) < 0.02 and abs(degradation[one] - degradation[other]) < 1e-4:
                continue
            alike = one in self._unprofiled and other in self._unprofiled
            a, b = (levels[one], degradation[one]), (levels[other], degradation[other])
            if not alike or (special and self._unprofiled[0] in (one, other)):
                yield "swap", changed({one: b, other: a})
            if alike:
                yield "swapg", changed({one: (a[0], b[1]), other: (b[0], a[1])})
                mid = (max(a[0], -1.5) + max(b[0], -1.5)) / 2
                g = (a[1] + b[1]) / 2
                yield "merge", changed({one: (mid + 0.01, g), other: (mid, g)})

    def adopt(self, other: Self, x: Floats) -> Iterator[Floats]:
        theirs = other.model.parts(other.point_at(x))
        values = dict(zip(other.model.people, zip(theirs.level, theirs.degradation, strict=True), strict=True))
        saturated = (theirs.replicate.max() + 25) / -theirs.power[0]
        values |= dict.fromkeys(other.model.no_dropout, (saturated, 0.0))
        shared = set(self.model.hypothesis.contributors) & set(other.model.hypothesis.contributors)
        # The people whom the hypotheses do not share take each other's places, in every rotation.
        places = [name for name in self.model.everyone if name not in shared]
        pool = [values[name] for name in other.model.everyone if name not in shared]
        pool += [(-LEVEL_LIMIT, 0.0)] * (len(places) - len(pool))
        for turn in range(len(pool)):
            taken = values | dict(zip(places, pool[turn:] + pool[:turn], strict=False))
            levels, degradation = np.reshape([taken[name] for name in self.model.people], (-1, 2)).T
            dropin = theirs.dropin if other.model.hypothesis.dropin else 0.01
            yield self.coordinates(
                self.point(levels, degradation, theirs.replicate, theirs.adjustment, theirs.power, dropin)
            )
