"""Profiling kits: each locus's dye and fragment lengths."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from likeltd._values import assign, listing
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele
from likeltd.profiles.loci import by_locus
from likeltd.profiles.origin import Source


@dataclass(frozen=True)
class KitLocus:
    dye: str
    repeat_bases: int
    offset: float

    def length(self, allele: Allele) -> float:
        return self.offset + allele.repeats * self.repeat_bases + allele.bases


@dataclass(frozen=True, repr=False)
class Kit:
    name: str
    loci: Mapping[str, KitLocus]
    source: Source | None = None

    def __post_init__(self) -> None:
        assign(self, loci=by_locus(self.loci.items()))

    def __repr__(self) -> str:
        return f"<Kit {self.name}: {len(self.loci)} loci>"


@cache
def built_in_kits() -> tuple[Kit, ...]:
    kits: dict[str, dict[str, KitLocus]] = {}
    for row in csv.DictReader(Path(__file__).with_name("kit_sizes.csv").read_text("utf-8").splitlines()):
        locus = KitLocus(row["dye"], int(row["repeat_bases"]), float(row["offset"]))
        kits.setdefault(row["kit"], {})[row["locus"]] = locus
    return tuple(Kit(name, loci) for name, loci in kits.items())


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.replace("+", "plus")).lower()


def named_kit(name: str) -> Kit:
    for kit in built_in_kits():
        if _key(kit.name) == _key(name):
            return kit
    raise InputError(
        f"There is no kit called {name!r}. The kits are: {listing(kit.name for kit in built_in_kits())}. "
        "(What R likeLTD calls `kit` is the population here.)"
    )


def repeat_bases(locus: str) -> int:
    """The length of a locus's repeat unit; 4 where no kit says otherwise."""
    return next((kit.loci[locus].repeat_bases for kit in built_in_kits() if locus in kit.loci), 4)
