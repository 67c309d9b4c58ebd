"""What a model offers to the maximiser."""

from collections.abc import Callable, Iterable
from typing import Protocol, Self, TypeAlias

import numpy as np

from likeltd._core.layout import Floats

Objective: TypeAlias = Callable[[Floats, Floats], float]
"""Returns minus the log penalised likelihood at its first argument, and puts the gradient in its second."""


class Surface(Protocol):
    """A likelihood over a box, in coordinates where one unit is about one standard error."""

    lower: Floats
    upper: Floats
    useful_threads: int
    """How many threads pay for themselves and fit in memory."""
    ruggedness: int
    """Roughly how many ways there are for local maxima to arise: the contributors with a dose to fit."""

    def objective(self) -> Objective:
        """A new objective, for use by one thread."""

    def designed_starts(self) -> Iterable[Floats]: ...

    def random_start(self, rng: np.random.Generator) -> Floats: ...

    def escapes(self, x: Floats) -> Iterable[Floats]:
        """Starts that differ from a local maximum in one telling way."""

    def adopt(self, other: Self, x: Floats) -> Iterable[Floats]:
        """Starts made from the maximum of another hypothesis about the same case."""
