"""One locus's factor tables at given parameters: what a model hands over for genotype posteriors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likeltd import _core
from likeltd._core.automaton import Integers, joint, person
from likeltd._core.layout import Floats, pack, walk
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
    """The row of `factors` for each allele of the ladder. Alleles that the model pools share one."""
    genetics: Genetics
    """The priors in terms of rows."""
    factors: Floats
    """[rows, entries], without the priors, over all who are unprofiled at this locus. Each row has its own scale."""
    window: int
    stand_in: Allele | None
    """An allele that the evidence does not show, and that fits as one outside the ladder would."""

    def priors(self, descent: Descent) -> Floats:
        """In the shape of `factors`."""
        current = joint(person(self.window).entries[:, -1], 3, len(descent.summed))
        return allele_priors(self.genetics, descent)[:, current]


def stand_in(case: Case, ladder: Ladder) -> Allele | None:
    """The rarest allele that nothing in the case shows."""
    observed, shares = case.observed(ladder.locus), ladder.genetics.frequencies
    unseen = [(p, allele) for p, allele in zip(shares, ladder.alleles, strict=True) if p and allele not in observed]
    return min(unseen)[1] if unseen else None


def sum_chains(chains: Sequence[Floats], people: int, window: int) -> tuple[Floats, Floats]:
    """Each chain's log sum, and the posteriors [chains, rows, entries], for chains of one shape."""
    packing = pack([len(chain) for chain in chains], _core.kernels.lanes)
    log_sums, posteriors = _core.kernels.genotype_sum(
        packing, walk(people, window), packing.spread(np.concatenate(chains))
    )
    return log_sums, packing.gather(posteriors).reshape(len(chains), *chains[0].shape)
