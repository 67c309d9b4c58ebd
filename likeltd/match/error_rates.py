"""How often would an innocent person match as strongly as the queried person does?"""

from dataclasses import replace

from likeltd.errors import InputError
from likeltd.inference.findings import ErrorRate, Histogram, StrengthShape
from likeltd.inference.posteriors import probabilistic_genotypes
from likeltd.inference.results import Individual, Result
from likeltd.match.distributions import USUAL_FLOOR, Distribution
from likeltd.match.strengths import any_of, match_strength


def has_error_rate(result: Result) -> bool:
    return len(result.disputed) == 1 and result.defence.hypothesis.unknowns > 0


def _histogram(distribution: Distribution) -> Histogram:
    edges, masses = distribution.histogram(1.0)
    return Histogram(round(edges[0]), tuple(masses.tolist()))


def error_rate(result: Result, resolution: float = 0.001, floor: float | None = USUAL_FLOOR) -> ErrorRate:
    """At the defence's fitted parameters, and under its prior. The strength is not the WoE, which refits."""
    if not has_error_rate(result):
        raise InputError(
            "An error rate needs one disputed person, and an unprofiled contributor under the defence hypothesis. "
            "With several disputed people, use each one's own result."
        )
    person = result.case.references[result.disputed[0]]
    genotypes = [genotype.at(person.genotypes) for genotype in probabilistic_genotypes(result.defence)]
    best = max(genotypes, key=lambda genotype: genotype.strength(person))
    strength = best.strength(person)
    matches = [match_strength(genotype, resolution, floor) for genotype in genotypes]
    rate = any_of(match.error_rate(strength) for match in matches)
    shapes = tuple(
        StrengthShape(one.genotype.name, one.kl, _histogram(one.non_contributor), _histogram(one.contributor))
        for one in (match_strength(genotype, 0.01) for genotype in genotypes)
    )
    mismatches = tuple(at for at, table in best.loci.items() if table.strength(person.genotypes[at]) < USUAL_FLOOR)
    return ErrorRate(strength, best.name, rate, len(genotypes), mismatches, resolution, floor, shapes)


def with_error_rate(result: Result, resolution: float = 0.001, floor: float | None = USUAL_FLOOR) -> Result:
    """The same result with its error rate, or with each person's if several are disputed."""
    individuals = tuple(
        Individual(
            one.name, *(with_error_rate(own, resolution, floor) for own in (one.others_known, one.others_absent))
        )
        for one in result.individuals
    )
    rate = error_rate(result, resolution, floor) if has_error_rate(result) else None
    return replace(result, error_rate=rate, individuals=individuals)
