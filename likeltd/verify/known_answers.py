"""Formulas and printed figures from Balding 2013 and Perlin 2018. Each function returns its largest error."""

from itertools import combinations
from math import exp, gamma, log10, prod

import numpy as np

from likeltd.genetics.relatives import RELATIONSHIPS
from likeltd.inference.evaluation import evaluate
from likeltd.inference.likelihoods import likelihood
from likeltd.inference.results import Result
from likeltd.models.hypotheses import defence_hypothesis, prosecution_hypothesis
from likeltd.models.parameters import Parameters, PeakParameters
from likeltd.profiles.alleles import AlleleLike
from likeltd.profiles.calling import Calling, call_alleles
from likeltd.profiles.case import Case
from likeltd.profiles.evidence import Evidence, Replicate
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.profiles.samples import Sample
from likeltd.verify.twins import gap

TABLE_S1 = {
    "D3": ("15 16", (116, 106), 396),
    "vWA": ("15 18", (38, 80), 384),
    "D16": ("11", (130,), 418),
    "D2": ("17 24", (90, 35), 388),
    "D8": ("13", (118,), 384),
    "D21": ("29 31", (74, 28), 384),
    "D18": ("10 16", (2, 56), 384),
    "D19": ("13 14", (102, 133), 396),
    "TH01": ("6 9.3", (77, 151), 384),
    "FGA": ("22 24", (75, 47), 384),
}
"""Q's genotype, the counts of Q's alleles, and the total count."""
TABLE_S3 = [(0, 0, "12.9"), (0, 1, "12.6"), (0.01, 1, "11.9"), (0.02, 1, "11.43"), (0.03, 1, "11.0")]
"""Fst, the sampling adjustment and the WoE."""
TABLE_S4 = [2.29, 2.88, 2.22, 2.85, 2.23, 3.00, 3.34, 2.23, 2.24, 2.84]
PERLIN_TABLE_1 = [
    *[(0.1561, -2.0, -2), (0.0209, -2.0, -2), (0.0188, -1.6215, -1.5), (0.0894, -1.5042, -1.5)],
    *[(0.0295, -1.2028, -1.25), (0.0332, -1.3460, -1.25), (0.0703, -0.9439, -1), (0.0171, -0.7651, -0.75)],
    *[(0.1586, -0.8282, -0.75), (0.0299, -0.4197, -0.5), (0.0725, 0.1154, 0), (0.1610, 0.2314, 0.25)],
    (0.1428, 0.6076, 0.5),
]
"""Prior, strength and bin of each genotype at CSF1PO."""


def one_locus(
    replicates: list[tuple[str, str]], frequencies: dict[AlleleLike, float], queried: str, known: str | None = None
) -> Case:
    """`replicates` are the present and the uncertain alleles at TH01."""
    runs = [Replicate(f"R{n}", {"TH01": sure}, {"TH01": unsure}) for n, (sure, unsure) in enumerate(replicates)]
    people = [Profile("Q", {"TH01": queried}, "queried"), *([Profile("K", {"TH01": known}, "known")] if known else [])]
    return Case(Evidence(runs), people, Population("Test", {"TH01": frequencies}), kit="SGMPlus")


def equations_1_and_2(backend: str, rng: np.random.Generator) -> float:
    """And the two forms for a second replicate that follow them."""
    a, b, d = rng.uniform(0.01, 0.45), rng.uniform(0.01, 0.45), rng.uniform(0.001, 0.999)
    odds = 2**-4.35 * d / (1 - d)
    seen, twice, z = 1 - d, 1 - odds / (1 + odds), 1 - a - b
    only_a, maybe_b = ("6", ""), ("6", "7")
    forms = [
        ([only_a], d * seen / (a**2 * twice + 2 * a * (1 - a) * d * seen)),
        ([maybe_b], seen / (a**2 * twice + 2 * a * b * seen + 2 * a * z * d * seen)),
        ([only_a, maybe_b], d * seen**2 / (a**2 * twice**2 + 2 * a * b * d * seen**2 + 2 * a * z * d**2 * seen**2)),
        ([maybe_b, maybe_b], seen**2 / (a**2 * twice**2 + 2 * a * b * seen**2 + 2 * a * z * d**2 * seen**2)),
    ]
    errors = []
    for replicates, ratio in forms:
        case, values = one_locus(replicates, {6: a, 7: b, 8: z / 3, 9: 2 * z / 3}, "6 7"), Parameters(dropout=d)
        sides = prosecution_hypothesis(case, 0, fst=0), defence_hypothesis(case, 0, fst=0)
        errors.append(gap(10 ** evaluate(*sides, parameters=(values, values), backend=backend).woe / ratio, 1))
    return max(errors)


def mixture_without_dropout(backend: str, rng: np.random.Generator) -> float:
    """The chance that the unknowns carry every allele that is needed and no other, by inclusion and exclusion."""
    seen = dict(enumerate(rng.uniform(0.05, 0.19, int(rng.integers(3, 6))).tolist(), start=6))
    case = one_locus([(" ".join(map(str, seen)), "")], {**seen, 12: 1 - sum(seen.values())}, "6 7", known="7 8")  # type: ignore[dict-item]
    errors = []
    for side, needed in ((prosecution_hypothesis, list(seen)[3:]), (defence_hypothesis, [6, *list(seen)[3:]])):
        hypothesis = side(case, int(rng.integers(1, 3)), fst=0)
        subsets = [lost for size in range(len(needed) + 1) for lost in combinations(needed, size)]
        wanted = sum(
            (-1) ** len(lost) * (sum(seen.values()) - sum(seen[a] for a in lost)) ** (2 * hypothesis.unknowns)
            for lost in subsets
        )
        found = likelihood(hypothesis, Parameters(contribution=1, dropout=0), backend=backend)
        errors.append(gap(10 ** found.loci["TH01"] / wanted, 1))
    return max(errors)


