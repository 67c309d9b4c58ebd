"""Profiling kits: each locus's dye and fragment lengths."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from likeltd._values import assign, listing, number, one_of
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele
from likeltd.profiles.loci import by_locus
from likeltd.profiles.origin import Source

DYES = ("blue", "green", "yellow", "red", "purple", "orange", "aqua", "cyan")


def dye_name(text: str) -> str | None:
    """From a colour or its initial. Yellow is often drawn, and called, black."""
    word = text.strip().lower().replace("black", "yellow")
    return next((dye for dye in DYES if word in (dye, dye[0])), None)


@dataclass(frozen=True)
class KitLocus:
    """An allele's length is `offset`, plus `repeat_bases` for each repeat, plus its extra bases."""

    dye: str
    repeat_bases: int
    offset: float

    def __post_init__(self) -> None:
        assign(
            self,
            dye=one_of(dye_name(self.dye) or self.dye, DYES, "The dye"),
            repeat_bases=int(one_of(f"{self.repeat_bases:g}", "23456", "repeat_bases")),
            offset=number(self.offset, "The offset", -200, 1000),
        )

    def length(self, allele: Allele) -> float:
        return self.offset + allele.repeats * self.repeat_bases + allele.bases


@dataclass(frozen=True, repr=False)
class Kit:
    """Each locus's dye and fragment lengths. `read_kit` gives one."""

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
        "A kit file can be given too. (What R likeLTD calls `kit` is the population here.)"
    )


def repeat_bases(locus: str, kit: Kit | None = None) -> int:
    """The length of a locus's repeat unit; 4 where no kit says otherwise."""
    return next((one.loci[locus].repeat_bases for one in (kit, *built_in_kits()) if one and locus in one.loci), 4)
