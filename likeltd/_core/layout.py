"""The arrays that the kernels take, and how chains of tables are laid out in vector lanes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from likeltd._core.automaton import Step, Walk, entry_map, joint

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intc]
T = TypeVar("T")

_LEAF_MOVES = 1500
"""The innermost people's moves are listed together up to this many, which stay in the fastest cache."""


@dataclass(frozen=True)
class Packing:
    """Chains laid end to end in the lanes. Each array is [steps, lanes]."""

    chains: int
    row: NDArray[np.intp]
    """Which of the chains' concatenated tables sits here; -1 is padding."""
    first: Floats
    """1 where a chain begins, and in padding."""
    last: Indices
    """The number of the chain that ends here, or -1."""

    def spread(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Rearrange [tables, ...] as [steps, ..., lanes], with zeros for padding."""
        padded = np.concatenate([rows, np.zeros_like(rows[:1])])
        return np.ascontiguousarray(np.moveaxis(padded[self.row], 1, -1))

    def gather(self, tables: Floats) -> Floats:
        """The inverse of `spread`."""
        steps, lanes = np.nonzero(self.row >= 0)
        order = np.argsort(self.row[steps, lanes])
        return tables[steps[order], ..., lanes[order]]


def pack(lengths: Sequence[int], lanes: int, first_number: int = 0) -> Packing:
    """Place chains of these lengths, longest first, each in the emptiest lane."""
    used = [0] * lanes
    places = {}
    for chain in sorted(range(len(lengths)), key=lambda chain: -lengths[chain]):
        lane = used.index(min(used))
        places[chain] = used[lane], lane
        used[lane] += lengths[chain]
    row = np.full((max(used), lanes), -1, np.intp)
    first = np.ones(row.shape)
    last = np.full(row.shape, -1, np.intc)
    offset = 0
    for chain, length in enumerate(lengths):
        step, lane = places[chain]
        row[step : step + length, lane] = range(offset, offset + length)
        first[step + 1 : step + length, lane] = 0
        last[step + length - 1, lane] = first_number + chain
        offset += length
    return Packing(len(lengths), row, first, last)


@dataclass(frozen=True)
class Moves:
    """Several people's moves at one allele, in the form that stutter_walk.pxi reads."""

    sizes: tuple[int, ...]
    outer: Indices
    leaf: Indices
    current: Indices


@lru_cache(maxsize=64)
def _moves(step: Step, people: int) -> Moves:
    inner = min(people, int(math.log(_LEAF_MOVES, len(step.moves))))
    leaf = joint(step.moves, step.sizes, inner)
    # Shuffled, so that one move seldom waits for the last one's sum.
    leaf = leaf[np.argsort(np.arange(len(leaf)) * 37 % len(leaf), kind="stable")]
    outer = joint(step.moves, step.sizes, people - inner) * step.sizes**inner
    sizes = tuple((step.sizes**people).tolist())
    return Moves(sizes, outer.astype(np.intc), leaf.astype(np.intc), entry_map(people, step.width, (0,)))


@dataclass(frozen=True)
class Rows:
    """The alleles of one or more walks, end to end."""

    kinds: Sequence[Moves]
    which: Indices
    """[alleles] places in `kinds`."""


def rows_of(walks: Sequence[Walk]) -> Rows:
    kinds, which = numbered([step for walk in walks for step in walk.steps])
    return Rows([_moves(step, walks[0].people) for step in kinds], which)


def numbered(items: Sequence[T]) -> tuple[list[T], Indices]:
    """The distinct items, and which of them each item is."""
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return list(numbers), np.array([numbers[item] for item in items], np.intc)


@dataclass(frozen=True)
class Lines:
    """Each line's likelihood is a sum of terms, and each term is a weight times two chains' sums."""

    chains: int
    bounds: Indices
    """[lines + 1] where each line's terms begin."""
    factors: Indices
    """[terms, 2] chain numbers; the number `chains` stands for a factor of 1."""
    log_weight: Floats


@dataclass(frozen=True)
class DoseBlock:
    """The chains of the discrete model that sum over the same people. Shapes are in dropout_dose.pxi."""

    packing: Packing
    summed: Indices
    locus: Indices
    length: Floats
    frequency: Floats
    present: Floats
    absent: Floats
    copies: Floats
    prior: Floats


@dataclass(frozen=True)
class Positions:
    """The places where a peak is or could be, in the order of their alleles. Shapes are in peak_factors.pxi."""

    bounds: Indices
    counts: Indices
    """Of each one's sources."""
    maps: Sequence[Indices]
    map_numbers: Indices
    patterns: Floats
    sources: Floats
    copies: Floats
    heights: Floats
    limits: Floats


@dataclass(frozen=True)
class PeakBlock:
    """The chains of the peak-height model that sum over the same people. Shapes are in peak_runs.pxi."""

    packing: Packing
    summed: Indices
    chain: Indices
    run_bounds: Indices
    rows: Rows
    prior: Floats
    positions: Positions
