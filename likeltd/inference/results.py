"""What an evaluation found."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from likeltd._values import FrozenMap
from likeltd._version import __version__
from likeltd.formats.files import PathLike, write_text
from likeltd.inference import record, summary
from likeltd.inference.findings import Convergence, ErrorRate, FitCheck, LikelyGenotypes, Refits, Search
from likeltd.models.disputes import disputed
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import AnyParameters
from likeltd.profiles.case import Case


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
class Individual:
    """One of several disputed people, weighed alone."""

    name: str
    others_known: "Result"
    """With the other disputed people as known contributors."""
    others_absent: "Result"
    """With them as typed non-contributors, and as many more unknowns."""


@dataclass(frozen=True, repr=False)
class Result:
    """Two hypotheses weighed against each other. `woe` is the answer, and `status` says whether it stands."""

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
    genotypes: Mapping[str, LikelyGenotypes] = FrozenMap()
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

    @cached_property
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

    def rows(self) -> list[tuple[object, ...]]:
        """The per-locus table, with its header, the penalties and the total."""
        ours, theirs = self.prosecution, self.defence
        penalties = [("Penalties", ours.log10_penalty, theirs.log10_penalty, self.penalty_woe)]
        return [
            ("Locus", "log10 L(Hp)", "log10 L(Hd)", "WoE (bans)"),
            *((name, *pair, self.loci[name]) for name, pair in self.log10_likelihoods.items()),
            *(penalties if ours.hypothesis.model == "discrete" else []),
            ("Total", ours.log10_likelihood, theirs.log10_likelihood, self.woe),
        ]

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = record.plain(record.result_record(self))
        return found

    def to_json(self) -> str:
        return record.to_json(record.result_record(self))

    def save(self, path: PathLike) -> None:
        """Write the result as JSON."""
        write_text(path, self.to_json(), [source.path for source in self.case.sources])

    def __repr__(self) -> str:
        return summary.result_text(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


LINKED = " + "
"""Joins the names of two linked loci. A standard locus name has no such spaces."""
