"""From peaks to calls: present, uncertain or absent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple, TypeAlias

from likeltd import limits
from likeltd._values import FrozenMap, as_tuple, assign, listing, number, one_of
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele, is_off_ladder, off_ladder_message, parse_allele
from likeltd.profiles.evidence import Evidence, Remark, Replicate
from likeltd.profiles.kits import DYES, Kit, dye_name, repeat_bases
from likeltd.profiles.loci import is_autosomal, is_known_locus, locus_name
from likeltd.profiles.origin import Source, located
from likeltd.profiles.samples import Peak, Sample

Thresholds: TypeAlias = float | Mapping[str, float] | None

SHORTEST_FRAGMENT = 40
"""A smaller size is a rank, as in R likeLTD's files, and not a length in bases."""


class _Stutter(NamedTuple):
    repeats: int
    bases: int
    """Where the stutter lies, from its parent."""
    ratio: float
    loci: tuple[str, ...] = ()


STUTTERS = {
    "back": _Stutter(-1, 0, 0.15),
    "double": _Stutter(-2, 0, 0.10),
    "forward": _Stutter(1, 0, 0.10),
    "two-base": _Stutter(0, -2, 0.10, ("SE33", "D1S1656")),
}


def _thresholds(given: Thresholds, what: str) -> Thresholds:
    if not isinstance(given, Mapping):
        return None if given is None else FrozenMap({"default": number(given, what, 1, 1e6)})
    names = {key: "default" if key.lower() == "default" else dye_name(key) or locus_name(key) for key in given}
    if len(set(names.values())) < len(names):
        raise InputError(f"{what} is given twice for one dye or locus: {listing(given)}.")
    return FrozenMap((names[key], number(value, f"{what} for {key}", 1, 1e6)) for key, value in given.items())


@dataclass(frozen=True)
class Calling:
    """How peak heights become calls.

    `threshold` is one height, or heights by locus, by dye and by `default`. Peaks from `uncertain_from` up to
    it are uncertain. `stutter_rules` changes the share of its parent's height under which a peak is uncertain,
    by kind of stutter (`back`) or by locus and kind (`SE33:back`); a pair adds a share under which it is absent.
    """

    threshold: Thresholds = None
    uncertain_from: Thresholds = None
    stutter_rules: Mapping[str, float | Sequence[float]] = FrozenMap()
    stutter_filtered: bool = False
    drop_off_ladder: bool = False

    def __post_init__(self) -> None:
        rules = {}
        for key, given in self.stutter_rules.items():
            locus, _, kind = key.rpartition(":")
            shares = [
                number(share, f"The stutter rule {key}", 0, 1)
                for share in (given if isinstance(given, Sequence) else [given, 0])
            ]
            if len(shares) != 2 or shares[1] > shares[0]:
                raise InputError(f"The stutter rule {key} takes one share, or two with the larger first.")
            kind = one_of(kind.strip().lower(), STUTTERS, "The kind of stutter")
            rules[f"{locus_name(locus)}:{kind}" if locus else kind] = tuple(shares)
        if not all(isinstance(flag, bool) for flag in (self.stutter_filtered, self.drop_off_ladder)):
            raise InputError("stutter_filtered and drop_off_ladder must be True or False.")
        if rules and self.stutter_filtered:
            raise InputError("Stutter rules have no effect on a stutter-filtered export. Give one or the other.")
        assign(
            self,
            threshold=_thresholds(self.threshold, "The threshold"),
            uncertain_from=_thresholds(self.uncertain_from, "uncertain_from"),
            stutter_rules=FrozenMap(rules),
        )

    def stutter_shares(self, locus: str, kind: str) -> Sequence[float]:
        """Under the first share a peak is uncertain, and under the second absent."""
        usual = STUTTERS[kind]
        shares = self.stutter_rules.get(f"{locus}:{kind}")
        if shares is None and not self.stutter_filtered and locus in (usual.loci or [locus]):
            shares = self.stutter_rules.get(kind, (usual.ratio, 0))
        return shares if isinstance(shares, Sequence) else (0, 0)


