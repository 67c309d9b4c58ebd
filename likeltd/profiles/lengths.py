"""Fragment lengths: from the kit, else from sizes in the evidence, else from the population table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from likeltd.profiles.alleles import Allele
from likeltd.profiles.evidence import Evidence
from likeltd.profiles.kits import Kit, repeat_bases
from likeltd.profiles.populations import Population


@dataclass(frozen=True)
class FragmentLengths:
    source: str
    kit: Kit | None
    listed: Mapping[str, Mapping[Allele, float]]

    def covers(self, locus: str) -> bool:
        return locus in (self.kit.loci if self.kit else self.listed)

    def length(self, locus: str, allele: Allele) -> float:
        """An allele that is not listed is measured from its nearest listed neighbour."""
        if self.kit:
            return self.kit.loci[locus].length(allele)
        listed = self.listed[locus]
        if allele in listed:
            return listed[allele]
        unit = repeat_bases(locus)
        gaps = {near: (allele.repeats - near.repeats) * unit + allele.bases - near.bases for near in listed}
        nearest = min(gaps, key=lambda near: abs(gaps[near]))
        return listed[nearest] + gaps[nearest]


def fragment_lengths(
    kit: Kit | None, evidence: Evidence, population: Population, loci: Iterable[str]
) -> FragmentLengths:
    """All from one source: tables for different kits can be over 100 bases apart."""
    if kit:
        return FragmentLengths(f"the {kit.name} kit", kit, {})
    if evidence.lengths and (not population.lengths or all(locus in evidence.lengths for locus in loci)):
        return FragmentLengths("the peak sizes in the evidence", None, evidence.lengths)
    return FragmentLengths("the population table", None, population.lengths)


def mean_length(lengths: FragmentLengths, population: Population, loci: Sequence[str]) -> float:
    """Weighted by the population's raw counts."""
    sized = all(locus in population.sizes for locus in loci)
    weighted = [
        (lengths.length(locus, allele), share * (population.sizes[locus] if sized else 1))
        for locus in loci
        for allele, share in population.frequencies(locus).items()
    ]
    return sum(length * weight for length, weight in weighted) / sum(weight for _, weight in weighted)