def priors_sum_to_one(backend: str, rng: np.random.Generator) -> float:
    """Where every allele is uncertain, the likelihood is the sum of the priors."""
    everything, fst = {"vWA": "6 7 8", "D12S391": "6 7 8"}, rng.uniform(0, 0.3)
    people = [Profile("Q", {"vWA": "6 6", "D12S391": "6 7"}, "queried"), Profile("K", {"vWA": "7 8"}, "known")]
    population = Population(
        "Test", {locus: dict(enumerate(rng.integers(1, 99, 3).tolist(), 6)) for locus in everything}
    )
    case = Case(Evidence([Replicate("a", {}, everything)]), people, population, kit="NGM")
    sides = [
        defence_hypothesis(case, int(rng.integers(2)), relationship=name, fst=fst, coancestry=form)
        for name in RELATIONSHIPS
        for form in ("queried", "full")
    ]
    values = Parameters(contribution=1, dropout=0.3)
    return max(gap(list(likelihood(side, values, backend=backend).loci.values()), 0) for side in sides)


def gamma_peaks(backend: str, rng: np.random.Generator) -> float:
    """One known heterozygote: two gamma densities, and no drop-in."""
    heights, mean, cv = rng.uniform(100, 2000, 2).tolist(), rng.uniform(500, 1500), rng.uniform(0.2, 0.6)
    evidence = call_alleles([Sample("a", {"TH01": dict(zip((6, 9), heights, strict=True))})], Calling(50))
    case = Case(
        evidence, [Profile("Q", {"TH01": "6 9"}, "queried")], Population("Test", {"TH01": {6: 5, 9: 5}}), kit="NGM"
    )
    found = likelihood(
        prosecution_hypothesis(case, 0, model="peak-height"), PeakParameters([1], mean, cv), backend=backend
    )
    shape, scale = cv**-2, mean * cv**2
    wanted = 0.95 * prod((h / scale) ** (shape - 1) * exp(-h / scale) / gamma(shape) / scale for h in heights)
    return gap(10**found.log10_likelihood / wanted, 1)


def _full_match(
    backend: str, fst: float, adj: float, relationship: str = "unrelated"
) -> tuple[Result, list[list[float]]]:
    """The paper's CSP1, fitted, and the adjusted fractions of Q's alleles."""
    profile = {locus: alleles for locus, (alleles, _, _) in TABLE_S1.items()}
    counts = {
        at: dict(zip(a.split(), own, strict=True)) | {"20": total - sum(own)}
        for at, (a, own, total) in TABLE_S1.items()
    }
    evidence = Evidence(Replicate(name, profile) for name in "ab")
    case = Case(evidence, [Profile("Q", profile, "queried")], Population("EA1", counts), kit="SGMPlus")
    sides = (
        prosecution_hypothesis(case, 0, fst=fst, adj=adj),
        defence_hypothesis(case, 0, fst=fst, adj=adj, relationship=relationship),
    )
    fractions = [
        [(2 / len(own) * fst + (1 - fst) * (n + 2 / len(own) * adj) / (total + 2 * adj)) / (1 + fst) for n in own]
        for _, own, total in TABLE_S1.values()
    ]
    return evaluate(*sides, backend=backend), fractions


def product_rule(backend: str, _: object) -> float:
    """A fitted full match, against the formula, in bans."""
    fits = [_full_match(backend, fst, adj) for fst, adj, _ in TABLE_S3]
    return max(
        gap(result.woe + sum(log10(2 * prod(p) if len(p) == 2 else p[0] ** 2) for p in fractions), 0)
        for result, fractions in fits
    )


def table_s3(backend: str, _: object) -> float:
    """In units of the last printed digit. The printed counts give 11.436 where the paper has 11.43."""
    return max(
        abs(_full_match(backend, fst, adj)[0].woe - float(printed)) * 10.0 ** len(printed.partition(".")[2])
        for fst, adj, printed in TABLE_S3
    )


def sibling_formula(backend: str, _: object) -> float:
    result, fractions = _full_match(backend, 0.02, 1, "sibling")
    wanted = [4 / (1 + sum(p) + 2 * prod(p)) if len(p) == 2 else 4 / (1 + p[0]) ** 2 for p in fractions]
    return gap([10**woe for woe in result.loci.values()], wanted)


def table_s4(backend: str, _: object) -> float:
    """The printed ratios come from annealing, and their product is 0.02 bans above the paper's own formula."""
    return gap([10**woe for woe in _full_match(backend, 0.02, 1, "sibling")[0].loci.values()], TABLE_S4)


def perlin_table_1(_: object) -> float:
    from likeltd.match.distributions import Binning, Distribution, term

    priors, strengths, printed = np.array(PERLIN_TABLE_1).T
    found = Distribution(((term(strengths, priors),),), Binning(0.25))
    return gap([*found.pmf, found.strengths[0]], [*(priors[printed == x].sum() for x in found.strengths), -2])
