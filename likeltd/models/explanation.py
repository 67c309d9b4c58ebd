"""Whether a hypothesis has enough contributors for the alleles that are present, found by counting."""

from collections.abc import Iterable
from dataclasses import dataclass

from likeltd import limits
from likeltd._values import counted, listing
from likeltd.models.hypotheses import Hypothesis
from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case


@dataclass(frozen=True)
class Shortfall:
    locus: str
    alleles: tuple[Allele, ...]
    """Present, and carried by no profiled contributor."""
    more: int | None
    """How many more unknowns it would take, if that can be had by counting."""


def unexplained(case: Case, contributors: Iterable[str], locus: str) -> set[Allele]:
    return case.evidence.present(locus).difference(*case.genotypes(contributors, locus))


def fewest_unknowns(case: Case, contributors: tuple[str, ...]) -> int:
    """The fewest unrelated unknowns who, with these people, explain every allele without drop-in."""
    return max(
        0,
        *(_needed(case, contributors, locus, unexplained(case, contributors, locus)) for locus in case.loci),
    )


def _needed(case: Case, contributors: tuple[str, ...], locus: str, alleles: set[Allele], spare: int = 0) -> int:
    untyped = len(contributors) - len(case.genotypes(contributors, locus))
    return (len(alleles) + spare + 1) // 2 - untyped


def too_few_alleles(hypothesis: Hypothesis) -> list[Shortfall]:
    """The loci at which the contributors cannot carry every allele that is present."""
    case, relative = hypothesis.case, hypothesis.relative
    found = []
    for locus in case.loci:
        alleles = unexplained(case, hypothesis.contributors, locus)
        # A relative who must share alleles has that many fewer to explain the stain with.
        spare = 0
        for kin in case.genotypes([relative.of] if relative else [], locus):
            shared = next(z for z, chance in enumerate(relative.sharing if relative else ()) if chance)
            spare = shared - min(shared, len(alleles.intersection(kin)))
        more = _needed(case, hypothesis.contributors, locus, alleles, spare) - hypothesis.unknowns
        if more > 0:
            found.append(Shortfall(locus, tuple(sorted(alleles)), more))
    return found


def describe(hypothesis: Hypothesis, found: list[Shortfall]) -> str:
    more = max(shortfall.more or 0 for shortfall in found)
    places = listing((f"{item.locus} ({' '.join(map(str, item.alleles))})" for item in found), most=10)
    remedy = (
        f", or with {counted(more, 'more unknown') if more else 'more unknowns'}"
        if hypothesis.unknowns + more <= limits.UNPROFILED
        else ""
    )
    return f"{hypothesis.people} cannot explain the alleles at {places}. It would fit with drop-in{remedy}."
