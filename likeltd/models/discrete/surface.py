"""Where to start looking for the discrete likelihood's maximum, and how to leave a local one.

Levels are on the scale of `coordinates`: 0 is a dropout of 50%, 0.5 of 10%, and -0.5 of 90%.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from likeltd._core.layout import Floats
from likeltd.models.discrete.coordinates import LEVEL_LIMIT, DiscreteCoordinates
from likeltd.models.ladders import reassignments

NO_DNA = -6.0
FAINT = -0.7
MODERATE = 0.3
STRONG = 1.4
NO_DROPOUT = 2.5
TIE_BREAK = 0.01
"""Two unknowns who started at exactly the same level would never part."""

MILD = 0.002
"""A usual amount of degradation."""
HEAVY = 0.012
"""So much that a strong contributor loses the longest fragments."""
SEVERE = 0.02
"""So much that a faint contributor shows only in the shortest fragments."""


class Dose(NamedTuple):
    level: float
    degradation: float

    def like(self, other: "Dose") -> bool:
        gap = max(self.level, NO_DNA / 2) - max(other.level, NO_DNA / 2)
        return abs(gap) < 0.02 and abs(self.degradation - other.degradation) < 1e-4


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
        patterns = [np.linspace(1.0, FAINT, count), np.linspace(FAINT, 1.0, count), np.full(count, MODERATE)]
        for pattern in patterns if count else patterns[:1]:
            levels = self._own_levels.copy()
            levels[self._unprofiled] = pattern - TIE_BREAK * np.arange(count)
            yield self.coordinates(self.point(levels, MILD, 0, 1, self.model.hypothesis.penalties.power_mean, 0.4))

    def random_start(self, rng: np.random.Generator) -> Floats:
        count, penalties = len(self.model.people), self.model.hypothesis.penalties
        levels = rng.uniform(-0.9, 1.3, count)
        kind = rng.random(count)
        degradation = rng.exponential(0.003, count)
        levels[kind < 0.08] = NO_DNA
        levels[kind > 0.9] = NO_DROPOUT
        severe = (kind > 0.08) & (kind < 0.18)
        degradation[severe] = rng.uniform(0.5, 2.5, count)[severe] * SEVERE
        levels[severe] += degradation[severe] * self._shortest
        heavy = (kind > 0.75) & (kind < 0.9)
        degradation[heavy] = rng.uniform(0.5, 2, count)[heavy] * HEAVY
        levels[heavy] = STRONG * degradation[heavy] / HEAVY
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
        base = self._softened(x)
        parts = self.model.parts(base)
        people = [Dose(*values) for values in zip(parts.level.tolist(), parts.degradation.tolist(), strict=True)]
        # Unknowns are interchangeable, but for the first, who may be a relative or set the rate of drop-in.
        hypothesis = self.model.hypothesis
        ordinary = self._unprofiled[bool(hypothesis.dropin or hypothesis.relative) :]
        distinct = [
            person
            for person, dose in enumerate(people)
            if person not in ordinary or not any(dose.like(people[other]) for other in ordinary if other < person)
        ]
        moves: list[dict[int, Dose]] = [{}]
        for person in distinct:
            moves += [{person: dose} for dose in self._other_doses(people[person], person in self._unprofiled)]
        for one, other in combinations(distinct, 2):
            a, b = people[one], people[other]
            if not a.like(b) and not (one in ordinary and other in ordinary):
                moves.append({one: b, other: a})
            if not a.like(b) and one in self._unprofiled and other in self._unprofiled:
                level = (max(a.level, 2 * FAINT) + max(b.level, 2 * FAINT)) / 2
                shared = Dose(level, (a.degradation + b.degradation) / 2)
                moves.append({one: shared, other: shared._replace(level=level - TIE_BREAK)})
        moves += self._faint_as_one(people)
        for move in moves:
            point = base.copy()
            for person, dose in move.items():
                point[[person, len(people) + person]] = dose
            yield self.coordinates(point)

    def _faint_as_one(self, people: list[Dose]) -> Iterator[dict[int, Dose]]:
        """What several faint unknowns explain between them may be one degraded person, and drop-in."""
        faint = [person for person in self._unprofiled if NO_DNA / 2 < people[person].level < 0]
        if len(faint) > 1:
            yield dict.fromkeys(faint, Dose(NO_DNA, 0)) | {faint[0]: Dose(FAINT, SEVERE)}

    def _other_doses(self, dose: Dose, unprofiled: bool) -> Iterator[Dose]:
        """Remove, revive, saturate or degrade one contributor."""
        if not dose.like(Dose(NO_DNA, 0)):
            yield Dose(NO_DNA, 0)
            yield Dose(dose.level, 0 if dose.degradation > MILD else HEAVY)
        yield from (Dose(level, MILD) for level in (FAINT, MODERATE) if abs(dose.level - level) > 0.25)
        if dose.level < 0:
            yield Dose(SEVERE * self._shortest, SEVERE)
        if unprofiled and dose.level < STRONG:
            yield Dose(NO_DROPOUT, 0)
        if unprofiled and dose.degradation < HEAVY / 2:
            yield Dose(STRONG, HEAVY)
        if unprofiled and dose.level > MODERATE and dose.degradation < SEVERE:
            yield Dose(MODERATE, 1.5 * SEVERE)

    def adopt(self, other: Self, x: Floats) -> Iterator[Floats]:
        theirs = other.model.parts(other.point_at(x))
        values = dict(zip(other.model.people, zip(theirs.level, theirs.degradation, strict=True), strict=True))
        saturated = (theirs.replicate.max() + 25) / -theirs.power[0]
        values |= dict.fromkeys(other.model.no_dropout, (saturated, 0.0))
        for taken in reassignments(self.model.hypothesis, other.model.hypothesis, values, (-LEVEL_LIMIT, 0.0)):
            levels, degradation = np.reshape([taken[name] for name in self.model.people], (-1, 2)).T
            dropin = theirs.dropin if other.model.hypothesis.dropin else 0.01
            yield self.coordinates(
                self.point(levels, degradation, theirs.replicate, theirs.adjustment, theirs.power, dropin)
            )
