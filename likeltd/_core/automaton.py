"""The states and moves of a walk along a locus's alleles.

With stutter, a factor depends on neighbouring alleles. So a person's *state* is how many copies they have used,
with their copies of the earlier alleles that some factor still needs. An *entry* of an allele's table is their
copies of those alleles and of the allele itself. A *move* goes from a state, through an entry, to the next state.
The states and entries of several people are numbered in mixed radix, with person 0 as the lowest digit.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.intp]
Copies: TypeAlias = tuple[tuple[int, ...], ...]


@cache
def patterns(width: int) -> Copies:
    """Every way for one person to carry this many alleles, as copies of each."""
    return tuple(copies for copies in product(range(3), repeat=width) if sum(copies) <= 2)


def joint(rows: Integers, radix: int | Integers, people: int) -> Integers:
    """Every choice of one row for each person, as numbers in this radix. Each column may have its own."""
    combined = np.zeros((1, *rows.shape[1:]), np.intp)
    for place in range(people):
        combined = (rows[:, None] * radix**place + combined).reshape(-1, *rows.shape[1:])
    return combined


@lru_cache(maxsize=16)
def table_copies(people: int) -> Integers:
    """[3^people, people]: each person's copies, in the table of an allele that needs no memory."""
    return np.arange(3**people)[:, None] // 3 ** np.arange(people) % 3


@lru_cache(maxsize=64)
def entry_map(people: int, width: int, lags: tuple[int, ...]) -> NDArray[np.intc]:
    """For each entry of a table over `width` alleles, its place in one over just the alleles this far back."""
    few = patterns(len(lags))
    one = np.array([few.index(tuple(entry[-1 - lag] for lag in lags)) for entry in patterns(width)])
    return joint(one, len(few), people).astype(np.intc)


@dataclass(frozen=True, eq=False)
class Step:
    """What one person can do at one allele."""

    width: int
    """How many alleles an entry covers."""
    moves: Integers
    """[moves, 3] state, entry and next state."""
    sizes: Integers
    """[3] how many of each there are."""
    following: Copies
    """The next states: the copies used, then those remembered."""


@cache
def _step(states: Copies, kept: int) -> Step:
    entries = patterns(len(states[0]))
    moves = [
        (index, entries.index((*recent, n)), (used + n, *(*recent, n)[len(recent) + 1 - kept :]))
        for index, (used, *recent) in enumerate(states)
        for n in range(3 - used)
    ]
    following = tuple(sorted({state for _, _, state in moves}))
    numbered = [(state, entry, following.index(reached)) for state, entry, reached in moves]
    return Step(len(states[0]), np.array(numbered), np.array([len(states), len(entries), len(following)]), following)


@dataclass(frozen=True)
class Walk:
    """A walk that starts with no copy used, and ends with a table of 3^people totals.

    Its alleles' tables lie end to end in one array.
    """

    people: int
    memories: tuple[int, ...]
    """For each allele, how many of those just before it must be remembered there."""

    @cached_property
    def steps(self) -> list[Step]:
        steps: list[Step] = []
        for kept in (*self.memories[1:], 0):
            steps.append(_step(steps[-1].following if steps else ((0,),), kept))
        return steps

    @cached_property
    def bounds(self) -> Integers:
        """[alleles + 1] where each table begins."""
        return np.cumsum([0, *(len(patterns(memory + 1)) ** self.people for memory in self.memories)])

    @cached_property
    def rows(self) -> Integers:
        """The allele of each entry."""
        return np.repeat(np.arange(len(self.memories)), np.diff(self.bounds))

    @cached_property
    def current(self) -> NDArray[np.intc]:
        """The place of each entry in a table of its own allele alone."""
        return np.concatenate([entry_map(self.people, memory + 1, (0,)) for memory in self.memories])

    def table(self, row: int) -> slice:
        return slice(self.bounds[row], self.bounds[row + 1])
