"""One hypothesis under the discrete model: from names and alleles to numbers, and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import scipy

from likeltd._core.automaton import Walk
from likeltd._core.layout import Floats
from likeltd._reference.discrete import ReferenceLikelihood
from likeltd._reference.problem import Call, DiscreteLocus, DiscreteProblem
from likeltd._values import listing, one_of
from likeltd.errors import InputError
from likeltd.genetics.priors import dropin_frequencies
from likeltd.models.discrete.backends import CompiledProblem, factor_tables
from likeltd.models.explanation import too_few_alleles
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.ladders import Ladder, check_lengths, ladders, lines, replicate_order
from likeltd.models.parameters import Parameters, for_each
from likeltd.models.protocols import BACKENDS, Evaluator
from likeltd.models.tables import LocusTables, stand_in
from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case
from likeltd.profiles.evidence import Replicate
from likeltd.profiles.lengths import mean_length

T = TypeVar("T")


@dataclass(frozen=True)
class Parts(Generic[T]):
    """The pieces of a parameter vector, in order. They are views: writing to one changes the vector."""

    level: T
    degradation: T
    replicate: T
    adjustment: T
    power: T
    dropin: T


def always_present(case: Case, name: str) -> bool:
    """Whether this person is typed at every locus, and has every allele present wherever it was tested."""
    genotypes = case.references[name].genotypes
    return all(
        locus in genotypes and all(allele in run.present[locus] for allele in genotypes[locus])
        for run in case.evidence.replicates
        for locus in case.loci
        if locus in run.present
    )


def reference_contributor(hypothesis: Hypothesis) -> str | None:
    """X if there is one, else the queried contributor."""
    queried = [name for name in hypothesis.contributors if name in hypothesis.case.queried]
    return hypothesis.alternative or min(queried, default=None)


def _call(run: Replicate, locus: str, allele: Allele) -> Call:
    if locus not in run.present or allele in run.uncertain[locus]:
        return "uncertain"
    return "present" if allele in run.present[locus] else "absent"


class DiscreteModel:
    """`given` holds the values that are not to be fitted. Anyone with a contribution there can drop out."""

    def __init__(self, hypothesis: Hypothesis, given: Parameters, backend: str = "fast") -> None:
        self.hypothesis = hypothesis
        self.given = given
        self.backend = one_of(backend, BACKENDS, "The backend")
        case = hypothesis.case
        self.everyone = hypothesis.contributors + hypothesis.unprofiled
        contributions = for_each(given.contribution, self.everyone, "contribution")
        dosed = {name for name, value in zip(self.everyone, contributions, strict=True) if value is not None}
        reference = reference_contributor(hypothesis)
        if reference and given.contribution is None and (given.dropout, given.dropout_log_odds) != (None, None):
            dosed.add(reference)
        self.no_dropout = tuple(
            name for name in hypothesis.contributors if name not in dosed and always_present(case, name)
        )
        others = [name for name in self.everyone if name not in self.no_dropout]
        self.people = tuple(sorted(others, key=lambda name: name != reference))
        """Those who are subject to dropout. The first sets the scale of the doses."""

        runs = case.evidence.replicates
        self.replicate_order = replicate_order(case)
        self.ladders = ladders(hypothesis, self.people)
        self.loci = [ladder.locus for ladder in self.ladders]
        self.problem = DiscreteProblem(
            loci=tuple(self._locus(ladder) for ladder in self.ladders),
            lines=lines(hypothesis),
            contributors=len(self.people),
            replicates=len(runs),
            scaled_dropin=reference in self.people,
            penalties=hypothesis.penalties,
        )
        edges = np.cumsum([0, len(self.people), len(self.people), len(runs), len(self.loci), 1, 1]).tolist()
        self._slices = list(map(slice, edges, edges[1:]))
        self.size: int = edges[-1]

    @cached_property
    def _mean_length(self) -> float | None:
        """None if lengths are not needed."""
        case = self.hypothesis.case
        degradation = dict(
            zip(self.everyone, for_each(self.given.degradation, self.everyone, "degradation"), strict=True)
        )
        if all(degradation[name] == 0 for name in self.people):
            return None
        check_lengths(case, "fix degradation at 0")
        return mean_length(case.lengths, case.population, self.loci)

    def _locus(self, ladder: Ladder) -> DiscreteLocus:
        case, locus, mean = self.hypothesis.case, ladder.locus, self._mean_length
        masked = {allele for genotype in case.genotypes(self.no_dropout, locus) for allele in genotype}
        runs = [case.evidence.replicates[index] for index in self.replicate_order]
        lengths = case.lengths
        return DiscreteLocus(
            ladder.genetics,
            tuple(0.0 if mean is None else lengths.length(locus, allele) - mean for allele in ladder.alleles),
            tuple(
                tuple("uncertain" if allele in masked else _call(run, locus, allele) for run in runs)
                for allele in ladder.alleles
            ),
        )

    @cached_property
    def compiled(self) -> CompiledProblem:
        return CompiledProblem(self.problem)

    def likelihood(self) -> Evaluator:
        """A new likelihood, for use by one thread."""
        return self.compiled.likelihood() if self.backend == "fast" else ReferenceLikelihood(self.problem)

    @cached_property
    def largest_frequency(self) -> float:
        return max(float(dropin_frequencies(ladder.genetics).max()) for ladder in self.ladders)

    def parts(self, vector: Floats) -> Parts[Floats]:
        return Parts(*(vector[piece] for piece in self._slices))

    def given_vector(self) -> Floats:
        """The kernel's parameter vector, with NaN wherever no value is given."""
        given = self.given
        if given.dropin_constant and not self.hypothesis.dropin:
            raise InputError("A dropin_constant is given, but the hypothesis has no drop-in. Turn drop-in on.")
        by_person = {}
        for what in ("contribution", "degradation"):
            values = dict(zip(self.everyone, for_each(getattr(given, what), self.everyone, what), strict=True))
            by_person[what] = [values[name] for name in self.people]
        if self.people and by_person["contribution"][0] not in (None, 1):
            raise InputError(f"Contributions are relative to that of {self.people[0]}, which must be 1.")
        log_odds = given.log_odds(self.problem.replicates)
        vector = np.array(
            [
                *by_person["contribution"],
                *by_person["degradation"],
                *(log_odds[index] for index in self.replicate_order),
                *for_each(given.locus_adjustment, self.loci, "locus_adjustment"),
                given.power,
                given.dropin_constant if self.hypothesis.dropin else 0.0,
            ],
            dtype=float,
        )
        parts = self.parts(vector)
        kept = scipy.special.expit(-parts.replicate).max() if self.problem.scaled_dropin else 1.0
        if parts.dropin[0] * np.nan_to_num(kept, nan=1.0) * self.largest_frequency > 1 + 1e-9:
            raise InputError(
                f"A dropin_constant of {parts.dropin[0]:g} lets a drop-in probability pass 1, since the commonest "
                f"allele has frequency {self.largest_frequency:.3f}. Lower it."
            )
        with np.errstate(divide="ignore"):
            np.log(parts.level, out=parts.level)
            np.log(parts.dropin, out=parts.dropin)
        return vector

    def complete_vector(self) -> Floats:
        """`given` as a whole parameter vector. A kind of parameter that is left out takes its neutral value."""
        vector = self.given_vector()
        parts, given = self.parts(vector), self.given
        parts.level[:1] = 0
        if given.degradation is None:
            parts.degradation[:] = 0
        if given.locus_adjustment is None:
            parts.adjustment[:] = 1
        if given.power is None:
            parts.power[:] = self.hypothesis.penalties.power_mean
        if not self.people:
            parts.replicate[:] = 0
        needs: Mapping[str, tuple[Floats, Collection[str]]] = {
            "contribution": (parts.level, self.people),
            "degradation": (parts.degradation, self.people),
            "dropout": (parts.replicate[:1], ["each replicate"]),
            "locus_adjustment": (parts.adjustment, self.loci),
            "dropin_constant": (parts.dropin, ["drop-in"]),
        }
        for what, (values, names) in needs.items():
            if missing := [name for name, value in zip(names, values, strict=True) if np.isnan(value)]:
                raise InputError(f"The parameters of {self.hypothesis} need a {what} for {listing(missing)}.")
        return vector

    def parameters(self, vector: Floats) -> Parameters:
        parts = self.parts(vector)
        log_odds = parts.replicate[np.argsort(self.replicate_order)]
        adjustment = dict(zip(self.loci, parts.adjustment.tolist(), strict=True))
        return Parameters(
            contribution=dict(zip(self.people, np.exp(parts.level).tolist(), strict=True)),
            degradation=dict(zip(self.people, parts.degradation.tolist(), strict=True)),
            dropout=scipy.special.expit(log_odds).tolist() if self.people else None,
            dropout_log_odds=log_odds.tolist() if self.people and np.isfinite(log_odds).all() else None,
            locus_adjustment={locus: adjustment[locus] for locus in self.hypothesis.case.loci},
            power=float(parts.power[0]),
            dropin_constant=min(float(np.exp(parts.dropin[0])), 10.0),
        )

    def own_dropout(self, vector: Floats) -> dict[str, tuple[float, ...]]:
        """Each contributor's dropout in each replicate, for one copy of an allele of mean length."""
        parts = self.parts(vector)
        log_odds = parts.replicate[np.argsort(self.replicate_order)]
        own = scipy.special.expit(parts.power[0] * np.maximum(parts.level, -700)[:, None] + log_odds)
        dropout = dict(zip(self.people, map(tuple, own.tolist()), strict=True))
        return {name: dropout.get(name, (0.0,) * len(log_odds)) for name in self.everyone}

    def impossible_loci(self, vector: Floats) -> set[str]:
        parts = self.parts(vector)
        if not np.isfinite([*parts.level, *parts.replicate]).all():  # a probability was set to 0 or 1
            return set(self.loci)
        return set() if np.isfinite(parts.dropin[0]) else {item.locus for item in too_few_alleles(self.hypothesis)}

    def tables(self, vector: Floats) -> list[LocusTables]:
        found = []
        for ladder, factors in zip(self.ladders, factor_tables(self.problem, vector), strict=True):
            walk = Walk(ladder.genetics.genotypes.count(None), (0,) * len(factors))
            rows, spare = np.arange(len(factors)), stand_in(self.hypothesis.case, ladder)
            found.append(LocusTables(ladder, rows, ladder.genetics, walk, factors.ravel(), spare))
        return found
