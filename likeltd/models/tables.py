"""One locus's factor tables at given parameters: what a model hands over for genotype posteriors."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from likeltd import _core
from likeltd._core.automaton import Integers, Walk
from likeltd._core.layout import Floats, pack, rows_of
from likeltd._reference.problem import Genetics
from likeltd.genetics.priors import Descent, allele_priors
from likeltd.models.ladders import Ladder
from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case


@dataclass(frozen=True)
class LocusTables:
    ladder: Ladder
    """Every allele, with the genotype priors."""
    rows: Integers
    """The row for each allele of the ladder. Alleles that the model pools share one."""
    genetics: Genetics
    """The priors in terms of rows."""
    walk: Walk
    """Along the rows, over all who are unprofiled at this locus."""
    factors: Floats
    """One for each entry of the walk, without the priors. Each row has its own scale."""
    stand_in: Allele | None
    """An allele that the evidence does not show, and that fits as one outside the ladder would."""

    def priors(self, descent: Descent) -> Floats:
        """In the shape of `factors`."""
        return allele_priors(self.genetics, descent)[self.walk.rows, self.walk.current]


def stand_in(case: Case, ladder: Ladder) -> Allele | None:
    """The rarest allele that nothing in the case shows."""
    observed, shares = case.observed(ladder.locus), ladder.genetics.frequencies
    unseen = [(p, allele) for p, allele in zip(shares, ladder.alleles, strict=True) if p and allele not in observed]
    return min(unseen)[1] if unseen else None


def sum_chains(chains: Floats, walk: Walk) -> tuple[Floats, Floats]:
    """The log sum of each of these [chains, entries] along this walk, and the entries' posteriors."""
    if any(walk.memories):
        log_sums, posteriors = zip(*map(partial(_core.kernels.walk_sum, rows_of([walk])), chains), strict=True)
        return np.array(log_sums), np.array(posteriors)
    packing = pack([len(walk.memories)] * len(chains), _core.kernels.lanes)
    sums, tables = _core.kernels.genotype_sum(packing, packing.spread(chains.reshape(-1, 3**walk.people)))
    return sums, packing.gather(tables).reshape(chains.shape)
