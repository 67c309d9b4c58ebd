"""Add to a result what a court report shows beside the weight of evidence."""

from dataclasses import replace
from importlib.util import find_spec

from likeltd.inference.posteriors import likely_genotypes
from likeltd.inference.results import Result


def completed(result: Result, *, error_rate: bool = True, genotypes: bool = True, **binning: float | None) -> Result:
    """The result with its error rate and likely genotypes, where it lacks them. Nothing is refitted.

    `binning` can be the `resolution` and the `floor` of `error_rate`.
    """
    if error_rate and result.error_rate is None and find_spec("likeltd.match"):
        from likeltd.match.error_rates import with_error_rate

        result = with_error_rate(result, **binning)  # type: ignore[arg-type]
    if genotypes and not result.genotypes and result.defence.hypothesis.unknowns:
        result = replace(result, genotypes=likely_genotypes(result.defence))
    return result
