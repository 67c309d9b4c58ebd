"""The distribution of a match strength, in bins, with certain bounds on its tails."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from likeltd._core.automaton import Integers
from likeltd._core.layout import Floats
from likeltd._values import number, one_of
from likeltd.errors import InputError
from likeltd.inference.findings import Bracket
from likeltd.match.convolution import Rounding, Term, bin_numbers, binned, check_bins, convolve

USUAL_FLOOR = -2.0
"""The lowest strength of one locus in Perlin 2018."""
_ROUNDING_ERROR = 1e-9
"""In bans: a strength this close to x counts as reaching it, whatever order its loci were added in."""
_SMALLEST = 1e-300


@dataclass(frozen=True)
class Binning:
    """`bins` is `centred` or `left`: where in its bin a bin's value lies. A `floor` of None removes it."""

    resolution: float = 0.001
    floor: float | None = USUAL_FLOOR
    bins: str = "centred"

    def __post_init__(self) -> None:
        number(self.resolution, "The resolution", 1e-9, 100)
        one_of(self.bins, ("centred", "left"), "bins")
        if self.floor is not None:
            number(self.floor, "The floor", -1e6, 0)

    def floored(self, strengths: Floats) -> Floats:
        return strengths if self.floor is None else np.maximum(strengths, self.floor)


