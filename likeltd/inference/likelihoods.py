"""A hypothesis's likelihood at given parameters."""

import math

from likeltd._core.layout import Floats
from likeltd._values import FrozenMap, listing
from likeltd.errors import InputError, NumericalError
from likeltd.inference.findings import Convergence
from likeltd.inference.results import LINKED, Likelihood
from likeltd.models.catalogue import model_at, shortfalls
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.ladders import line_loci, lines
from likeltd.models.parameters import AnyParameters
from likeltd.models.protocols import Model


def likelihood(hypothesis: Hypothesis, parameters: AnyParameters, *, backend: str = "fast") -> Likelihood:
    """The likelihood of each locus at these parameters, which are not fitted.

    Everyone who is subject to dropout needs a contribution. Degradation, locus adjustments and the power
    are 0, 1 and the penalty's mean if they are left out. In the peak-height model the degradation slope is 1
    and a stutter ratio is 0 if left out.
    """
    model = model_at(hypothesis, parameters, backend)
    return likelihood_at(model, model.complete_vector())


def model_of(found: Likelihood) -> tuple[Model, Floats]:
    """The model and the parameter vector behind a likelihood."""
    if found.parameters is None or found.log10_likelihood == -math.inf:
        raise InputError(f"{found.hypothesis} cannot explain the evidence, so it says nothing of genotypes.")
    model = model_at(found.hypothesis, found.parameters)
    return model, model.complete_vector()


def _by_line(hypothesis: Hypothesis, values: list[float]) -> FrozenMap[str, float]:
    """Name the lines, and put them in the order of the evidence."""
    place = {locus: index for index, locus in enumerate(hypothesis.case.loci)}
    named = zip(line_loci(hypothesis, lines(hypothesis)), values, strict=True)
    ordered = sorted(named, key=lambda item: min(map(place.__getitem__, item[0])))
    return FrozenMap((LINKED.join(loci), value) for loci, value in ordered)


def likelihood_at(model: Model, vector: Floats, convergence: Convergence | None = None) -> Likelihood:
    evaluator = model.likelihood()
    evaluator.evaluate(vector)
    loci = _by_line(model.hypothesis, [value / math.log(10) for value in evaluator.log_likelihoods])
    if failed := [name for name, value in loci.items() if not math.isfinite(value)]:
        short = model.impossible_loci(vector)
        unexpected = [name for name in failed if not short.intersection(name.split(LINKED))]
        if unexpected or any(math.isnan(loci[name]) for name in failed):
            raise NumericalError(
                f"The likelihood of {model.hypothesis} is too small to compute at {listing(unexpected or failed)}. "
                "Use less extreme parameters."
            )
    return Likelihood(
        model.hypothesis,
        model.parameters(vector),
        loci,
        evaluator.log_penalty / math.log(10),
        FrozenMap(model.own_dropout(vector)),
        convergence,
    )


def impossible(hypothesis: Hypothesis) -> Likelihood:
    """For a hypothesis that cannot explain some loci. The other loci have no value, as nothing is fitted."""
    short = {item.locus for item in shortfalls(hypothesis)}
    values = [-math.inf if short.intersection(loci) else math.nan for loci in line_loci(hypothesis, lines(hypothesis))]
    return Likelihood(hypothesis, None, _by_line(hypothesis, values), math.nan)