def _keys(given: Thresholds) -> Iterable[str]:
    return given if isinstance(given, Mapping) else ()


def _by_locus(given: Thresholds, dyes: Mapping[str, str | None], what: str) -> dict[str, float]:
    """The value for each locus that has one: its own, else its dye's, else the default."""
    values = given if isinstance(given, Mapping) else {}
    for key in values:
        if key in DYES and not all(dyes.values()):
            raise InputError(f"{what} is given for the {key} dye, but the dyes are not known. Name the kit (--kit).")
        if not (key in (*DYES, *dyes, "default") or is_known_locus(key)):
            raise InputError(f"{what} is given for {key}, which is neither a dye nor a locus of the evidence.")
    keys = {locus: [key for key in (locus, dye, "default") if key in values] for locus, dye in dyes.items()}
    return {locus: values[str(found[0])] for locus, found in keys.items() if found}


def _tallest(
    peaks: Iterable[Peak], remark: Remark, threshold: float, band: float, calling: Calling
) -> Iterator[Remark]:
    """Each peak's call by its label and height alone."""
    seen = set()
    for peak in sorted(peaks, key=lambda peak: -(peak.height or 0)):
        this = replace(remark, allele=peak.label, height=peak.height)
        if threshold and peak.height is None:
            raise InputError(f"{peak.label} has no height, although other peaks do. Supply it, or remove the peak.")
        height, off_ladder = peak.height or 0, is_off_ladder(peak.label)
        if height < (threshold if off_ladder else band):
            yield replace(this, call="absent", reason=Remark.UNDER_THRESHOLD)
        elif off_ladder and calling.drop_off_ladder:
            yield replace(this, call="dropped", reason="off the ladder")
        elif off_ladder:
            raise InputError(off_ladder_message(peak.label, height))
        elif (allele := parse_allele(peak.label)) in seen:
            yield replace(this, call="dropped", reason="a second, lower peak of the same allele")
        else:
            seen.add(allele)
            low = bool(height < threshold)
            yield replace(this, allele=str(allele), call="uncertain" if low else "present", reason="a low peak" * low)


def _with_stutter(remark: Remark, heights: Mapping[Allele, float], unit: int, calling: Calling) -> Remark:
    """The strictest verdict of the stutter rules on one peak."""
    allele, verdicts = parse_allele(remark.allele), []
    for kind, stutter in STUTTERS.items():
        parent = Allele(*divmod((allele.repeats - stutter.repeats) * unit + allele.bases - stutter.bases, unit))
        uncertain, absent = calling.stutter_shares(remark.locus, kind)
        if parent in heights and (share := (remark.height or 0) / heights[parent]) < uncertain:
            call = "absent" if share < absent else "uncertain"
            verdicts.append(replace(remark, call=call, reason=f"{kind} stutter", detail=f"{share:.1%} of {parent}"))
    return min(verdicts, key=lambda verdict: verdict.call, default=remark)


