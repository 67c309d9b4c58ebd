"""The simulated annealing of Balding 2013 ("Parameter Estimation")."""

import math
from typing import Any

import numpy as np

from likeltd._core.layout import Floats
from likeltd.inference.climbing import Summit
from likeltd.models.protocols import Surface


def anneal(surface: Surface[Any], start: Floats, steps: int, rng: np.random.Generator) -> Summit:
    """The best point met in a random walk that accepts a step with probability exp((L' - L) / t).

    L is the log penalised likelihood, and t = (1 - i / n)^3 at step i of n.
    """
    objective, unused = surface.objective(), np.empty_like(start)
    here = best = Summit(start, -objective(start, unused))
    stride = 2.4 / math.sqrt(len(start))
    for step in range(steps):
        temperature = (1 - step / steps) ** 3
        jump = rng.normal(0, stride * math.sqrt(temperature) * 4 ** rng.uniform(-1, 1), len(start))
        x = np.clip(here.x + jump, surface.lower, surface.upper)
        there = Summit(x, -objective(x, unused))
        if there.height - here.height > -temperature * rng.exponential():
            here = there
        if here.height > best.height:
            best = here
    return best
