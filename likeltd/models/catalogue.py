"""Which classes compute and maximise each model's likelihood."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from likeltd.errors import InputError
from likeltd.models import explanation
from likeltd.models.discrete.model import DiscreteModel
from likeltd.models.discrete.surface import DiscreteSurface
from likeltd.models.explanation import Shortfall
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import PARAMETERS, AnyParameters, Parameters, PeakParameters
from likeltd.models.peaks.model import PeakModel
from likeltd.models.peaks.surface import PeakSurface
from likeltd.models.protocols import Model, Surface


def model_at(hypothesis: Hypothesis, parameters: AnyParameters, backend: str = "fast") -> Model:
    if not isinstance(parameters, PARAMETERS[hypothesis.model]):
        raise InputError(f"The {hypothesis.model} model takes {PARAMETERS[hypothesis.model].__name__}.")
    if isinstance(parameters, PeakParameters):
        return PeakModel(hypothesis, parameters, backend)
    return DiscreteModel(hypothesis, parameters, backend)


def _peak_models(hypothesis: Hypothesis, fixed: PeakParameters, backend: str) -> list[PeakModel]:
    """A stutter ratio of exactly 0 is a model of its own, so each free kind is tried on and off. Richest first."""
    on = [kind for kind in hypothesis.stutter or () if fixed.stutter(kind)]
    free = [kind for kind in hypothesis.stutter or () if fixed.stutter(kind) is None]
    choices = [choice for count in range(len(free), -1, -1) for choice in combinations(free, count)]
    return [PeakModel(hypothesis, fixed, backend, (*on, *choice)) for choice in choices]


def surfaces(hypothesis: Hypothesis, backend: str = "fast") -> Sequence[Surface[Any]]:
    """The hypothesis's maximum is the highest of these surfaces' maxima."""
    fixed = hypothesis.fixed
    if isinstance(fixed, Parameters):
        return [DiscreteSurface(DiscreteModel(hypothesis, fixed, backend))]
    return [PeakSurface(model) for model in _peak_models(hypothesis, fixed, backend) if not model.impossible_loci()]


def shortfalls(hypothesis: Hypothesis) -> list[Shortfall]:
    """The loci at which this hypothesis has a likelihood of 0, whatever its free parameters."""
    fixed, case = hypothesis.fixed, hypothesis.case
    if isinstance(fixed, Parameters):
        return [] if hypothesis.dropin and fixed.dropin_constant != 0 else explanation.too_few_alleles(hypothesis)
    if hypothesis.dropin and fixed.dropin_probability != 0:
        return []
    failed = _peak_models(hypothesis, fixed, "fast")[0].impossible_loci()
    peaks = {locus: {a for run in case.evidence.replicates for a in run.heights.get(locus, ())} for locus in failed}
    return [
        Shortfall(locus, tuple(sorted(peaks[locus].difference(*case.genotypes(hypothesis.contributors, locus)))), None)
        for locus in case.loci
        if locus in failed
    ]
