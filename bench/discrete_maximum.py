"""Does the default search find the maximum? 200 simulated cases, each against 50 independent random starts.

The search was tuned on other seeds. The starts here come from their own, broader distribution.
"""

import math
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import Targets
from simulated import varied_hypotheses

import likeltd
from likeltd.inference.climbing import FINE, Climber, single_threaded_blas
from likeltd.models.discrete.model import DiscreteModel
from likeltd.models.discrete.surface import DiscreteSurface

CASES, STARTS = 200, 50


def best_of_random_starts(hypothesis: likeltd.Hypothesis, rng: np.random.Generator) -> float:
    surface = DiscreteSurface(DiscreteModel(hypothesis, hypothesis.fixed))
    people, problem = len(surface.model.people), surface.model.problem
    points = [
        surface.point(
            level=rng.normal(0.3, 1.0, people),
            degradation=10 ** rng.uniform(-4, -1.5, people),
            replicate=rng.normal(0, 1.5, problem.replicates),
            adjustment=rng.uniform(0.8, 1.2, len(problem.loci)),
            power=rng.uniform(-5.5, -3),
            dropin=rng.uniform(0.05, 1.2),
        )
        for _ in range(STARTS)
    ]
    with single_threaded_blas():
        summits = Climber(surface).climb(map(surface.coordinates, points), FINE)
    return max(summit.height for summit in summits) / math.log(10)


def shortfall(seed: int) -> tuple[list[float], bool]:
    """How far each hypothesis's default maximum is below the random starts' best, in bans."""
    result = likeltd.evaluate(*varied_hypotheses(seed), threads=1)
    rng = np.random.default_rng([seed, 2])
    sides = result.prosecution, result.defence
    gaps = [best_of_random_starts(side.hypothesis, rng) - side.log10_likelihood for side in sides]
    return gaps, result.status == "ok"


def main() -> None:
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(shortfall, range(CASES)))
    gaps = np.array([gaps for gaps, _ in found])
    print(f"largest shortfall {gaps.max():.4f} bans (seed {gaps.max(axis=1).argmax()})")
    print(f"fits that beat all the random starts by 0.01 bans: {(gaps < -0.01).sum()} of {gaps.size}")
    print(f"cases reported as converged: {sum(ok for _, ok in found)} of {CASES}")
    targets = Targets()
    targets.at_least("cases with both maxima within 0.01 bans", (gaps.max(axis=1) <= 0.01).sum(), CASES - 1)
    targets.finish()


if __name__ == "__main__":
    main()
