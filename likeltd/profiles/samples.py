"""A sample as an instrument reports it, before any allele is called."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from likeltd._values import FrozenMap, assign, number
from likeltd.profiles.loci import by_locus
from likeltd.profiles.origin import checked_name, located


class Peak(NamedTuple):
    """One peak as an instrument reports it: its height in RFU, and its size in bases."""

    label: str
    """An allele, or a word such as OL."""
    height: float | None = None
    size: float | None = None


@dataclass(frozen=True, init=False)
class Sample:
    """`peaks` gives each tested locus a mapping from allele to height, or a list of Peak."""

    name: str
    peaks: Mapping[str, tuple[Peak, ...]]
    dyes: Mapping[str, str]

    def __init__(
        self,
        name: str,
        peaks: Mapping[str, Mapping[Any, float] | Iterable[Peak]],
        dyes: Mapping[str, str] = FrozenMap(),
    ) -> None:
        assign(self, name=checked_name(name, "sample"), dyes=by_locus(dyes.items()))
        with located(f"sample {self.name}"):
            assign(self, peaks=by_locus((locus, _peaks(locus, given)) for locus, given in peaks.items()))


def checked_height(height: float, name: str) -> float:
    return number(height, name, 0, 1e7)


def _peaks(locus: str, given: Mapping[Any, float] | Iterable[Peak]) -> tuple[Peak, ...]:
    peaks = tuple(Peak(str(a), height) for a, height in given.items()) if hasattr(given, "items") else tuple(given)
    for peak in peaks:
        if peak.height is not None:
            checked_height(peak.height, f"{locus}: the height of {peak.label}")
    return peaks