def term(strengths: Floats, weights: Floats) -> Term:
    """From floored strengths. Those of minus infinity take their weight out of the distribution's bins."""
    kept = np.flatnonzero((weights > 0) & (strengths > -np.inf))
    kept = kept[np.argsort(strengths[kept], kind="stable")]
    return Term(strengths[kept], weights[kept])


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """The mean of one or more sums of independent terms.

    Without a floor, genotypes of posterior 0 have a strength of minus infinity. Their mass is `impossible`,
    and is in no bin.
    """

    components: tuple[tuple[Term, ...], ...]
    binning: Binning = field(default_factory=Binning)

    def __post_init__(self) -> None:
        check_bins(self._range[1] - self._range[0], self.resolution)

    @property
    def resolution(self) -> float:
        return self.binning.resolution

    @cached_property
    def _possible(self) -> list[tuple[Term, ...]]:
        return [terms for terms in self.components if all(len(one.weights) for one in terms)]

    @cached_property
    def _range(self) -> tuple[float, float]:
        lowest, highest = ([sum(one.strengths[end] for one in terms) for terms in self._possible] for end in (0, -1))
        return min(lowest, default=0.0), max(highest, default=0.0)

    def _masses(self, rounding: Rounding) -> tuple[int, Floats]:
        parts = [convolve([binned(one, self.resolution, rounding) for one in terms]) for terms in self._possible]
        if len(parts) == len(self.components) == 1:
            return parts[0]
        first = min((start for start, _ in parts), default=0)
        total = np.zeros(max((start + len(masses) for start, masses in parts), default=1) - first)
        for start, masses in parts:
            total[start - first : start - first + len(masses)] += masses / len(self.components)
        return first, total

    @cached_property
    def _estimate(self) -> tuple[int, Floats]:
        first, masses = self._masses("nearest" if self.binning.bins == "centred" else "down")
        masses.flags.writeable = False
        return first, masses

    @property
    def pmf(self) -> Floats:
        """The probability of each bin of `strengths`."""
        return self._estimate[1]

    @property
    def strengths(self) -> Floats:
        return (self._estimate[0] + np.arange(len(self.pmf), dtype=float)) * self.resolution

    @property
    def impossible(self) -> float:
        possible = sum(math.prod(float(one.weights.sum()) for one in terms) for terms in self.components)
        return max(round(1 - possible / len(self.components), 13), 0.0)

    @property
    def mean(self) -> float:
        """Exact: from the strengths before binning."""
        if self.impossible:
            return -math.inf
        return sum(float(one.strengths @ one.weights) for terms in self.components for one in terms) / len(
            self.components
        )

    @property
    def occupancy(self) -> float:
        """The share of the bins, from the lowest occupied to the highest, that hold any mass."""
        return int(np.count_nonzero(self.pmf)) / len(self.pmf)

    def _below(self, x: ArrayLike, first: int, count: int) -> Integers:
        """How many of these bins lie below x."""
        if np.isnan(x).any():
            raise InputError("A match strength must be a number, not NaN.")
        places = np.ceil((np.clip(np.asarray(x), -1e9, 1e9) - _ROUNDING_ERROR) / self.resolution) - first
        return np.asarray(np.clip(places, 0, count), np.intp)

    @cached_property
    def _cumulative(self) -> Floats:
        return np.cumsum(np.concatenate([[self.impossible], self.pmf])).clip(max=1)

    @overload
    def cdf(self, x: float) -> float: ...
    @overload
    def cdf(self, x: Floats | Sequence[float]) -> Floats: ...
    def cdf(self, x: ArrayLike) -> Floats | float:
        """Pr(X < x), as in Perlin 2018. For a small upper tail use `tail`, which keeps its precision."""
        found: Floats = self._cumulative[self._below(x, self._estimate[0], len(self.pmf))]
        return found if np.ndim(x) else float(found)

    def quantile(self, p: float) -> float:
        """The lowest bin at which the cumulative probability reaches p."""
        p = number(p, "The probability", 0, 1)
        if self.impossible and p <= self.impossible:
            return -math.inf
        index = len(self.pmf) if p == 1 else min(int(np.searchsorted(self._cumulative[1:], p)) + 1, len(self.pmf))
        return (self._estimate[0] + index - 1) * self.resolution

    def tails(self, xs: Iterable[float]) -> list[Bracket]:
        """Pr(X >= x) for each x. The bounds come from rounding every locus down, then up, and are certain."""
        xs = list(xs)
        estimate = self._tails(xs, *self._estimate)
        lower, upper = (self._tails(xs, *self._masses(rounding)) for rounding in ("down", "up"))
        # A strength that some genotype reaches has a positive chance, even one too small for a double.
        reached = [bool(self._possible) and x - _ROUNDING_ERROR <= self._range[1] for x in xs]
        return [
            Bracket(middle, low, max(high, _SMALLEST)) if possible else Bracket(0.0, 0.0, 0.0)
            for middle, low, high, possible in zip(estimate, lower, upper, reached, strict=True)
        ]

    def tail(self, x: float) -> Bracket:
        """Pr(X >= x), with certain bounds."""
        return self.tails([x])[0]

    def _tails(self, xs: list[float], first: int, masses: Floats) -> list[float]:
        skipped = self._below(xs, first, len(masses)).tolist()
        lowest = min(skipped, default=0)
        sums = np.append(np.cumsum(masses[lowest:][::-1])[::-1], 0)
        return [1.0 if x == -math.inf else min(float(sums[n - lowest]), 1.0) for x, n in zip(xs, skipped, strict=True)]

    def histogram(self, width: float = 1.0) -> tuple[Floats, Floats]:
        """The left edges and the masses of coarser bins [m, m + width)."""
        numbers = bin_numbers(self.strengths, number(width, "The width", self.resolution), "down")
        masses: Floats = np.bincount(numbers - numbers[0], self.pmf).astype(float)
        return (numbers[0] + np.arange(len(masses))) * width, masses

    def distance(self, other: "Distribution") -> float:
        """The largest difference between two cumulative distributions, such as those of two resolutions."""
        gaps = [abs(self.impossible - other.impossible)]
        for side in (self, other):
            steps = side.strengths[side.pmf > 0] + 2 * _ROUNDING_ERROR
            gaps.append(float(np.abs(self.cdf(steps) - other.cdf(steps)).max(initial=0)))
        return max(gaps)

    def __repr__(self) -> str:
        low, high = self._range
        return f"<Distribution from {low:.3f} to {high:.3f} bans, mean {self.mean:.3f}, in bins of {self.resolution:g}>"


def composite(distributions: Iterable[Distribution]) -> Distribution:
    """The mean of several distributions that have the same bins and floor."""
    distributions = list(distributions)
    if len({one.binning for one in distributions}) != 1:
        raise InputError("A composite needs at least one distribution, and all with the same bins and floor.")
    # Repeating components gives a composite of composites equal weights for its members.
    common = math.lcm(*(len(one.components) for one in distributions))
    components = [terms for one in distributions for terms in one.components * (common // len(one.components))]
    return Distribution(tuple(components), distributions[0].binning)
