"""A hypothesis's alleles and genotype priors, locus by locus: the part that every model shares."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from math import log10, prod
from typing import TypeVar

from likeltd._reference.problem import Genetics, Genotype, Line
from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.genetics.frequencies import adjusted_frequencies
from likeltd.genetics.priors import genotype_prior
from likeltd.genetics.relatives import result_lines
from likeltd.models.hypotheses import Hypothesis
from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case

T = TypeVar("T")


@dataclass(frozen=True)
class Ladder:
    """The alleles that can occur at one locus. `genetics` numbers them in this order."""

    locus: str
    alleles: tuple[Allele, ...]
    genetics: Genetics


def ladders(hypothesis: Hypothesis, people: Sequence[str]) -> tuple[Ladder, ...]:
    """For these contributors. Loci are in alphabetical order, so their order in a file changes nothing."""
    return tuple(_ladder(hypothesis, people, locus) for locus in sorted(hypothesis.case.loci))


def _ladder(hypothesis: Hypothesis, people: Sequence[str], locus: str) -> Ladder:
    case, relative = hypothesis.case, hypothesis.relative
    frequencies = adjusted_frequencies(case, locus, hypothesis.adj, hypothesis.min_frequency)
    number = {allele: index for index, allele in enumerate(frequencies)}
    typed: dict[str, Genotype] = {
        name: (number[a], number[b]) for name in case.typed for a, b in case.genotypes([name], locus)
    }
    genetics = Genetics(
        frequencies=tuple(frequencies.values()),
        fst=hypothesis.fst,
        coancestry=hypothesis.coancestry,
        queried=tuple(typed[name] for name in case.queried),
        typed=tuple(typed.values()),
        genotypes=tuple(typed.get(name) for name in people),
        relative=people.index(hypothesis.unprofiled[0]) if relative else None,
        kin=typed.get(relative.of) if relative else None,
    )
    return Ladder(locus, tuple(frequencies), genetics)


def lines(hypothesis: Hypothesis) -> tuple[Line, ...]:
    return result_lines(sorted(hypothesis.case.loci), hypothesis.relative, hypothesis.linkage)


def line_loci(hypothesis: Hypothesis, among: Iterable[Line]) -> list[tuple[str, ...]]:
    loci = sorted(hypothesis.case.loci)
    return [tuple(loci[index] for index in line.loci) for line in among]


def replicate_order(case: Case) -> list[int]:
    """An order that depends only on what the replicates show, so that their order in a file changes nothing."""
    keys = [
        (
            sorted(run.present.items()),
            sorted(run.uncertain.items()),
            sorted((at, list(h.items())) for at, h in run.heights.items()),
        )
        for run in case.evidence.replicates
    ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def check_lengths(case: Case, remedy: str) -> None:
    if missing := list(filterfalse(case.lengths.covers, case.loci)):
        raise InputError(
            f"Degradation needs fragment lengths, and there are none for {listing(missing)}. "
            f"Name the kit (--kit), or {remedy}."
        )


def reassignments(ours: Hypothesis, theirs: Hypothesis, values: Mapping[str, T], nothing: T) -> Iterator[dict[str, T]]:
    """Their contributors' values for ours. Those whom the two do not share take each other's places in turn."""
    shared = set(ours.contributors) & set(theirs.contributors)
    places = [name for name in ours.contributors + ours.unprofiled if name not in shared]
    pool = [values[name] for name in theirs.contributors + theirs.unprofiled if name not in shared]
    pool += [nothing] * (len(places) - len(pool))
    alike = ours.contributors == theirs.contributors and len(pool) == len(places) and not ours.relative
    for turn in range(1 if alike or not pool else len(pool)):
        yield {**values, **dict(zip(places, pool[turn:] + pool[:turn], strict=False))}


def log10_inverse_match_probability(defence: Hypothesis, name: str) -> float:
    """How unlikely it is that the defence's first unprofiled contributor has this person's profile."""
    loci = ladders(defence, defence.unprofiled)

    def chance(locus: int, shared: int) -> float:
        ladder = loci[locus]
        return prod(
            float(genotype_prior(ladder.genetics, shared)[ladder.alleles.index(a), ladder.alleles.index(b)])
            for a, b in defence.case.genotypes([name], ladder.locus)
        )

    matches = [
        sum(weight * prod(map(chance, line.loci, shared)) for shared, weight in line.sharing) for line in lines(defence)
    ]
    return -sum(map(log10, matches)) if all(matches) else float("inf")
