"""Fit hypotheses: find the parameters that maximise each one's penalised likelihood."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from likeltd._core.threads import thread_count
from likeltd.errors import HypothesisError
from likeltd.inference.annealing import anneal
from likeltd.inference.climbing import Climber, single_threaded_blas
from likeltd.inference.findings import Convergence, Progress, Search
from likeltd.inference.likelihoods import likelihood_at
from likeltd.inference.maximising import AGREEING, SAME_PEAK, Maximiser
from likeltd.inference.results import Likelihood
from likeltd.models.catalogue import shortfalls, surfaces
from likeltd.models.explanation import describe
from likeltd.models.hypotheses import Hypothesis

CONTENDING = 6 * math.log(10)
"""Of a hypothesis's several surfaces, those whose first climbs end this close to the best are searched in full."""
ANNEALING_TOLERANCE = 0.01 * math.log(10)


def fit(
    hypothesis: Hypothesis,
    *,
    seed: int = Search.seed,
    backend: str = Search.backend,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Likelihood:
    """One hypothesis at its maximum. For a weight of evidence use `evaluate`, in which each fit helps the other."""
    if found := shortfalls(hypothesis):
        raise HypothesisError(describe(hypothesis, found))
    return fit_together([hypothesis], Search(seed, backend), threads, progress)[0]


def fit_together(
    hypotheses: Sequence[Hypothesis], search: Search, threads: int | None, progress: Progress | None
) -> list[Likelihood]:
    """Each surface is also started from each hypothesis's maximum, until none of them gains by it."""
    work = [0, 0]

    def on_work(done: int, planned: int) -> None:
        work[:] = work[0] + done, work[1] + planned
        if progress:
            progress(*work)

    with single_threaded_blas():
        sides = [
            [
                Maximiser(Climber(surface, thread_count(threads), on_work), np.random.default_rng(search.seed))
                for surface in surfaces(hypothesis, search.backend)
            ]
            for hypothesis in hypotheses
        ]
        offered: dict[tuple[Maximiser, Maximiser], float] = {}
        gained = True
        while gained:
            gained = False
            for side in sides:
                top = _highest(side).best.height
                for maximiser in side:
                    if maximiser.best.height >= top - CONTENDING:
                        maximiser.settle()
            for side, source in product(sides, map(_highest, sides)):
                best, top = source.best, _highest(side).best.height
                for to in side:
                    wanted = to is not source and (source in side or to.best.height >= top - CONTENDING)
                    if wanted and best.height > offered.get((to, source), -math.inf) + SAME_PEAK:
                        offered[to, source] = best.height
                        gained |= to.offer(to.surface.adopt(source.surface, best.x))
        return [_finish(_highest(side), search) for side in sides]


def _highest(side: list[Maximiser]) -> Maximiser:
    """Of those that tie, the last, which has the fewest parameters."""
    top = max(maximiser.best.height for maximiser in side)
    return next(maximiser for maximiser in reversed(side) if maximiser.best.height >= top - 1e-4)


def _finish(maximiser: Maximiser, search: Search) -> Likelihood:
    surface = maximiser.surface
    summit = maximiser.polished()
    if not math.isfinite(summit.height):
        raise HypothesisError(
            f"{surface.model.hypothesis} has a likelihood of 0 at every start. If parameters are fixed, such as "
            "a dropout of 0 or 1, they rule out this evidence: free them."
        )
    starts, agreeing, converged = maximiser.starts, maximiser.agreeing, maximiser.converged
    evaluations = maximiser.climber.evaluations
    if search.method == "annealing":
        # The result is the annealer's own. The maximum found above serves only to judge it.
        rng = np.random.default_rng(search.seed)
        start = next(iter(surface.designed_starts()))
        walks = [anneal(surface, start, search.annealing_steps, rng) for _ in range(AGREEING)]
        starts, evaluations = len(walks), evaluations + len(walks) * search.annealing_steps
        agreeing = sum(walk.height > summit.height - ANNEALING_TOLERANCE for walk in walks)
        converged = converged and agreeing > 0
        summit = max(walks, key=lambda walk: walk.height)
    convergence = Convergence(converged, starts, agreeing, evaluations, surface.at_limit(summit.x))
    return likelihood_at(surface.model, surface.vector(summit.x), convergence)
