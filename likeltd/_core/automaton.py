"""The states and moves of the genotype sum.

Walking along the alleles, each person's *state* is how many copies they have used, with their copies of
the last `window - 1` alleles. An *entry* of a factor table is their copies of the last `window` alleles,
the current one included. A window of 1 has no memory; stutter needs 2 to 4. States and entries are equal in
number, and those of several people are numbered in mixed radix, with person 0 as the lowest digit.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Person:
    entries: Integers
    """[size, window] copies, oldest allele first."""
    moves: Integers
    """[moves, 3] state, entry and next state. State 0 is the start."""
    finals: Integers
    """The states in which both copies are used."""

    @property
    def size(self) -> int:
        return len(self.entries)


@cache
def person(window: int) -> Person:
    entries = [copies for copies in product(range(3), repeat=window) if sum(copies) <= 2]
    states = [(used, *copies[1:]) for used in range(3) for copies in entries if not copies[0] and sum(copies) <= used]
    moves = [
        (index, entries.index((*recent, n)), states.index((used + n, *(*recent, n)[1:])))
        for index, (used, *recent) in enumerate(states)
        for n in range(3 - used)
    ]
    finals = [index for index, state in enumerate(states) if state[0] == 2]
    return Person(np.array(entries), np.array(moves), np.array(finals))


def joint(rows: Integers, radix: int, people: int) -> Integers:
    """Every choice of one row for each person, as numbers in this radix."""
    combined = np.zeros((1, *rows.shape[1:]), np.intp)
    for place in range(people):
        combined = (rows[:, None] * radix**place + combined).reshape(-1, *rows.shape[1:])
    return combined


@lru_cache(maxsize=16)
def table_copies(people: int, window: int = 1) -> Integers:
    """[entries, people]: each person's copies of the current allele."""
    one = person(window)
    digits = np.arange(one.size**people)[:, None] // one.size ** np.arange(people) % one.size
    return one.entries[:, -1].take(digits)
