"""A hypothesis's alleles and genotype priors, locus by locus: the part that every model shares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log10, prod

from likeltd._reference.problem import Genetics, Genotype, Line
from likeltd.genetics.frequencies import adjusted_frequencies
from likeltd.genetics.priors import genotype_prior
from likeltd.genetics.relatives import result_lines
from likeltd.models.hypotheses import Hypothesis
from likeltd.profiles.alleles import Allele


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
