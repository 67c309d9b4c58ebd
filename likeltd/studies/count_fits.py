"""Fit a case with each plausible number of contributors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from likeltd import limits
from likeltd.errors import HypothesisError, InputError, LimitError
from likeltd.inference.evaluation import evaluate
from likeltd.inference.fitting import fit
from likeltd.models.hypotheses import defence_hypothesis, prosecution_hypothesis, stain_hypothesis
from likeltd.profiles.case import Case
from likeltd.studies.inspection import CountFit, Inspection


def _count_fit(
    case: Case, unknowns: int, options: dict[str, Any], relative: dict[str, Any], search: dict[str, Any]
) -> CountFit:
    total = unknowns + len(case.queried + case.known)
    if not case.queried:
        found = fit(stain_hypothesis(case, total, **options), **search)
        return CountFit(
            total,
            unknowns,
            options["dropin"],
            None,
            found.log10_likelihood,
            None,
            "ok" if found.converged else "not converged",
        )
    sides = prosecution_hypothesis(case, unknowns, **options), defence_hypothesis(case, unknowns, **relative, **options)
    result = evaluate(*sides, **search)
    figures = result.prosecution.log10_likelihood, result.defence.log10_likelihood, result.woe
    return CountFit(total, unknowns, options["dropin"], *figures, result.status)


def with_count_fits(
    inspection: Inspection,
    options: Mapping[str, Any] | None = None,
    relative: Mapping[str, Any] | None = None,
    **search: Any,
) -> Inspection:
    """Fit each suggested number of contributors, one fewer and one more.

    `options` and `relative` are keyword arguments of the hypotheses, and `search` those of `evaluate`. All
    the fits have drop-in unless `options` says otherwise, so that their likelihoods can be compared.
    """
    case, counts = inspection.case, [one.unknowns for one in inspection.suggestions]
    if len(case.queried) > 1:
        raise InputError("Fits by number of contributors take one queried person, or none.")
    fits, options = [], {"dropin": True, **(options or {})}
    for unknowns in range(max(counts[0] - 1, not inspection.contributors), min(counts[-1] + 1, limits.UNPROFILED) + 1):
        try:
            fits.append(_count_fit(case, unknowns, options, dict(relative or {}), search))
        except (HypothesisError, LimitError) as error:
            status = "past the limit" if isinstance(error, LimitError) else "too few people"
            fits.append(
                CountFit(unknowns + len(inspection.contributors), unknowns, options["dropin"], None, None, None, status)
            )
    return replace(inspection, fits=tuple(fits))
