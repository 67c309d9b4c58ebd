"""Local maximisation with SciPy's L-BFGS-B, from many starts at once."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
import scipy
from threadpoolctl import ThreadpoolController

from likeltd._core.layout import Floats
from likeltd._core.threads import check_wanted, map_on_threads
from likeltd.models.protocols import Objective, Surface

ROUGH = 1e-5
FINE = 1e-11
"""A climb ends when a step gains less than this in log likelihood."""
_REMEMBERED_STEPS = 12
_CLIFF = 1e6
"""Stands for a likelihood of 0, so that the line search can step back from it."""


@dataclass(frozen=True)
class Summit:
    x: Floats
    height: float
    """The natural log of the penalised likelihood."""


def load_optimiser() -> None:
    """SciPy takes longer to load than a small fit takes, so commands that fit nothing go without it."""
    import_module("scipy.optimize")


class _SingleThreadedBlas:
    """BLAS threads only slow L-BFGS-B's tiny matrices. The limit holds while any fit is running."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None
        self._controller = cache(ThreadpoolController)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        load_optimiser()  # it brings a BLAS of its own
        with self._lock:
            if not self._users:
                self._limit = self._controller().limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()


class Climber:
    """Each climb depends on its start alone, so the number of threads never changes a result.

    `on_work` is told how many more climbs have been done, and how many more are planned.
    """

    def __init__(
        self, surface: Surface[Any], threads: int = 1, on_work: Callable[[int, int], None] | None = None
    ) -> None:
        self.surface = surface
        self.evaluations = 0
        self._threads = max(min(threads, surface.useful_threads), 1)
        self._on_work = on_work or (lambda done, planned: None)
        self._bounds = list(zip(surface.lower.tolist(), surface.upper.tolist(), strict=True))
        self._idle: SimpleQueue[Objective] = SimpleQueue()

    def climb(self, starts: Iterable[Floats], tolerance: float = ROUGH) -> list[Summit]:
        starts = list(starts)
        self._on_work(0, len(starts))
        climb = partial(self._climb, tolerance=tolerance)
        if self._threads == 1 or len(starts) < 2:
            return self._collect(map(climb, starts))
        with closing(map_on_threads(climb, starts, self._threads)) as climbs:
            return self._collect(climbs)

    def _collect(self, climbs: Iterable[tuple[Summit, int]]) -> list[Summit]:
        summits = []
        for summit, evaluations in climbs:
            summits.append(summit)
            self.evaluations += evaluations
            self._on_work(1, 0)
        return summits

    def _climb(self, start: Floats, tolerance: float) -> tuple[Summit, int]:
        try:
            objective = self._idle.get_nowait()
        except Empty:
            objective = self.surface.objective()
        gradient = np.empty_like(start)
        best, lowest = start, math.inf
        # L-BFGS-B's tolerance is relative to the value. A large constant makes it absolute.
        offset = 1e4

        def value(x: Floats) -> float:
            nonlocal best, lowest
            check_wanted()
            depth = objective(x, gradient)
            if not depth < _CLIFF:
                gradient[:] = 0
                return _CLIFF
            if depth < lowest:
                best, lowest = x, depth
            return depth + offset

        info = scipy.optimize.fmin_l_bfgs_b(
            value,
            start,
            fprime=lambda _: gradient.copy(),
            bounds=self._bounds,
            m=_REMEMBERED_STEPS,
            factr=tolerance / offset / np.finfo(float).eps,
            pgtol=tolerance,
            maxiter=2000,
        )[2]
        self._idle.put(objective)
        return Summit(best, -lowest), info["funcalls"]
