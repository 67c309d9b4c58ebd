"""The parts of a result: how the search went, and what was found beside the likelihoods."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from likeltd import limits
from likeltd._values import assign, one_of, whole_number
from likeltd.models.protocols import BACKENDS

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the work done and the work planned so far."""

METHODS = ("gradient", "annealing")


@dataclass(frozen=True)
class Search:
    """How the maxima are found. The same settings give the same result, whatever the number of threads."""

    seed: int = 1
    backend: str = "fast"
    method: str = "gradient"
    annealing_steps: int = 5000

    def __post_init__(self) -> None:
        one_of(self.backend, BACKENDS, "The backend")
        one_of(self.method, METHODS, "The method")
        assign(
            self,
            seed=whole_number(self.seed, "seed"),
            annealing_steps=whole_number(self.annealing_steps, "annealing_steps", 1),
        )
        limits.check(self.annealing_steps, limits.ANNEALING_STEPS, "annealing steps")


@dataclass(frozen=True)
class Convergence:
    """How the search for one maximum went."""

    converged: bool
    starts: int
    """How many independent starts were tried."""
    agreeing: int
    """How many of them led to the maximum."""
    evaluations: int
    at_limit: tuple[str, ...]
    """The fitted parameters that sit at an end of their range."""


@dataclass(frozen=True)
class PeakCheck:
    """One peak against its distribution given all the others, and given that there is a peak."""

    replicate: str
    locus: str
    allele: str
    height: float
    expected: float
    lower: float
    """The chance of a peak this low or lower. If the model is right, these are uniform."""
    higher: float


@dataclass(frozen=True)
class FitCheck:
    """Whether the peak-height model describes the stain. Each of its two tests has a level of `LEVEL`."""

    LEVEL: ClassVar[float] = 0.01

    peaks: tuple[PeakCheck, ...]
    uniformity: float
    """The p-value of the test that the peaks' probabilities are uniform."""

    @property
    def outliers(self) -> tuple[PeakCheck, ...]:
        """The peaks that the model can hardly explain, allowing for how many there are."""
        return tuple(peak for peak in self.peaks if 2 * min(peak.lower, peak.higher) < self.LEVEL / len(self.peaks))

    @property
    def adequate(self) -> bool:
        return self.uniformity >= self.LEVEL and not self.outliers


@dataclass(frozen=True)
class Bracket:
    """A probability, with bounds that hold for certain."""

    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Histogram:
    first: int
    """The left edge of the first bin. Each is one ban wide."""
    masses: tuple[float, ...]


@dataclass(frozen=True)
class StrengthShape:
    """One unprofiled contributor's match-strength distributions, in brief."""

    name: str
    kl: float
    non_contributor: Histogram
    contributor: Histogram


@dataclass(frozen=True)
class LikelyGenotypes:
    """At one locus, under the defence hypothesis."""

    alone: Mapping[str, tuple[tuple[str, float], ...]]
    """Each unprofiled contributor's most likely genotypes, with their posterior probabilities."""
    together: Mapping[str, str]
    """The most likely combination."""
    probability: float


@dataclass(frozen=True)
class ErrorRate:
    """How often someone drawn from the defence's prior matches as strongly, at its fitted parameters."""

    strength: float
    """The person's largest match strength over the unprofiled contributors, in bans. It is not the WoE."""
    contributor: str
    probability: Bracket
    """Of matching any of the contributors that strongly. The upper bound is the figure to report."""
    contributors: int
    mismatches: tuple[str, ...]
    """The loci at which the person's strength is under -2 bans."""
    resolution: float
    floor: float | None
    distributions: tuple[StrengthShape, ...]


@dataclass(frozen=True)
class Refits:
    """The weights of evidence of random non-contributors, each refitted in the queried person's place."""

    woes: tuple[float, ...]
    not_converged: int

    def reaching(self, woe: float) -> int:
        return sum(other >= woe for other in self.woes)

    def quantile(self, p: float) -> float:
        return sorted(self.woes)[max(math.ceil(p * len(self.woes)) - 1, 0)]
