"""Bin each locus's strengths, and add the loci up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from likeltd import _core, limits
from likeltd._core.automaton import Integers
from likeltd._core.layout import Floats
from likeltd._core.threads import available_threads, map_on_threads
from likeltd.errors import LimitError

Rounding: TypeAlias = Literal["nearest", "down", "up"]

_CHUNK = 2**18
"""Bins in one thread's share of a long convolution."""


@dataclass(frozen=True, eq=False)
class Term:
    """One independent part of a match strength: a locus, or a linked pair. Impossible outcomes are left out."""

    strengths: Floats
    weights: Floats


def bin_numbers(strengths: Floats, resolution: float, rounding: Rounding) -> Integers:
    # Rounding to nine places keeps 0.3 / 0.1 in bin 3.
    scaled = np.rint(strengths * (1e9 / resolution)) / 1e9 + (0.5 if rounding == "nearest" else 0)
    numbers: Integers = (np.ceil(scaled) if rounding == "up" else np.floor(scaled)).astype(np.intp)
    return numbers


def check_bins(span: float, resolution: float) -> None:
    if not span / resolution < limits.BINS:
        raise LimitError(
            f"Too many bins: {span:.4g} bans at a resolution of {resolution:g} take {span / resolution:.3g}, and "
            f"the limit is {limits.BINS:,}. Use a coarser resolution or a higher floor."
        )


def binned(term: Term, resolution: float, rounding: Rounding) -> tuple[Integers, Floats]:
    """The occupied bins, in order, and their masses. The term's strengths must be in order."""
    numbers = bin_numbers(term.strengths, resolution, rounding)
    firsts = np.flatnonzero(np.concatenate([[True], numbers[1:] != numbers[:-1]]))
    return numbers[firsts], np.add.reduceat(term.weights, firsts)


def convolve(loci: Sequence[tuple[Integers, Floats]]) -> tuple[int, Floats]:
    """The number of the first bin of the sum, and the masses from there on."""
    spans = [int(bins[-1] - bins[0]) for bins, _ in loci]
    # A locus costs its occupied bins times the length so far, so narrow, crowded loci go first.
    order = sorted(range(len(loci)), key=lambda index: spans[index] / len(loci[index][0]))
    margin = max(spans)
    source, target = (np.zeros(sum(spans) + 1 + 2 * margin) for _ in range(2))
    source[margin], length = 1.0, 1
    for index in order:
        bins, masses = loci[index]
        length += spans[index]
        _shift_and_add(source, margin + bins[0] - bins, masses, target[margin : margin + length])
        source, target = target, source
    return sum(int(bins[0]) for bins, _ in loci), source[margin : margin + length]


def _shift_and_add(source: Floats, starts: Integers, masses: Floats, out: Floats) -> None:
    def chunk(at: int) -> None:
        _core.kernels.shift_and_add(source, starts + at, masses, out[at : at + _CHUNK])

    if len(out) <= _CHUNK:
        chunk(0)
    else:
        list(map_on_threads(chunk, range(0, len(out), _CHUNK), available_threads()))
