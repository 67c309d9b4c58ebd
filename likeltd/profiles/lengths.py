"""Fragment lengths: from the kit if there is one, else from the population table."""

from collections.abc import Mapping
from dataclasses import dataclass

from likeltd.profiles.alleles import Allele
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


def fragment_lengths(kit: Kit | None, population: Population) -> FragmentLengths:
    if kit:
        return FragmentLengths(f"the {kit.name} kit", kit, {})
    return FragmentLengths("the population table", None, population.lengths)
