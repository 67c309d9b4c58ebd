"""One hypothesis as plain numbers: what both the reference and the kernels are given.

Alleles are numbered from 0 at each locus, and contributors from 0 in the hypothesis.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from likeltd._values import assign, number

Genotype: TypeAlias = tuple[int, int]
Call: TypeAlias = Literal["present", "uncertain", "absent"]


@dataclass(frozen=True)
class Genetics:
    """Everything that the genotype priors at one locus depend on."""

    frequencies: tuple[float, ...]
    """After the sampling adjustment, before coancestry."""
    fst: float
    coancestry: str
    """`queried` or `full`."""
    queried: tuple[Genotype, ...]
    typed: tuple[Genotype, ...]
    """Everyone who has a role in the case and a genotype here, the queried included."""
    genotypes: tuple[Genotype | None, ...]
    """For each contributor; None if unprofiled here."""
    relative: int | None = None
    """The contributor who is related to a typed person, if any."""
    kin: Genotype | None = None
    """That typed person's genotype."""


@dataclass(frozen=True)
class Line:
    """One line of the result: a locus, or two linked loci."""

    loci: tuple[int, ...]
    sharing: tuple[tuple[tuple[int, ...], float], ...]
    """The number of alleles that the relative shares by descent at each locus, and its probability."""


@dataclass(frozen=True)
class DiscreteLocus:
    genetics: Genetics
    lengths: tuple[float, ...]
    """Fragment length of each allele, less the mean length."""
    calls: tuple[tuple[Call, ...], ...]
    """For each allele, in each replicate."""


@dataclass(frozen=True)
class Penalties:
    """The penalties on the discrete model's parameters. The defaults are those of Balding 2013.

    Each locus adjustment has a gamma density of mean 1 and shape `locus_shape`. Degradation and the
    drop-in constant have the factors exp(-rate * value); a rate of 0 removes one. The power has a
    normal density.
    """

    locus_shape: float = 50.0
    degradation_rate: float = 50.0
    dropin_rate: float = 2.0
    power_mean: float = -4.35
    power_sd: float = 0.38

    def __post_init__(self) -> None:
        assign(
            self,
            locus_shape=number(self.locus_shape, "locus_shape", 1, 1e6),
            degradation_rate=number(self.degradation_rate, "degradation_rate", 0, 1e6),
            dropin_rate=number(self.dropin_rate, "dropin_rate", 0, 1e6),
            power_mean=number(self.power_mean, "power_mean", -6, -2),
            power_sd=number(self.power_sd, "power_sd", 1e-3, 1e3),
        )


@dataclass(frozen=True)
class DiscreteProblem:
    """Contributors who have no dropout are not in it: their alleles are marked uncertain instead."""

    loci: tuple[DiscreteLocus, ...]
    lines: tuple[Line, ...]
    contributors: int
    replicates: int
    scaled_dropin: bool
    """Whether the drop-in probability carries the reference contributor's 1 - d_r."""
    penalties: Penalties


Designation: TypeAlias = tuple[int, int]
"""An allele's whole repeats and extra bases."""

STUTTER_STEPS = {"back": -1, "forward": 1, "double": -2}
"""How many repeats each kind of stutter lies from its parent."""


@dataclass(frozen=True)
class PeakLocus:
    genetics: Genetics
    alleles: tuple[Designation | None, ...]
    """None is the pool of the alleles that have no peak. Whole-repeat neighbours are next to each other."""
    lengths: tuple[float, ...]
    heights: tuple[tuple[float, ...] | None, ...]
    """For each replicate, each allele's height, or 0 for no peak. None where the locus was not tested."""
    threshold: float


@dataclass(frozen=True)
class PeakProblem:
    loci: tuple[PeakLocus, ...]
    lines: tuple[Line, ...]
    contributors: int
    replicates: int
    stutter: tuple[str, ...]
    """The kinds whose ratio is not 0."""
    dropin_probability: float
    dropin_decay: float
