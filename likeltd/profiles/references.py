"""A reference profile: one person's genotypes."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from likeltd._values import FrozenMap, assign, listing, one_of
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele
from likeltd.profiles.evidence import AllelesByLocus, autosomal_alleles, other_markers
from likeltd.profiles.loci import by_locus
from likeltd.profiles.origin import Source, checked_name, located, located_map

ROLES = ("queried", "known", "non-contributor")


def at_most_two(alleles: tuple[Allele, ...]) -> tuple[Allele, ...]:
    if len(alleles) > 2:
        raise InputError(
            f"a reference has one or two alleles, not {listing(alleles)}. "
            "Correct it, or empty the cell and exclude the locus."
        )
    return alleles


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Profile:
    """One person. A single allele at a locus is a homozygote; no allele means untyped there."""

    __match_args__ = ("name", "genotypes", "role")

    name: str
    role: str | None
    """The role that the file gave: `queried`, `known` or `non-contributor`."""
    left_out: tuple[str, ...]
    notes: tuple[str, ...]
    source: Source | None
    _loci: tuple[str, ...]
    """The people of one file share this, so that each needs only a tuple of their alleles."""
    _written: tuple[tuple[Allele, ...], ...]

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
            given = by_locus((locus, alleles) for locus, alleles in autosomal_alleles(genotypes) if alleles)
            loci, role = tuple(given), role and one_of(role, ROLES, "The role")
            written = located_map(at_most_two, given.values(), loci.__getitem__)
        assign(self, **vars(parsed_profile(name, loci, written, other_markers(genotypes), role, source, tuple(notes))))

    @property
    def alleles(self) -> dict[str, tuple[Allele, ...]]:
        """As they were written: one allele where only one was."""
        return {locus: own for locus, own in zip(self._loci, self._written, strict=True) if own}

    @cached_property
    def genotypes(self) -> Mapping[str, tuple[Allele, Allele]]:
        """The pair at each typed locus, shorter first."""
        return FrozenMap((locus, (own[0], own[-1])) for locus, own in self.alleles.items())

    @cached_property
    def lone(self) -> tuple[str, ...]:
        """The loci at which only one allele was written."""
        return tuple(locus for locus, own in self.alleles.items() if len(own) == 1)

    def without_role(self) -> "Profile":
        bare = copy(self)
        assign(bare, role=None)
        return bare

    def _key(self) -> tuple[object, ...]:
        return self.name, self.genotypes, self.role, self.lone, self.left_out, self.notes, self.source

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Profile) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"Profile(name={self.name!r}, genotypes={self.genotypes!r}, role={self.role!r})"


def parsed_profile(
    name: str,
    loci: tuple[str, ...],
    written: Iterable[tuple[Allele, ...]],
    left_out: tuple[str, ...],
    role: str | None,
    source: Source | None,
    notes: tuple[str, ...],
) -> Profile:
    """From parts that are already checked, as a reader has them."""
    person = Profile.__new__(Profile)
    own = vars(person)  # quicker than `assign`
    own["name"], own["role"], own["source"], own["notes"] = name, role, source, notes
    own["_loci"], own["_written"], own["left_out"] = loci, tuple(written), left_out
    return person
