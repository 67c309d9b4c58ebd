"""Split a hypothesis into the genotype sums that the kernel takes, and say how they recombine."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from math import log, prod

import numpy as np

from likeltd import _core
from likeltd._core.layout import Lines, Packing, pack
from likeltd._reference.problem import Genetics, Line
from likeltd.genetics.priors import Descent, descents


@dataclass(frozen=True)
class Chain:
    """One genotype sum: a locus, with one of the ways in which a relative can share alleles there."""

    locus: int
    descent: Descent


def plan_chains(loci: Sequence[Genetics], lines: Sequence[Line]) -> tuple[list[list[Chain]], Lines]:
    """The chains, in blocks that sum over the same people, and the lines in terms of their running numbers."""
    needed = {key for line in lines for shared, _ in line.sharing for key in zip(line.loci, shared, strict=True)}
    blocks = defaultdict(list)
    for locus, z in sorted(needed):
        for descent in descents(loci[locus], z):
            blocks[descent.summed].append(Chain(locus, descent))
    chains = [chain for block in blocks.values() for chain in block]
    numbers = defaultdict(list)
    for number, chain in enumerate(chains):
        numbers[chain.locus, chain.descent.shared].append(number)

    bounds, factors, log_weights = [0], [], []
    for line in lines:
        for shared, chance in line.sharing:
            for choice in product(*(numbers[key] for key in zip(line.loci, shared, strict=True))):
                factors.append((*choice, len(chains))[:2])
                log_weights.append(log(chance * prod(chains[number].descent.chance for number in choice)))
        bounds.append(len(factors))
    terms = Lines(len(chains), np.array(bounds, np.intc), np.array(factors, np.intc), np.array(log_weights))
    return list(blocks.values()), terms


def pack_blocks(blocks: Sequence[Sequence[Chain]], lengths: Sequence[int]) -> list[Packing]:
    """`lengths` is the number of tables at each locus."""
    firsts = accumulate(map(len, blocks), initial=0)
    return [
        pack([lengths[chain.locus] for chain in block], _core.kernels.lanes, first)
        for block, first in zip(blocks, firsts, strict=False)
    ]
