"""The search for a likelihood's global maximum.

Climbs from independent starts end on peaks. From the highest, the model's escapes are tried; one that ends
higher links the old peak to the new, and the search goes on from there. A start *agrees* if its peak is the
highest or is linked up to it. The search stops once the highest peak has no escape and enough starts agree.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from likeltd._core.layout import Floats
from likeltd.inference.climbing import FINE, Climber, Summit

SAME_PEAK = 0.002 * math.log(10)
"""Summits within 0.002 bans of each other count as one peak."""
AGREEING = 3
"""How many independent starts must agree."""
MOST_ROUNDS = 20


@dataclass(eq=False)
class Peak:
    summit: Summit
    starts: int = 0
    """How many independent starts ended here."""
    explored: bool = False
    leads_to: "Peak | None" = None

    @property
    def top(self) -> "Peak":
        return self.leads_to.top if self.leads_to else self


class Maximiser:
    def __init__(self, climber: Climber, rng: np.random.Generator) -> None:
        self.climber = climber
        self.surface = climber.surface
        self.peaks: list[Peak] = []
        """Highest first."""
        self._rng = rng
        self._rounds = 0
        self._add_starts(self.surface.designed_starts())

    @property
    def best(self) -> Summit:
        return self.peaks[0].summit

    @property
    def starts(self) -> int:
        return sum(peak.starts for peak in self.peaks)

    @property
    def agreeing(self) -> int:
        return sum(peak.starts for peak in self.peaks if self.best.height - peak.top.summit.height < 2 * SAME_PEAK)

    @property
    def converged(self) -> bool:
        return self.agreeing >= AGREEING

    def offer(self, starts: Iterable[Floats]) -> bool:
        """Climb from starts that are not independent, and say whether they found a higher peak."""
        before = self.best.height
        self._record(self.climber.climb(starts))
        return self.best.height > before + SAME_PEAK

    def settle(self) -> None:
        while math.isfinite(self.best.height):
            while not self.peaks[0].explored:
                self._explore(self.peaks[0])
            unexplored = [peak for peak in self.peaks if peak.starts and not peak.explored]
            # A peak that few starts reach directly hints at a rugged surface, so more is asked of it.
            thorough = self.peaks[0].starts >= AGREEING or (self._rounds > 2 and self.converged)
            if thorough or self._rounds >= MOST_ROUNDS:
                return
            self._add_starts([])
            if unexplored and self._rounds > 2 and self.peaks[0].starts < AGREEING:
                self._explore(unexplored[0])

    def polished(self) -> Summit:
        return self.climber.climb([self.best.x], FINE)[0]

    def _add_starts(self, designed: Iterable[Floats]) -> None:
        self._rounds += 1
        randoms = [self.surface.random_start(self._rng) for _ in range(2 + self.surface.ruggedness)]
        for peak in self._record(self.climber.climb([*designed, *randoms])):
            peak.starts += 1

    def _explore(self, peak: Peak) -> None:
        peak.explored = True
        reached = self._record(self.climber.climb(self.surface.escapes(peak.summit.x)))
        higher = [other for other in reached if other.summit.height > peak.summit.height]
        peak.leads_to = max(higher, key=lambda other: other.summit.height, default=None)

    def _record(self, summits: list[Summit]) -> list[Peak]:
        reached = []
        for summit in summits:
            # Matching the highest peak first means that no peak can ever rise past another.
            same = (peak for peak in self.peaks if abs(peak.summit.height - summit.height) < SAME_PEAK)
            peak = next(same, None)
            if peak is None:
                peak = Peak(summit)
                self.peaks.append(peak)
                self.peaks.sort(key=lambda peak: -peak.summit.height)
            elif summit.height > peak.summit.height:
                peak.summit = summit
            reached.append(peak)
        return reached
