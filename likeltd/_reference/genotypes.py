"""Every joint genotype of the contributors at one locus, with its prior probability."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

from likeltd._reference.problem import Genetics, Genotype


def dropin_frequency(genetics: Genetics, allele: int) -> float:
    if genetics.coancestry == "full":
        return genetics.frequencies[allele]
    return draw(genetics, allele, [])


def draw(genetics: Genetics, allele: int, drawn: Sequence[int]) -> float:
    """The chance that the next allele of an unprofiled person is `allele`, after those in `drawn`.

    Both forms are (m_a F + (1 - F) p_a) / (1 + (m - 1) F), where m_a of the m alleles seen are `allele`.
    Balding 2013 (section S2) counts only the queried person's as seen; Balding-Nichols counts them all.
    """
    if genetics.coancestry == "full":
        seen = [a for genotype in genetics.typed for a in genotype] + list(drawn)
    else:
        seen = [a for genotype in genetics.queried for a in genotype]
    fst = genetics.fst
    return (seen.count(allele) * fst + (1 - fst) * genetics.frequencies[allele]) / (1 + (len(seen) - 1) * fst)


def one_person(
    genetics: Genetics, person: int, shared: int, drawn: list[int]
) -> Iterator[tuple[Genotype, float, list[int]]]:
    """Each genotype that this person can have, its probability, and the alleles newly drawn for it."""
    alleles = range(len(genetics.frequencies))
    profile = genetics.genotypes[person]
    kin = genetics.kin if person == genetics.relative else None
    if profile is not None:
        yield profile, 1.0, []
    elif kin is not None and shared == 2:
        yield kin, 1.0, []
    elif kin is not None and shared == 1:
        for inherited in kin:
            for a in alleles:
                yield (inherited, a), draw(genetics, a, drawn) / 2, [a]
    else:
        for a, b in combinations_with_replacement(alleles, 2):
            orders = 1 if a == b else 2
            yield (a, b), orders * draw(genetics, a, drawn) * draw(genetics, b, [*drawn, a]), [a, b]


def joint_genotypes(genetics: Genetics, shared: int) -> Iterator[tuple[tuple[Genotype, ...], float]]:
    """All the contributors' genotypes together, when the relative shares `shared` alleles by descent."""

    def extend(
        so_far: tuple[Genotype, ...], prior: float, drawn: list[int]
    ) -> Iterator[tuple[tuple[Genotype, ...], float]]:
        if len(so_far) == len(genetics.genotypes):
            yield so_far, prior
            return
        for genotype, chance, new in one_person(genetics, len(so_far), shared, drawn):
            yield from extend((*so_far, genotype), prior * chance, drawn + new)

    return extend((), 1.0, [])
