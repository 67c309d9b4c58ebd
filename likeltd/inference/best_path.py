"""The single most probable joint genotype, without listing them."""

from collections.abc import Sequence

import numpy as np

from likeltd._core.automaton import Integers, joint, person, table_copies
from likeltd._core.layout import Floats


def best_path(weighted: Sequence[tuple[float, Floats]], window: int, people: int) -> tuple[Integers, float]:
    """The copies [rows, people] with the largest sum over the chains of weight times product, and that sum.

    Weights are logs. The best completion within each chain bounds a depth-first search. For a single chain
    the bound is exact, and the first path is the answer.
    """
    one = person(window)
    moves = joint(one.moves, one.size, people)
    state, entry, following = moves[np.argsort(moves[:, 0], kind="stable")].T
    edges = np.searchsorted(state, np.arange(one.size**people + 1))
    with np.errstate(divide="ignore"):
        logs = np.log(np.stack([chain for _, chain in weighted], axis=1))
    completions = np.full((len(logs) + 1, *logs.shape[1:]), -np.inf)
    completions[-1][:, joint(one.finals, one.size, people)] = 0
    for row in reversed(range(len(logs))):
        completions[row] = np.maximum.reduceat(logs[row][:, entry] + completions[row + 1][:, following], edges[:-1], 1)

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
        options = slice(edges[here], edges[here + 1])
        extended = so_far[:, None] + logs[row][:, entry[options]]
        bounds = np.logaddexp.reduce(extended + completions[row + 1][:, following[options]])
        stack += [
            (bounds[index], following[options][index], extended[:, index], [*entries, entry[options][index]])
            for index in np.argsort(bounds)
            if bounds[index] > best
        ]
    return table_copies(people, window)[best_entries], float(np.exp(best))
