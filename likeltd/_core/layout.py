"""The arrays that the kernels take, and how chains of alleles are laid out in vector lanes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from likeltd._core.automaton import joint, person

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intc]


@dataclass(frozen=True)
class Packing:
    """Chains laid end to end in the lanes. Each array is [steps, lanes]."""

    chains: int
    row: NDArray[np.intp]
    """Which of the chains' concatenated alleles sits here; -1 is padding."""
    first: Floats
    """1 where a chain begins, and in padding."""
    last: Indices
    """The number of the chain that ends here, or -1."""

    def spread(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Rearrange [alleles, ...] as [steps, ..., lanes], with zeros for padding."""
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
class Walk:
    """The automaton of several people, in the form that genotype_sum.pxi reads."""

    size: int
    radix: int
    moves: Indices
    leaf: Indices
    finals: Indices


@lru_cache(maxsize=16)
def walk(people: int, window: int = 1) -> Walk:
    one = person(window)
    leaf = joint(one.moves, one.size, min(people, 2))
    leaf = leaf[np.arange(len(leaf)) * 37 % len(leaf)]  # so that one move seldom waits for the last one's sum
    arrays = (one.moves, leaf, joint(one.finals, one.size, people))
    return Walk(one.size**people, one.size, *(np.ascontiguousarray(array, np.intc) for array in arrays))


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
    walk: Walk
    summed: Indices
    locus: Indices
    length: Floats
    frequency: Floats
    present: Floats
    absent: Floats
    copies: Floats
    prior: Floats


@dataclass(frozen=True)
class PeakBlock:
    """The chains of the peak-height model that sum over the same people. Shapes are in peak_factors.pxi."""

    packing: Packing
    walk: Walk
    summed: Indices
    current: Indices
    prior: Floats
    places: Indices
    maps: Indices
    patterns: Floats
    sources: Floats
    copies: Floats
    heights: Floats
    limits: Floats
