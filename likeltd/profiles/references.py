"""A reference profile: one person's genotypes."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field

from likeltd._values import assign, listing, one_of
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele
from likeltd.profiles.evidence import AllelesByLocus, autosomal_alleles, other_markers
from likeltd.profiles.loci import by_locus, locus_name
from likeltd.profiles.origin import Source, checked_name, located

ROLES = ("queried", "known", "non-contributor")


@dataclass(frozen=True, init=False)
class Profile:
    """One person. A single allele at a locus is a homozygote; no allele means untyped there."""

    name: str
    genotypes: Mapping[str, tuple[Allele, Allele]]
    role: str | None
    """The role that the file gave: `queried`, `known` or `non-contributor`."""
    lone: tuple[str, ...] = field(repr=False)
    """The loci at which only one allele was written."""
    left_out: tuple[str, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    source: Source | None = field(repr=False)

    def __init__(
        self,
        name: str,
        genotypes: AllelesByLocus,
        role: str | None = None,
        source: Source | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        name = checked_name(name, "person")
        with located(name):
            pairs, lone = {}, []
            for locus, alleles in autosomal_alleles(genotypes):
                if len(alleles) == 2:
                    pairs[locus] = alleles
                elif len(alleles) == 1:
                    pairs[locus] = alleles * 2
                    lone.append(locus_name(locus))
                elif alleles:
                    raise InputError(
                        f"{locus}: a reference has one or two alleles, not {listing(alleles)}. "
                        "Correct it, or empty the cell and exclude the locus."
                    )
            assign(
                self,
                name=name,
                genotypes=by_locus(pairs.items()),
                role=role and one_of(role, ROLES, "The role"),
                lone=tuple(lone),
                left_out=other_markers(genotypes),
                notes=tuple(notes),
                source=source,
            )

    @property
    def alleles(self) -> dict[str, tuple[Allele, ...]]:
        """As they were written: one allele where only one was."""
        return {locus: pair[: 1 if locus in self.lone else 2] for locus, pair in self.genotypes.items()}

    def without_role(self) -> "Profile":
        bare = copy(self)
        assign(bare, role=None)
        return bare
