"""Does the default search find the maximum? Simulated cases, each against many independent random starts.

Argument: `discrete` or `peak-height`. The search was tuned on other seeds, and the starts here come from their
own, broader distribution. In the peak-height model, each choice of stutters gets all the starts.
"""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from common import Targets
from simulated import varied_hypotheses

import likeltd
from likeltd.inference.climbing import Climber, single_threaded_blas
from likeltd.models.catalogue import surfaces

CASES_AND_STARTS = {"discrete": (range(4000, 4200), 50), "peak-height": (range(100), 20)}


def random_point(surface, rng: np.random.Generator) -> np.ndarray:
    problem = surface.model.problem
    if surface.model.hypothesis.model == "discrete":
        return surface.point(
            rng.normal(0.3, 1.0, problem.contributors),
            10 ** rng.uniform(-4, -1.5, problem.contributors),
            rng.normal(0, 1.5, problem.replicates),
            rng.uniform(0.8, 1.2, len(problem.loci)),
            rng.uniform(-5.5, -3),
            rng.uniform(0.05, 1.2),
        )
    totals = [sum(run or ()) for locus in problem.loci for run in locus.heights]
    return surface.point(
        np.sqrt(rng.dirichlet(np.full(problem.contributors, 0.8))),
        math.log(np.mean(totals) / 2) + rng.normal(0, 0.3, problem.replicates),
        math.log(rng.uniform(0.1, 0.8)),
        math.log(rng.uniform(0.4, 1)),
        np.sqrt(rng.uniform(0.001, [0.25, 0.06, 0.03])),
    )


def best_of_random_starts(hypothesis: likeltd.Hypothesis, starts: int, rng: np.random.Generator) -> float:
    heights = []
    with single_threaded_blas():
        for surface in surfaces(hypothesis):
            points = [surface.coordinates(random_point(surface, rng)) for _ in range(starts)]
            heights += [summit.height for summit in Climber(surface).climb(points, 1e-7)]
    return max(heights) / math.log(10)


def shortfall(model: str, seed: int) -> tuple[list[float], bool]:
    """How far each hypothesis's default maximum is below the random starts' best, in bans."""
    result = likeltd.evaluate(*varied_hypotheses(seed, model), threads=1)
    rng, starts = np.random.default_rng([seed, 2]), CASES_AND_STARTS[model][1]
    sides = result.prosecution, result.defence
    gaps = [best_of_random_starts(side.hypothesis, starts, rng) - side.log10_likelihood for side in sides]
    return gaps, result.status == "ok"


def main(model: str) -> None:
    seeds = CASES_AND_STARTS[model][0]
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(partial(shortfall, model), seeds))
    gaps = np.array([gaps for gaps, _ in found])
    print(f"largest shortfall {gaps.max():.4f} bans (seed {seeds[gaps.max(axis=1).argmax()]})")
    print(f"fits that beat all the random starts by 0.01 bans: {(gaps < -0.01).sum()} of {gaps.size}")
    print(f"cases reported as converged: {sum(ok for _, ok in found)} of {len(seeds)}")
    targets = Targets()
    targets.at_least("cases with both maxima within 0.01 bans", (gaps.max(axis=1) <= 0.01).sum(), len(seeds) - 1)
    targets.finish()


if __name__ == "__main__":
    main(sys.argv[1])