def measured_lengths(samples: Iterable[Sample]) -> dict[str, dict[Allele, float]]:
    sizes: dict[str, dict[Allele, list[float]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        for locus in filter(is_autosomal, sample.peaks):
            for peak in sample.peaks[locus]:
                if (
                    peak.size
                    and peak.size >= SHORTEST_FRAGMENT
                    and peak.label.replace(",", ".").replace(".", "").isdigit()
                ):
                    with located(f"sample {sample.name}: {locus}"):
                        sizes[locus][parse_allele(peak.label)].append(peak.size)
    return {
        locus: {allele: fmean(values) for allele, values in sorted(found.items())} for locus, found in sizes.items()
    }


def call_alleles(
    samples: Iterable[Sample],
    calling: Calling | None = None,
    *,
    kit: Kit | None = None,
    exclude_loci: str | Iterable[str] = (),
    lengths: Mapping[str, Mapping[Allele, float]] = FrozenMap(),
    notes: Iterable[str] = (),
    source: Source | None = None,
) -> Evidence:
    """The evidence that these replicates of one stain make. Without heights, every allele is present.

    The peaks of excluded loci are not looked at. `lengths` stand in at loci
    where the samples have no sized peak.
    """
    samples, calling, notes = list(samples), calling or Calling(), list(notes)
    limits.check(len(samples), limits.REPLICATES, "replicates")
    excluded = set(map(locus_name, as_tuple(exclude_loci)))
    kit_dyes = {locus: own.dye for locus, own in kit.loci.items()} if kit else {}
    dyes = {
        locus: dye_name(sample.dyes.get(locus, "")) or kit_dyes.get(locus)
        for sample in samples
        for locus in sample.peaks
        if is_autosomal(locus) and locus not in excluded
    }
    thresholds: dict[str, float] = {}
    if any(peak.height is not None for sample in samples for peaks in sample.peaks.values() for peak in peaks):
        thresholds = _by_locus(calling.threshold, dyes, "A threshold")
        if missing := [locus for locus in dyes if locus not in thresholds]:
            where = f" for {listing(missing)}" if thresholds else ""
            raise InputError(f"The evidence has peak heights, so it needs a threshold{where} (--threshold).")
    elif calling.threshold or calling.uncertain_from or calling.stutter_rules:
        notes.append("The evidence has no peak heights, so thresholds and stutter rules had no effect.")
    bands = thresholds and thresholds | _by_locus(calling.uncertain_from, dyes, "uncertain_from")
    if above := [locus for locus, band in bands.items() if band > thresholds[locus]]:
        raise InputError(f"uncertain_from must not be above the threshold, as it is at {listing(above)}.")

    clashes = [locus for locus, dye in dyes.items() if kit_dyes.get(locus, dye) != dye]
    keys = [
        *_keys(calling.threshold),
        *_keys(calling.uncertain_from),
        *(key.split(":")[0] for key in calling.stutter_rules),
    ]
    if thresholds and (
        idle := [key for key in keys if key not in (*dyes, *dyes.values(), *STUTTERS, *excluded, "default")]
    ):
        notes.append(f"Settings for {listing(as_tuple(idle))} had no effect: the evidence has no such locus or dye.")

    replicates, remarks = [], []
    for sample in samples:
        calls: dict[str, dict[str, list[str]]] = {
            kind: {at: [] for at in sample.peaks if at not in excluded} for kind in ("present", "uncertain")
        }
        heights: dict[str, dict[Allele, float]] = {}
        for locus in (locus for locus in sample.peaks if locus in dyes):
            threshold, unit = thresholds.get(locus, 0), repeat_bases(locus, kit)
            with located(f"sample {sample.name}: {locus}"):
                blank = Remark(sample.name, locus, "", None, "", "")
                found = list(_tallest(sample.peaks[locus], blank, threshold, bands.get(locus, 0), calling))
            heights[locus] = {
                parse_allele(one.allele): one.height for one in found if one.call == "present" and one.height
            }
            for remark in found:
                if remark.call in calls:
                    remark = _with_stutter(remark, heights[locus], unit, calling)
                if remark.call in calls:
                    calls[remark.call][locus].append(remark.allele)
                if remark.call != "present":
                    remarks.append(remark)
        replicates.append(Replicate(sample.name, calls["present"], calls["uncertain"], heights))
    return Evidence(
        replicates,
        notes,
        source,
        thresholds=thresholds,
        stutter_filtered=calling.stutter_filtered,
        lengths={**lengths, **measured_lengths(samples)},
        remarks=remarks,
        excluded=[locus for sample in samples for locus in sample.peaks if locus in excluded and is_autosomal(locus)],
        warnings=[f"The export's dyes are not those of the {kit.name} kit at {listing(clashes)}. Check the kit."]
        if kit and clashes
        else [],
    )
