"""One hypothesis under the peak-height model: from names and peaks to numbers, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from likeltd import _core, limits
from likeltd._core.automaton import Integers
from likeltd._core.layout import Floats
from likeltd._reference.peaks import ReferencePeakLikelihood
from likeltd._reference.problem import STUTTER_STEPS, Genetics, Genotype, PeakLocus, PeakProblem
from likeltd._values import listing, one_of
from likeltd.errors import InputError, LimitError, NumericalError
from likeltd.genetics.priors import descents
from likeltd.genetics.relatives import result_lines
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.ladders import Ladder, check_lengths, ladders, lines, replicate_order
from likeltd.models.parameters import PeakParameters, for_each, for_replicates
from likeltd.models.peaks.backends import CompiledPeaks, Factors, position_factors, window
from likeltd.models.protocols import BACKENDS, Evaluator
from likeltd.models.tables import LocusTables, stand_in, sum_chains

DROPIN_PROBABILITY = 0.05
DROPIN_DECAY = 0.01


@dataclass(frozen=True)
class Parts:
    """Views of a parameter vector's pieces, in order."""

    proportions: Floats
    log_heights: Floats
    log_cv: Floats
    log_slope: Floats
    stutter: Floats


def _pooled(genetics: Genetics, rows: Integers) -> Genetics:
    def moved(pair: Genotype) -> Genotype:
        return int(rows[pair[0]]), int(rows[pair[1]])

    return replace(
        genetics,
        frequencies=tuple(np.bincount(rows, genetics.frequencies).tolist()),
        queried=tuple(map(moved, genetics.queried)),
        typed=tuple(map(moved, genetics.typed)),
        genotypes=tuple(pair and moved(pair) for pair in genetics.genotypes),
        kin=genetics.kin and moved(genetics.kin),
    )


def _check_size(hypothesis: Hypothesis, stutter: tuple[str, ...]) -> None:
    case, most = hypothesis.case, limits.UNPROFILED_BY_WINDOW[window(stutter)]
    typed = min(len(case.genotypes(hypothesis.contributors, locus)) for locus in case.loci)
    if (count := hypothesis.unknowns + len(hypothesis.contributors) - typed) > most:
        raise LimitError(
            f"Too many unprofiled contributors for {' and '.join(stutter)} stutter: {count}, and the limit is {most}. "
            "Allow fewer kinds of stutter (--stutter): with back stutter alone, it is 6."
        )


