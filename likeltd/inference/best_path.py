"""The single most probable joint genotype, without listing them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from likeltd._core.automaton import Integers, Step, Walk, joint, table_copies
from likeltd._core.layout import Floats


@lru_cache(maxsize=16)
def _by_state(step: Step, people: int) -> tuple[Integers, Integers, Integers]:
    """Where each state's moves begin, and the moves' entries and next states."""
    moves = joint(step.moves, step.sizes, people)
    state, entry, following = moves[np.argsort(moves[:, 0], kind="stable")].T.copy()
    return np.searchsorted(state, np.arange(step.sizes[0] ** people + 1)), entry, following


def best_path(weighted: Sequence[tuple[float, Floats]], walk: Walk) -> tuple[Integers, float]:
    """The copies [rows, people] with the largest sum over the chains of weight times product, and that sum.

    Weights are logs. The best completion within each chain bounds a depth-first search. For a single chain
    the bound is exact, and the first path is the answer.
    """
    moves = [_by_state(step, walk.people) for step in walk.steps]
    with np.errstate(divide="ignore"):
        logs = np.split(np.log([chain for _, chain in weighted]), walk.bounds[1:-1], axis=1)
    completions = [np.full((len(weighted), 3**walk.people), -np.inf)]
    completions[0][:, -1] = 0
    for table, (edges, entry, following) in zip(logs[::-1], moves[::-1], strict=True):
        reached = table.take(entry, 1) + completions[0].take(following, 1)
        completions.insert(0, np.maximum.reduceat(reached, edges[:-1], 1))

    best, best_entries = -np.inf, []
    stack: list[tuple[float, int, Floats, list[int]]] = [(np.inf, 0, np.array([weight for weight, _ in weighted]), [])]
    while stack:
        bound, here, so_far, entries = stack.pop()
        row = len(entries)
        if bound <= best + 1e-9:
            continue
        if row == len(logs):
            best, best_entries = bound, entries
            continue
        edges, entry, following = moves[row]
        entry, following = (column[edges[here] : edges[here + 1]] for column in (entry, following))
        extended = so_far[:, None] + logs[row][:, entry]
        bounds = np.logaddexp.reduce(extended + completions[row + 1][:, following])
        stack += [
            (bounds[index], following[index], extended[:, index], [*entries, entry[index]])
            for index in np.argsort(bounds)
            if bounds[index] > best
        ]
    return table_copies(walk.people)[walk.current[walk.bounds[:-1] + best_entries]], float(np.exp(best))
