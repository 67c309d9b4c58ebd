from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from likeltd._core.automaton import Integers
from likeltd._core.layout import DoseBlock, Floats, Lines, Packing
from likeltd._reference.problem import Penalties

lanes: int

def cpu_targets() -> list[str]: ...
def genotype_sum(packing: Packing, factors: Floats) -> tuple[Floats, Floats]: ...
def shift_and_add(source: Floats, starts: Integers, weights: Floats, out: Floats) -> None: ...
def best_scores(codes: NDArray[np.uint16], tables: Floats, best: Floats) -> None: ...

class DropoutLikelihood:
    def __init__(
        self,
        blocks: Sequence[DoseBlock],
        lines: Lines,
        contributors: int,
        replicates: int,
        loci: int,
        scaled_dropin: bool,
        penalties: Penalties,
    ) -> None: ...
    @property
    def log_penalty(self) -> float: ...
    @property
    def log_likelihoods(self) -> list[float]: ...
    def evaluate(self, parameters: Floats, gradient: Floats | None = None) -> float: ...
    def factors(self, block: int) -> Floats: ...

class DropoutCoordinates:
    def __init__(
        self,
        origin: Floats,
        scale: Floats,
        contributors: int,
        replicates: int,
        scaled_dropin: bool,
        largest_frequency: float,
    ) -> None: ...
    def to_parameters(self, x: Floats, parameters: Floats) -> None: ...
    def pull_back(self, gradient: Floats) -> None: ...