class PeakModel:
    """`stutter` names the kinds whose ratio is not 0; by default, those that `given` has a ratio for."""

    def __init__(
        self,
        hypothesis: Hypothesis,
        given: PeakParameters,
        backend: str = "fast",
        stutter: tuple[str, ...] | None = None,
    ) -> None:
        self.hypothesis = hypothesis
        self.given = given
        self.backend = one_of(backend, BACKENDS, "The backend")
        stutter = tuple(kind for kind in STUTTER_STEPS if given.stutter(kind)) if stutter is None else stutter
        _check_size(hypothesis, stutter)
        if given.dropin_probability and not hypothesis.dropin:
            raise InputError("A dropin_probability is given, but the hypothesis has no drop-in. Turn drop-in on.")
        if given.degradation_slope != 1:
            check_lengths(hypothesis.case, "fix degradation_slope at 1")
        self.people = hypothesis.contributors + hypothesis.unprofiled
        self.replicate_order = replicate_order(hypothesis.case)
        self.ladders = ladders(hypothesis, self.people)
        self.rows = [self._rows(ladder) for ladder in self.ladders]
        settings = (given, hypothesis.fixed)
        chance, decay = (
            next((value for one in settings if (value := getattr(one, name)) is not None), usual)
            for name, usual in (("dropin_probability", DROPIN_PROBABILITY), ("dropin_decay", DROPIN_DECAY))
        )
        self.problem = PeakProblem(
            loci=tuple(map(self._locus, self.ladders, self.rows)),
            lines=lines(hypothesis),
            contributors=len(self.people),
            replicates=len(self.replicate_order),
            stutter=stutter,
            dropin_probability=chance if hypothesis.dropin else 0.0,
            dropin_decay=decay,
        )
        self.size = len(self.people) + len(self.replicate_order) + 5

    def _separate(self, ladder: Ladder) -> list[int]:
        """The alleles that are not pooled, with whole-repeat neighbours next to each other."""
        runs, alleles = self.hypothesis.case.evidence.replicates, ladder.alleles
        seen = {allele for run in runs for allele in run.heights.get(ladder.locus, ())}
        kept = [n for n, a in enumerate(alleles) if a in seen or not (self.hypothesis.pooling or a.boundary)]
        return sorted(kept, key=lambda n: (alleles[n].bases, alleles[n].repeats))

    def _rows(self, ladder: Ladder) -> Integers:
        separate = self._separate(ladder)
        rows = np.full(len(ladder.alleles), len(separate))
        rows[separate] = range(len(separate))
        return rows

    def _locus(self, ladder: Ladder, rows: Integers) -> PeakLocus:
        case, locus = self.hypothesis.case, ladder.locus
        alleles = [ladder.alleles[index] for index in self._separate(ladder)]
        pool = [None] * (int(rows.max()) + 1 - len(alleles))
        source = case.lengths
        lengths = np.array([source.length(locus, a) if source.covers(locus) else 125.0 for a in ladder.alleles])
        weights = np.array(ladder.genetics.frequencies) + 1e-100  # a pool may hold only alleles of frequency 0
        runs = [case.evidence.replicates[index] for index in self.replicate_order]
        return PeakLocus(
            genetics=_pooled(ladder.genetics, rows),
            alleles=(*((allele.repeats, allele.bases) for allele in alleles), *pool),
            lengths=tuple((np.bincount(rows, weights * lengths) / np.bincount(rows, weights)).tolist()),
            heights=tuple(
                (*(run.heights.get(locus, {}).get(allele, 0.0) for allele in alleles), *(0.0 for _ in pool))
                if locus in run.present
                else None
                for run in runs
            ),
            threshold=case.evidence.thresholds[locus],
        )

    @cached_property
    def compiled(self) -> CompiledPeaks:
        return CompiledPeaks(self.problem)

    def likelihood(self) -> Evaluator:
        return self.compiled.likelihood() if self.backend == "fast" else ReferencePeakLikelihood(self.problem)

    def parts(self, vector: Floats) -> Parts:
        count = len(self.people)
        return Parts(vector[:count], vector[count:-5], vector[-5:-4], vector[-4:-3], vector[-3:])

    def given_vector(self) -> Floats:
        """The kernel's parameter vector, with NaN wherever no value is given."""
        given = self.given
        heights = for_replicates(given.mean_height, self.problem.replicates, "mean_height")
        shares = given.proportions
        if isinstance(shares, Sequence) and len(shares) != len(self.people):
            raise InputError(f"Give one proportion for each contributor, in the order {listing(self.people)}.")
        vector: Floats = np.array(
            [
                *(shares if isinstance(shares, Sequence) else for_each(shares, self.people, "proportion")),
                *(heights[index] for index in self.replicate_order),
                given.height_cv,
                given.degradation_slope,
                *(given.stutter(kind) if kind in self.problem.stutter else 0 for kind in STUTTER_STEPS),
            ],
            dtype=np.float64,
        )
        proportions = self.parts(vector).proportions
        total, unknown = np.nansum(proportions), np.isnan(proportions)
        if (total >= 1 and unknown.any()) or (abs(total - 1) > 0.005 and not unknown.any()):
            raise InputError(f"The proportions of {listing(self.people)} must add up to 1; those given make {total:g}.")
        if unknown.sum() == 1:
            proportions[unknown] = 1 - total
        elif not unknown.any():
            proportions /= total
        np.log(vector[len(self.people) : -3], out=vector[len(self.people) : -3])
        return vector

    def complete_vector(self) -> Floats:
        """`given` as a whole parameter vector. Left out, the degradation slope is 1."""
        vector = self.given_vector()
        parts = self.parts(vector)
        np.nan_to_num(parts.log_slope, copy=False)
        for what, values in (
            ("proportions", parts.proportions),
            ("mean_height", parts.log_heights),
            ("height_cv", parts.log_cv),
        ):
            if np.isnan(values).any():
                raise InputError(f"The parameters of {self.hypothesis} need {what}.")
        return vector

    def parameters(self, vector: Floats) -> PeakParameters:
        parts = self.parts(vector)
        back, forward, double = parts.stutter.tolist()
        return PeakParameters(
            proportions=dict(zip(self.people, parts.proportions.clip(max=1).tolist(), strict=True)),
            mean_height=np.exp(parts.log_heights[np.argsort(self.replicate_order)]).tolist(),
            height_cv=float(np.exp(parts.log_cv[0])),
            degradation_slope=float(np.exp(parts.log_slope[0])),
            back_stutter=back,
            forward_stutter=forward,
            double_stutter=double,
            dropin_probability=self.problem.dropin_probability,
            dropin_decay=self.problem.dropin_decay,
        )

    def impossible_loci(self, vector: Floats | None = None) -> set[str]:
        """Where a peak can get no shape and there is no drop-in: found at parameters too vague to underflow."""
        if self.problem.dropin_probability:
            return set()
        vague = np.zeros(self.size)
        parts = self.parts(vague)
        parts.proportions[:] = 1 if vector is None else self.parts(vector).proportions > 0
        parts.log_heights[:] = np.log(1e4)
        parts.stutter[:] = [0.2 * (kind in self.problem.stutter) for kind in STUTTER_STEPS]
        kernel = self.compiled.likelihood()
        kernel.evaluate(vague)
        zeros = [
            line for line, value in zip(self.problem.lines, kernel.log_likelihoods, strict=True) if value == -np.inf
        ]
        return {self.ladders[locus].locus for line in zeros for locus in line.loci}

    def own_dropout(self, vector: Floats) -> dict[str, tuple[float, ...]]:
        """The chance that one unshared copy of an allele of mean length is under the median threshold."""
        parts = self.parts(vector)
        precision, threshold = np.exp(-2 * parts.log_cv), np.median([locus.threshold for locus in self.problem.loci])
        length = np.mean([np.dot(locus.lengths, locus.genetics.frequencies) for locus in self.problem.loci])
        shapes = (
            parts.proportions * precision * (1 - parts.stutter.sum()) * np.exp(parts.log_slope * (length - 125) / 100)
        )
        means = np.exp(parts.log_heights[np.argsort(self.replicate_order)])
        chances = scipy.special.gammainc(shapes[:, None].clip(min=1e-300), threshold * precision / means)
        return dict(zip(self.people, map(tuple, chances.tolist()), strict=True))

    def factors(self, vector: Floats) -> Iterator[tuple[LocusTables, list[Factors]]]:
        """Locus by locus: the tables, and the factors of each position that they are made from."""
        alone = result_lines([""], None, {})
        for ladder, rows, locus in zip(self.ladders, self.rows, self.problem.loci, strict=True):
            walk, found = position_factors(replace(self.problem, loci=(locus,), lines=alone), vector)
            logs = np.zeros(walk.bounds[-1])
            for one in found:
                logs[walk.table(one.position.row)] += one.logs[one.map]
            scaled = np.exp(logs - np.maximum.reduceat(logs, walk.bounds[:-1])[walk.rows])
            tables = LocusTables(ladder, rows, locus.genetics, walk, scaled, stand_in(self.hypothesis.case, ladder))
            self._check_twin(tables)
            yield tables, found

    def _check_twin(self, tables: LocusTables) -> None:
        """The tables are scaled to the best of all genotypes, and so can underflow at the one that a twin has."""
        if (relative := self.hypothesis.relative) and relative.sharing[2] == 1:
            [descent] = descents(tables.genetics, 2, pin=True)
            [log_sum], _ = sum_chains(tables.priors(descent)[None] * tables.factors, tables.walk)
            if log_sum < _core.kernels.LOG_TRUSTED:
                raise NumericalError(
                    f"An identical twin of {relative.of} fits {tables.ladder.locus} too badly at these parameters "
                    f"to compute genotypes or a check of fit. State {relative.of} as a contributor instead."
                )

    def tables(self, vector: Floats) -> list[LocusTables]:
        return [tables for tables, _ in self.factors(vector)]
