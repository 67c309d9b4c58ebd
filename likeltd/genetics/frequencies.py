"""Allele frequencies after the sampling adjustment (Balding 2013, section S2)."""

from likeltd import limits
from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case


def adjusted_frequencies(case: Case, locus: str, adj: float, min_frequency: float) -> dict[Allele, float]:
    """Every allele that anyone in the case can carry, in order, with its frequency."""
    population = case.population
    values = population.frequencies(locus)
    if locus in population.sizes:
        values = {allele: share * population.sizes[locus] for allele, share in values.items()}
        for allele in case.observed(locus):
            values.setdefault(allele, 1.0)
        for genotype in case.genotypes(case.queried, locus):
            for allele in genotype:
                values[allele] += adj
    else:
        for allele in case.observed(locus):
            values[allele] = max(values.get(allele, 0.0), min_frequency)
    # Under full coancestry, an allele seen only in a non-contributor can still be drawn.
    for genotype in case.genotypes(case.non_contributors, locus):
        for allele in genotype:
            values.setdefault(allele, 0.0)
    limits.check(len(values), limits.ALLELES, f"alleles at {locus}")
    ordered = sorted(values.items())
    total = sum(value for _, value in ordered)
    return {allele: value / total for allele, value in ordered}


def frequency_notes(case: Case, adj: float, min_frequency: float) -> list[str]:
    """Which rule applied, and to which alleles."""
    counted, unseen, raised = [], [], []
    for locus in case.loci:
        frequencies = case.population.frequencies(locus)
        observed = sorted(case.observed(locus))
        if locus in case.population.sizes:
            counted.append(locus)
            unseen += [f"{locus} {allele}" for allele in observed if allele not in frequencies]
        else:
            raised += [f"{locus} {allele}" for allele in observed if frequencies.get(allele, 0) < min_frequency]
    notes = []
    if counted and case.queried:
        sizes = sorted(case.population.sizes[locus] for locus in counted)
        sampled = " to ".join(dict.fromkeys(f"{size:g}" for size in (sizes[0], sizes[-1])))
        notes.append(
            f"Sampling adjustment: {adj:g} added for each queried allele copy, to counts of {sampled} alleles."
        )
    if unseen:
        notes.append(f"Not in the population table, so given a count of 1: {', '.join(unseen)}.")
    if uncounted := [locus for locus in case.loci if locus not in counted]:
        where = f" at {', '.join(uncounted)}" if counted else ""
        notes.append(
            f"The population has no sample size{where}, so no sampling adjustment is made; the alleles in "
            f"this case have a frequency of at least {min_frequency:g}."
        )
    if raised:
        notes.append(f"Raised to that minimum: {', '.join(raised)}.")
    return notes
