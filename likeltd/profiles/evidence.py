"""The crime scene profile: which alleles are present or uncertain in each replicate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import ClassVar, TypeAlias

from likeltd import limits
from likeltd._values import FrozenMap, assign, counted, listing
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele, AlleleLike, parse_alleles
from likeltd.profiles.loci import by_locus, is_autosomal, locus_name
from likeltd.profiles.origin import Source, check_distinct, checked_name, located

AllelesByLocus: TypeAlias = Mapping[str, AlleleLike | Iterable[AlleleLike] | None]


def autosomal_alleles(given: AllelesByLocus) -> Iterable[tuple[str, tuple[Allele, ...]]]:
    for locus, labels in given.items():
        if is_autosomal(locus):
            try:
                yield locus, () if labels is None else parse_alleles(labels)
            except InputError as error:
                raise InputError(f"{locus}: {error}") from error


def other_markers(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(locus_name, filterfalse(is_autosomal, given))))


def _frozen(values: Mapping[str, Mapping[Allele, float]]) -> FrozenMap[str, FrozenMap[Allele, float]]:
    return by_locus((locus, FrozenMap((a, float(own[a])) for a in sorted(own))) for locus, own in values.items() if own)


@dataclass(frozen=True)
class Remark:
    """A peak that was not called present, and why."""

    UNDER_THRESHOLD: ClassVar[str] = "under the threshold"

    replicate: str
    locus: str
    allele: str
    height: float | None
    call: str
    """`uncertain`, `absent` or `dropped`."""
    reason: str
    detail: str = ""


@dataclass(frozen=True, init=False)
class Replicate:
    """One profiling run of the stain.

    A locus with no alleles was tested and dropped out in full. A locus that is missing from both `present`
    and `uncertain` was not tested, and says nothing.
    """

    name: str
    present: Mapping[str, tuple[Allele, ...]]
    uncertain: Mapping[str, tuple[Allele, ...]]
    heights: Mapping[str, Mapping[Allele, float]] = field(repr=False)
    """Of the peaks at or above the threshold, whatever their calls. `call_alleles` fills them in."""
    left_out: tuple[str, ...] = field(repr=False)
    """The markers that were given but are not autosomal STRs."""

    def __init__(
        self,
        name: str,
        present: AllelesByLocus,
        uncertain: AllelesByLocus = FrozenMap(),
        heights: Mapping[str, Mapping[Allele, float]] = FrozenMap(),
    ) -> None:
        name = checked_name(name, "replicate")
        with located(f"replicate {name}"):
            sure, unsure = (
                by_locus((locus, tuple(dict.fromkeys(alleles))) for locus, alleles in autosomal_alleles(given))
                for given in (present, uncertain)
            )
            for locus, alleles in unsure.items():
                if both := [allele for allele in alleles if allele in sure.get(locus, ())]:
                    raise InputError(f"{locus}: {listing(both)} is both present and uncertain. Choose one.")
        loci = dict.fromkeys([*sure, *unsure])
        assign(
            self,
            name=name,
            present=FrozenMap((locus, sure.get(locus, ())) for locus in loci),
            uncertain=FrozenMap((locus, unsure.get(locus, ())) for locus in loci),
            heights=_frozen(heights),
            left_out=other_markers([*present, *uncertain]),
        )


@dataclass(frozen=True, init=False, repr=False)
class Evidence:
    """The replicates of one stain."""

    replicates: tuple[Replicate, ...]
    notes: tuple[str, ...]
    source: Source | None
    thresholds: Mapping[str, float]
    """By locus. Empty if there are no peak heights."""
    stutter_filtered: bool
    lengths: Mapping[str, Mapping[Allele, float]]
    """Measured fragment lengths, where there are any."""
    remarks: tuple[Remark, ...]
    excluded: tuple[str, ...]
    """The loci that were left out on request while reading. They are in no replicate."""
    warnings: tuple[str, ...]

    def __init__(
        self,
        replicates: Iterable[Replicate],
        notes: Iterable[str] = (),
        source: Source | None = None,
        *,
        thresholds: Mapping[str, float] = FrozenMap(),
        stutter_filtered: bool = False,
        lengths: Mapping[str, Mapping[Allele, float]] = FrozenMap(),
        remarks: Iterable[Remark] = (),
        excluded: Iterable[str] = (),
        warnings: Iterable[str] = (),
    ) -> None:
        assign(self, excluded=tuple(dict.fromkeys(excluded)), warnings=tuple(warnings))
        assign(self, replicates=tuple(replicates), notes=tuple(notes), source=source, remarks=tuple(remarks))
        assign(
            self, thresholds=by_locus(thresholds.items()), stutter_filtered=stutter_filtered, lengths=_frozen(lengths)
        )
        limits.check(len(self.replicates), limits.REPLICATES, "replicates")
        check_distinct((replicate.name for replicate in self.replicates), "replicates")
        if not self.loci:
            raise InputError("The evidence has no replicate with an autosomal STR locus.")
        limits.check(len(self.loci), limits.LOCI, "loci")

    @property
    def loci(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(locus for replicate in self.replicates for locus in replicate.present))

    def present(self, locus: str) -> set[Allele]:
        """The alleles that are present in at least one replicate."""
        return {allele for replicate in self.replicates for allele in replicate.present.get(locus, ())}

    def alleles(self, locus: str) -> set[Allele]:
        """The alleles that are present or uncertain in at least one replicate."""
        return self.present(locus).union(*(replicate.uncertain.get(locus, ()) for replicate in self.replicates))

    def unlike_replicates(self) -> list[tuple[str, str]]:
        """The pairs of replicates that have too few alleles in common to look like one stain."""
        pairs = []
        for index, one in enumerate(self.replicates):
            for other in self.replicates[:index]:
                loci = one.present.keys() & other.present.keys()
                seen = [{(locus, a) for locus in loci for a in run.present[locus]} for run in (one, other)]
                fewest = min(map(len, seen))
                if fewest >= 15 and len(seen[0] & seen[1]) < 0.6 * fewest:
                    pairs.append((other.name, one.name))
        return pairs

    def all_warnings(self) -> list[str]:
        unlike = [
            f"{one} and {other} have few alleles in common. Check that they are replicates of one stain."
            for one, other in self.unlike_replicates()
        ]
        return [*unlike, *self.warnings]

    def listed(self, with_calls: bool = True) -> list[Remark]:
        """The remarks. Without the discrete model's calls, only the peaks that have no height to model."""
        if with_calls:
            return list(self.remarks)
        return [
            one if one.call == "dropped" else replace(one, call="absent", reason=Remark.UNDER_THRESHOLD, detail="")
            for one in self.remarks
            if one.call == "dropped" or (one.height or 0) < self.thresholds.get(one.locus, 0)
        ]

    def calling_notes(self, with_calls: bool = True) -> list[str]:
        """The thresholds, and the remarks by replicate and reason."""
        by_height = defaultdict(list)
        for locus, threshold in self.thresholds.items():
            by_height[threshold].append(locus)
        each = [f"{height:g}" + f" at {', '.join(loci)}" * (len(by_height) > 1) for height, loci in by_height.items()]
        notes = [f"Threshold in RFU: {'; '.join(each)}."] if each else []
        if each and self.stutter_filtered:
            notes.append("Stutter is taken to have been filtered out.")
        groups = defaultdict(list)
        for one in self.listed(with_calls):
            measure = one.detail or (f"{one.height:g} RFU" if one.height else "")
            groups[one.replicate, one.call, one.reason].append(
                f"{one.locus} {one.allele}" + f" ({measure})" * bool(measure)
            )
        for (replicate, call, reason), peaks in groups.items():
            listed = counted(len(peaks), "peak") if reason == Remark.UNDER_THRESHOLD else ", ".join(peaks)
            notes.append(f"In {replicate}, {call} as {reason}: {listed}.")
        return notes

    def __repr__(self) -> str:
        return f"<Evidence at {len(self.loci)} loci: {listing(replicate.name for replicate in self.replicates)}>"
