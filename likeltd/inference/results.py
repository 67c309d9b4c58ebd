"""What an evaluation found."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from likeltd import limits
from likeltd._values import FrozenMap, assign, one_of, whole_number
from likeltd._version import __version__
from likeltd.formats.files import PathLike, write_text
from likeltd.inference import record, summary
from likeltd.models.hypotheses import Hypothesis, disputed
from likeltd.models.parameters import AnyParameters
from likeltd.models.protocols import BACKENDS
from likeltd.profiles.case import Case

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
    """Each of its two tests has a level of `LEVEL`."""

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


@dataclass(frozen=True, repr=False)
class Likelihood:
    """One hypothesis's likelihood at one set of parameters. All logs are to base 10."""

    hypothesis: Hypothesis
    parameters: AnyParameters | None
    """None if the hypothesis cannot explain the evidence, so that there was nothing to fit."""
    loci: Mapping[str, float]
    """The log likelihood of each locus or linked pair, without the penalty."""
    log10_penalty: float
    dropout: Mapping[str, tuple[float, ...]] = FrozenMap()
    """Each contributor's own dropout in each replicate, for one copy of an allele of mean length."""
    convergence: Convergence | None = None
    """None if the parameters were not fitted."""
    check: FitCheck | None = None
    """For the peak-height model."""

    @property
    def log10_likelihood(self) -> float:
        """With the penalty."""
        if -math.inf in self.loci.values():
            return -math.inf
        return math.fsum(self.loci.values()) + self.log10_penalty

    @property
    def converged(self) -> bool | None:
        return self.convergence.converged if self.convergence else None

    def __repr__(self) -> str:
        return summary.likelihood_text(self)


@dataclass(frozen=True)
class Bracket:
    """A probability, with bounds that hold for certain."""

    estimate: float
    lower: float
    upper: float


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


@dataclass(frozen=True)
class Refits:
    """The weights of evidence of random non-contributors, each refitted in the queried person's place."""

    woes: tuple[float, ...]
    not_converged: int

    def reaching(self, woe: float) -> int:
        return sum(other >= woe for other in self.woes)

    def quantile(self, p: float) -> float:
        return sorted(self.woes)[max(math.ceil(p * len(self.woes)) - 1, 0)]


@dataclass(frozen=True)
class Individual:
    """One of several disputed people, weighed alone."""

    name: str
    others_known: "Result"
    """With the other disputed people as known contributors."""
    others_absent: "Result"
    """With them as typed non-contributors, and as many more unknowns."""


@dataclass(frozen=True, repr=False)
class Result:
    prosecution: Likelihood
    defence: Likelihood
    search: Search
    seconds: float
    """The time spent fitting."""
    log10_inverse_match_probability: float | None
    """What the WoE would be for a full profile from the queried person alone."""
    exclusion: str | None = None
    """Why the prosecution hypothesis is impossible, if it is."""
    individuals: tuple[Individual, ...] = ()
    """If several people are disputed, `woe` is for all of them together, and each one's own is here."""
    notes: tuple[str, ...] = ()
    """Everything that was left out or assumed."""
    warnings: tuple[str, ...] = ()
    error_rate: ErrorRate | None = None
    refits: Refits | None = None
    version: str = __version__

    @property
    def case(self) -> Case:
        return self.prosecution.hypothesis.case

    @property
    def disputed(self) -> tuple[str, ...]:
        return disputed(self.prosecution.hypothesis, self.defence.hypothesis)

    @property
    def woe(self) -> float:
        """The weight of evidence in bans: log10 of the likelihood ratio."""
        return self.prosecution.log10_likelihood - self.defence.log10_likelihood

    @property
    def status(self) -> str:
        """`ok`; `excluded`, when the likelihood ratio is 0; or `not converged`."""
        if False in (self.prosecution.converged, self.defence.converged):
            return "not converged"
        return "excluded" if self.exclusion else "ok"

    @property
    def penalty_woe(self) -> float:
        """The penalties' share of the WoE. With the values in `loci`, it adds up to `woe`."""
        return math.nan if self.exclusion else self.prosecution.log10_penalty - self.defence.log10_penalty

    @property
    def loci(self) -> Mapping[str, float]:
        """The WoE of each locus, or of each linked pair."""
        return FrozenMap((name, ours - theirs) for name, (ours, theirs) in self.log10_likelihoods.items())

    @property
    def log10_likelihoods(self) -> Mapping[str, tuple[float, float]]:
        """Under each hypothesis, by line. Loci that are linked under either one share a line."""
        sides = self.prosecution.loci, self.defence.loci
        pairs = {part: name for side in sides for name in side for part in name.split(LINKED) if part != name}
        totals: dict[str, list[float]] = {}
        for index, side in enumerate(sides):
            for name, value in side.items():
                totals.setdefault(pairs.get(name, name), [0.0, 0.0])[index] += value
        return FrozenMap((name, (ours, theirs)) for name, (ours, theirs) in totals.items())

    def to_dict(self) -> dict[str, Any]:
        return record.to_dict(self)

    def to_json(self) -> str:
        return record.to_json(self.to_dict())

    def save(self, path: PathLike) -> None:
        """Write the result as JSON."""
        write_text(path, self.to_json(), [source.path for source in self.case.sources])

    def __repr__(self) -> str:
        return summary.result_text(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


LINKED = " + "
"""Joins the names of two linked loci. A standard locus name has no such spaces."""
