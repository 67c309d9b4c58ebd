"""Refit a case with random people in the queried person's place (Balding 2013, section S2)."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from likeltd import limits
from likeltd._values import whole_number
from likeltd.errors import HypothesisError, InputError
from likeltd.inference.evaluation import evaluate
from likeltd.inference.findings import Progress, Refits, Search
from likeltd.inference.results import Result
from likeltd.models.hypotheses import Hypothesis
from likeltd.studies.parallel import as_finished, workers_for
from likeltd.studies.simulation import simulate_person

_BATCH_SECONDS = 0.3
"""Quick refits go to a worker several at a time, as each message carries the whole case."""


def _refit(sides: tuple[Hypothesis, ...], name: str, search: Search, numbers: range) -> list[tuple[int, float, bool]]:
    case, found = sides[0].case, []
    for number in numbers:
        stranger = simulate_person(name, case.population, case.loci, np.random.default_rng([search.seed, number]))
        swapped = case.with_profile(stranger)
        try:
            result = evaluate(
                *(replace(side, case=swapped) for side in sides), seed=search.seed, backend=search.backend, threads=1
            )
        except HypothesisError:  # X cannot be this person's relative, and this person cannot be the source
            found.append((number, -np.inf, True))
        else:
            found.append((number, result.woe, result.status != "not converged"))
    return found


def with_refits(result: Result, count: int, *, workers: int | None = None, progress: Progress | None = None) -> Result:
    """The same result, with the WoE of `count` people drawn from the population. Both sides are refitted."""
    limits.check(whole_number(count, "The number of refits", 1), limits.REFITS, "refits")
    if len(result.disputed) != 1:
        raise InputError("Refitting with non-contributors needs exactly one disputed person.")
    sides = result.prosecution.hypothesis, result.defence.hypothesis
    work = partial(_refit, sides, result.disputed[0], result.search)
    size = math.ceil(_BATCH_SECONDS / max(result.seconds, 0.03))
    batches = [range(start, min(start + size, count)) for start in range(0, count, size)]
    found: list[tuple[int, float, bool]] = []
    for batch in as_finished(work, batches, workers_for(max(result.seconds, 0.01) * count, workers)):
        found += batch
        if progress:
            progress(len(found), count)
    return replace(result, refits=Refits(tuple(woe for _, woe, _ in sorted(found)), sum(not ok for *_, ok in found)))
