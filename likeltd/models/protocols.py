"""What a model offers to the code that maximises it and draws conclusions from it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeAlias, TypeVar

import numpy as np

from likeltd._core.layout import Floats
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import AnyParameters
from likeltd.models.tables import LocusTables

S_contra = TypeVar("S_contra", contravariant=True)

BACKENDS = ("fast", "reference")

Objective: TypeAlias = Callable[[Floats, Floats], float]
"""Returns minus the log penalised likelihood at its first argument, and puts the gradient in its second."""


class Evaluator(Protocol):
    """A likelihood in natural logs, as a function of a parameter vector."""

    @property
    def log_likelihoods(self) -> list[float]:
        """By line, at the parameters last evaluated."""

    @property
    def log_penalty(self) -> float: ...

    def evaluate(self, parameters: Floats, gradient: Floats | None = None) -> float: ...


class Model(Protocol):
    """One hypothesis as numbers."""

    hypothesis: Hypothesis

    @property
    def people(self) -> Sequence[str]:
        """The contributors who have parameters, in the order in which the loci number them."""

    def likelihood(self) -> Evaluator:
        """A new evaluator, for use by one thread."""

    def complete_vector(self) -> Floats:
        """The parameters that the model was given."""

    def parameters(self, vector: Floats) -> AnyParameters: ...

    def own_dropout(self, vector: Floats) -> dict[str, tuple[float, ...]]: ...

    def impossible_loci(self, vector: Floats) -> set[str]:
        """Where the likelihood can be truly 0 at these parameters, and not just too small to compute."""

    def tables(self, vector: Floats) -> list[LocusTables]: ...


class Surface(Protocol[S_contra]):
    """A likelihood over a box, in coordinates where one unit is about one standard error."""

    lower: Floats
    upper: Floats
    useful_threads: int
    """How many threads pay for themselves and fit in memory."""
    ruggedness: int
    """Roughly how many ways there are for local maxima to arise: the contributors with a dose to fit."""

    @property
    def model(self) -> Model: ...

    def vector(self, x: Floats) -> Floats:
        """The model's parameter vector at x."""

    def at_limit(self, x: Floats) -> tuple[str, ...]:
        """The fitted parameters that sit at an end of their range, in words."""

    def objective(self) -> Objective:
        """A new objective, for use by one thread."""

    def designed_starts(self) -> Iterable[Floats]: ...

    def random_start(self, rng: np.random.Generator) -> Floats: ...

    def escapes(self, x: Floats) -> Iterable[Floats]:
        """Starts that differ from a local maximum in one telling way."""

    def adopt(self, other: S_contra, x: Floats) -> Iterable[Floats]:
        """Starts made from the maximum of another surface of the same kind, for the same case."""
