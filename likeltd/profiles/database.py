"""Many reference profiles, held compactly for searching."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from likeltd import limits
from likeltd.profiles.alleles import Allele
from likeltd.profiles.origin import Source
from likeltd.profiles.references import Profile


class GenotypeCodes:
    """Numbers the distinct genotypes as they are met. 0 is "untyped"."""

    def __init__(self) -> None:
        self._codes: dict[tuple[Allele, ...], int] = {(): 0}

    def __call__(self, alleles: tuple[Allele, ...]) -> int:
        """`alleles` are shortest first, as they are parsed."""
        code = self._codes.setdefault(alleles, len(self._codes))
        limits.check(code, limits.DATABASE_GENOTYPES, "different genotypes in the database")
        return code

    @property
    def genotypes(self) -> tuple[tuple[Allele, ...], ...]:
        return tuple(self._codes)


@dataclass(frozen=True, eq=False, repr=False)
class Database:
    """Profiles may be partial. A lone allele is not a homozygote here: its partner is unknown."""

    names: Sequence[str]
    loci: tuple[str, ...]
    genotypes: tuple[tuple[Allele, ...], ...]
    codes: NDArray[np.uint16]
    """[profiles, loci] places in `genotypes`."""
    skipped: tuple[str, ...] = ()
    """The rows that could not be read, and why."""
    notes: tuple[str, ...] = ()
    source: Source | None = None

    @classmethod
    def of(cls, people: Iterable[Profile]) -> "Database":
        people, code = list(people), GenotypeCodes()
        loci = tuple(dict.fromkeys(locus for person in people for locus in person.alleles))
        codes = [[code(alleles.get(at, ())) for at in loci] for alleles in (one.alleles for one in people)]
        array = np.array(codes, np.uint16).reshape(len(people), len(loci))
        source = people[0].source if people else None
        return cls([person.name for person in people], loci, code.genotypes, array, source=source)

    @cached_property
    def used_codes(self) -> list[list[int]]:
        """The genotypes that occur at each locus."""
        return [np.flatnonzero(np.bincount(column)).tolist() for column in self.codes.T]

    def alleles(self, index: int) -> dict[str, tuple[Allele, ...]]:
        """One profile, at the loci where it is typed."""
        return {locus: self.genotypes[code] for locus, code in zip(self.loci, self.codes[index], strict=True) if code}

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Database: {len(self):,} profiles at {len(self.loci)} loci; {len(self.skipped):,} rows skipped>"
