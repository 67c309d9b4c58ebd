"""The samples that a file holds, whatever its layout, as peaks or as reference profiles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, starmap, zip_longest
from typing import Any, NamedTuple, TypeVar

from likeltd._values import FrozenMap, listing, memoised
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele, parse_alleles
from likeltd.profiles.evidence import other_markers
from likeltd.profiles.loci import is_autosomal
from likeltd.profiles.origin import Source, check_distinct, checked_name, located_map
from likeltd.profiles.references import Profile, at_most_two, parsed_profile
from likeltd.profiles.samples import Peak, Sample

T = TypeVar("T")


class Peaks(NamedTuple):
    """One locus's peaks, field by field, since a reference needs little but the labels."""

    labels: Sequence[str]
    heights: Sequence[float | None] = ()
    """This and `sizes` are empty if the file has none."""
    sizes: Sequence[float | None] = ()


class Reading(NamedTuple):
    """What a file says of one sample, not yet parsed."""

    markers: tuple[str, ...]
    """By their standard names."""
    entries: Sequence[str]
    """The cells of each marker."""
    line: Callable[[int], int] | None = None
    """Where in the file the nth marker is."""
    dyes: Sequence[str] = ()


class _Selection(NamedTuple):
    wanted: tuple[bool, ...]
    """For each marker. A repeated one is wanted the first time only."""
    loci: tuple[str, ...]
    left_out: tuple[str, ...]
    repeats: tuple[tuple[int, int], ...]
    """Where an autosomal locus is first, and where it is again."""


@lru_cache(maxsize=256)
def _selection(markers: tuple[str, ...], excluded: frozenset[str]) -> _Selection:
    first: dict[str, int] = {}
    repeats = tuple((first[at], n) for n, at in enumerate(markers) if is_autosomal(at) and first.setdefault(at, n) != n)
    wanted = tuple(first.get(at) == n and at not in excluded for n, at in enumerate(markers))
    left_out = other_markers(at for at in markers if at not in excluded)
    return _Selection(wanted, tuple(compress(markers, wanted)), left_out, repeats)


def _place(name: str, reading: Reading, at: int) -> str:
    return (f"line {reading.line(at)}: " if reading.line else "") + f"{name}: {reading.markers[at]}"


@dataclass(frozen=True)
class Export:
    """Samples are parsed only when they are asked for, so a ladder or a control cannot get in the way."""

    samples: Mapping[str, Any]
    """Where each is in the file, in the form that `reading` takes."""
    reading: Callable[[Any], Reading]
    parse: Callable[[str], Peaks]
    """Of one of a reading's entries."""
    one_stain: bool = False
    """Whether the samples are all replicates of one stain."""
    roles: Mapping[str, str | None] = FrozenMap()
    unread: tuple[str, ...] = ()

    def _check_same(self, name: str, reading: Reading, pair: tuple[int, int]) -> None:
        entries = [reading.entries[at] for at in pair]
        first, again = located_map(self.parse, entries, lambda at: _place(name, reading, pair[at]))
        if first != again:
            raise InputError(
                f"{_place(name, reading, pair[1])}: the locus is given twice, and the two differ. Remove one, or if "
                "they are two samples, give each its own name."
            )

    def _parsed(self, name: str, reading: Reading, chosen: _Selection, parse: Callable[[str], T]) -> list[T]:
        """The chosen loci. Any locus, even an excluded one, may be repeated only if it says the same."""
        parsed = located_map(
            parse,
            compress(reading.entries, chosen.wanted),
            lambda at: _place(name, reading, reading.markers.index(chosen.loci[at])),
        )
        for pair in chosen.repeats:
            self._check_same(name, reading, pair)
        return parsed

    def sample(self, name: str) -> Sample:
        reading = self.reading(self.samples[name])
        chosen = _selection(reading.markers, frozenset())
        parsed = self._parsed(name, reading, chosen, self.parse)
        peaks = {locus: starmap(Peak, zip_longest(*own)) for locus, own in zip(chosen.loci, parsed, strict=True)}
        dyes = dict(zip(reading.markers, reading.dyes, strict=False))
        return Sample(name, {marker: peaks.get(marker, ()) for marker in reading.markers}, dyes)

    def profiles(self, excluded: frozenset[str], source: Source | None, notes: tuple[str, ...]) -> list[Profile]:
        """Every sample as a reference. Heights are not used, so stutter or noise would pass for an allele."""
        lopsided: set[str] = set()

        def alleles(entry: str) -> tuple[Allele, ...]:
            labels, heights, _ = self.parse(entry)
            if (heights := sorted(filter(None, heights))) and heights[0] < 0.25 * heights[-1]:
                lopsided.add(entry)
            return at_most_two(parse_alleles(labels))

        people, remembered, renamed = [], memoised(alleles), False
        for given, where in self.samples.items():
            name, reading, own = checked_name(given, "person"), self.reading(where), notes
            chosen = _selection(reading.markers, excluded)
            written = self._parsed(name, reading, chosen, remembered)
            if lopsided and not lopsided.isdisjoint(reading.entries):
                uneven = map(lopsided.__contains__, compress(reading.entries, chosen.wanted))
                if loci := listing(compress(chosen.loci, uneven)):
                    own += (f"Check the reference {name} at {loci}: one of its peaks is under a quarter of the other.",)
            role = self.roles.get(given)
            people.append(parsed_profile(name, chosen.loci, written, chosen.left_out, role, source, own))
            renamed |= name != given
        if renamed:
            check_distinct((person.name for person in people), "reference profiles")
        return people
