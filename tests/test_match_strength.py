"""Match-strength distributions against Perlin 2018, listed genotypes and exact arithmetic."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import likeltd
from likeltd import InputError, LocusGenotypes, Population, ProbabilisticGenotype, Profile, match_strength
from likeltd._reference.convolution import convolve as reference_convolve
from likeltd.match import convolution
from likeltd.match.distributions import Binning, Distribution, term
from likeltd.models.catalogue import shortfalls
from likeltd.verify.known_answers import PERLIN_TABLE_1
from tests import strategies
from tests.helpers import demo_case, hypotheses, nfi_case, weigh

PAIRS = [(6, 6), (6, 7), (7, 7), (6, 8), (7, 8), (8, 8)]
resolutions = st.sampled_from([1, 0.25, 0.1, 0.01, 0.001])
floors = st.sampled_from([None, -2, -0.3])


@st.composite
def genotypes(draw):
    loci = {}
    for number in range(draw(st.integers(1, 4))):
        prior = np.array(draw(st.lists(st.floats(0.001, 1), min_size=6, max_size=6)))
        fits = np.array([1, *draw(st.lists(st.just(0) | st.floats(1e-5, 100), min_size=5, max_size=5))])
        loci[f"L{number}"] = LocusGenotypes(PAIRS, prior / prior.sum(), prior * fits / (prior @ fits))
    return ProbabilisticGenotype("X", loci)


def listing(genotype, side, floor):
    """Every multi-locus genotype's locus strengths and probability."""
    tables = [
        [
            (max(math.log10(q / p) if q else -math.inf, -math.inf if floor is None else floor), {"p": p, "q": q}[side])
            for p, q in zip(table.prior, table.posterior, strict=True)
        ]
        for table in genotype.loci.values()
    ]
    return [([s for s, _ in rows], math.prod(w for _, w in rows)) for rows in product(*tables)]


def test_table_1_gives_its_printed_bins():
    priors, strengths, printed = map(np.array, zip(*PERLIN_TABLE_1, strict=True))
    assert list(convolution.bin_numbers(strengths, 0.25, "nearest") * 0.25) == list(printed)
    found = Distribution(((term(strengths, priors),),), Binning(0.25))
    assert list(found.pmf) == pytest.approx([priors[printed == x].sum() for x in found.strengths])
    assert (found.strengths[0], found.strengths[-1], found.occupancy) == (-2, 0.5, 9 / 11)


@given(genotypes(), resolutions, floors, st.sampled_from(["centred", "left"]))
def test_listing_every_genotype_gives_the_same_distribution(genotype, resolution, floor, bins):
    found = match_strength(genotype, resolution, floor, bins)
    for side, distribution in (("p", found.non_contributor), ("q", found.contributor)):
        masses, outcomes = Counter(), listing(genotype, side, floor)
        for strengths, weight in outcomes:
            if min(strengths) > -math.inf:
                masses[sum(math.floor(round(s / resolution, 9) + (bins == "centred") / 2) for s in strengths)] += weight
        numbers = np.rint(distribution.strengths / resolution).tolist()
        np.testing.assert_allclose(distribution.pmf, [masses[n] for n in numbers], rtol=1e-12)
        assert distribution.pmf.sum() + distribution.impossible == pytest.approx(1, abs=1e-12)
    assert found.kl == pytest.approx(sum(sum(s) * weight for s, weight in outcomes if weight), abs=1e-12)


@given(genotypes(), resolutions, floors, st.lists(st.floats(-8, 8), max_size=4))
def test_the_exact_tail_lies_inside_the_bounds(genotype, resolution, floor, xs):
    outcomes = [(sum(strengths), weight) for strengths, weight in listing(genotype, "p", floor)]
    xs += [strength for strength, _ in outcomes[::37]]  # ties are the hard case
    for x, tail in zip(xs, match_strength(genotype, resolution, floor).non_contributor.tails(xs), strict=True):
        exact = sum(weight for strength, weight in outcomes if strength >= x - 1e-9)
        assert tail.lower <= exact * (1 + 1e-12)
        assert exact <= tail.upper * (1 + 1e-12)
        assert tail.lower * (1 - 1e-12) <= tail.estimate <= tail.upper * (1 + 1e-12)


@given(genotypes(), resolutions)
def test_locus_order_is_irrelevant(genotype, resolution):
    backwards = ProbabilisticGenotype("X", dict(reversed(list(genotype.loci.items()))))
    one, other = (match_strength(g, resolution).non_contributor for g in (genotype, backwards))
    np.testing.assert_allclose(one.pmf, other.pmf, rtol=1e-12)
    assert one.strengths[0] == other.strengths[0]


@given(strategies.problems(fewest_unknowns=1), resolutions, st.floats(-2, 6))
def test_non_contributors_have_a_mean_ratio_of_one_and_obey_markovs_bound(problem, resolution, x):
    assume(not shortfalls(problem[0]))
    for genotype in likeltd.probabilistic_genotypes(likeltd.likelihood(*problem)):
        assume(not genotype.linked)
        found = match_strength(genotype, max(resolution, 0.01), floor=None).non_contributor
        assert math.prod(one.weights @ 10**one.strengths for one in found.components[0]) == pytest.approx(1)
        assert found.tail(x).lower <= 10**-x * (1 + 1e-8)


@given(strategies.hypotheses(fewest_unknowns=1), resolutions, floors)
def test_a_real_persons_error_rate_is_never_zero(defence, resolution, floor):
    assume("Q" not in defence.contributors and not shortfalls(defence))
    assume(not defence.relative or defence.relative.of == "Q" or defence.relative.sharing[0])
    shared = {name: getattr(defence, name) for name in ("fst", "adj", "coancestry", "linkage", "penalties", "dropin")}
    prosecution = likeltd.Hypothesis(defence.case, ("Q", *defence.contributors), defence.unknowns - 1, **shared)
    result = likeltd.evaluate(prosecution, defence)
    rate = likeltd.error_rate(result, max(resolution, 0.01), floor)
    person = defence.case.references["Q"]
    genotypes = {genotype.name: genotype for genotype in likeltd.probabilistic_genotypes(result.defence)}
    assert rate.strength == max(genotype.strength(person) for genotype in genotypes.values())
    best = genotypes[rate.contributor]
    own = math.prod(table.prior[table.place(person.genotypes[at])] for at, table in best.loci.items())
    assert rate.probability.upper > 0
    assert best.linked or rate.probability.upper >= own * (1 - 1e-9)


def test_a_full_match_is_as_rare_as_the_profile():
    case = demo_case()
    suspect = case.references["Suspect"]
    evidence = likeltd.Evidence(likeltd.Replicate(name, suspect.genotypes) for name in "ab")
    result = weigh(likeltd.Case(evidence, [suspect], case.population), 0)
    rate = likeltd.error_rate(result)
    assert rate.probability.upper == pytest.approx(10**-result.log10_inverse_match_probability, rel=1e-6)


def random_loci(rng, count, bins, span):
    return [
        (np.sort(rng.choice(span, bins, replace=False)) - 7, rng.dirichlet(np.full(bins, 0.3))) for _ in range(count)
    ]


@pytest.mark.parametrize("chunk", [100, 2**18])
def test_the_kernel_equals_the_reference(target, monkeypatch, chunk):
    monkeypatch.setattr(convolution, "_CHUNK", chunk)
    loci = random_loci(np.random.default_rng(1), 6, 9, 150)
    first, masses = convolution.convolve(loci)
    listed = reference_convolve(dict(zip(*locus, strict=True)) for locus in loci)
    np.testing.assert_allclose(masses, [listed.get(first + n, 0) for n in range(len(masses))], rtol=1e-13)
    assert (first, first + len(masses) - 1) == (min(listed), max(listed))


def test_a_tail_of_1e_minus_30_has_nine_correct_digits():
    rng = np.random.default_rng(2)
    loci = {}
    for number in range(22):
        prior, fits = np.array([0.5, 0.3, 0.1, 0.07, 0.02, 0.01]), np.sort(10 ** rng.uniform(-2, 2, 6))
        loci[f"L{number}"] = LocusGenotypes(PAIRS, prior, prior * fits / (prior @ fits))
    found = match_strength(ProbabilisticGenotype("X", loci), 0.02).non_contributor
    bins = [convolution.binned(one, 0.02, "nearest") for one in found.components[0]]
    exact = reference_convolve({int(n): Fraction(p) for n, p in zip(*locus, strict=True)} for locus in bins)
    tail = Fraction(0)
    for number in sorted(exact, reverse=True):
        tail += exact[number]
        if tail > 1e-30:
            break
    assert tail < 3e-30
    assert found.tail(number * 0.02).estimate == pytest.approx(float(tail), rel=1e-12, abs=0)


def assert_agrees_with_simulation(distribution, strengths):
    xs = np.quantile(strengths, [0.01, 0.5, 0.9, 0.99, 0.999, 0.9999], method="lower")
    for x, tail in zip(xs, distribution.tails(xs), strict=True):
        seen = np.mean(strengths >= x - 1e-9)
        error = 4 * math.sqrt(seen * (1 - seen) / len(strengths))
        assert tail.lower - error <= seen <= tail.upper + error


@pytest.mark.shared
@pytest.mark.parametrize(("mixture", "queried"), [("1D2", "1B"), ("3D3", "3L"), ("5C4", "5X")])
def test_tails_agree_with_a_million_simulated_non_contributors(mixture, queried):
    """People are drawn allele by allele, so the prior is checked as well as the convolution."""
    case, rng = nfi_case(mixture, queried), np.random.default_rng(3)
    defence = hypotheses(case, int(mixture[-1]) - 1, dropin=True)[1]
    genotypes = likeltd.probabilistic_genotypes(likeltd.fit(defence))
    strengths = np.zeros((len(genotypes), 10**6))
    for locus in case.loci:
        own = case.references[queried].genotypes[locus]
        counts = dict.fromkeys(case.observed(locus), 1) | dict(case.population.table[locus])
        alleles, total = list(counts), sum(counts.values()) + 2
        chances = [(0.98 * (counts[a] + own.count(a)) / total + 0.02 * own.count(a)) / 1.02 for a in alleles]
        first, second = rng.choice(len(alleles), (2, 10**6), p=chances)
        for row, genotype in zip(strengths, genotypes, strict=True):
            table = np.array([[genotype.loci[locus].strength([a, b]) for a in alleles] for b in alleles])
            row += np.maximum(table, -2)[first, second]
    for row, genotype in zip(strengths, genotypes, strict=True):
        assert_agrees_with_simulation(match_strength(genotype, 0.0001).non_contributor, row)


def test_a_siblings_distribution_agrees_with_simulated_linked_meioses():
    rng, count, shares = np.random.default_rng(4), 400_000, np.array([0.2, 0.3, 0.5])
    prior = np.array([shares[a - 6] * shares[b - 6] * (2 - (a == b)) for a, b in PAIRS])
    table = LocusGenotypes(PAIRS, prior, [0.02, 0.7, 0.05, 0.1, 0.1, 0.03])
    genotype = ProbabilisticGenotype("X", {"SE33": table, "D6S1043": table})
    person = Profile("Q", {"SE33": "6 7", "D6S1043": "6 7"})
    alleles = []
    for own in (0, 1):  # from each parent, the person's allele or that parent's other one
        shared = rng.random(count) < 0.5
        switched = (rng.random(count) < 0.044) ^ (rng.random(count) < 0.044)
        alleles.append(np.where([shared, shared ^ switched], own, rng.choice(3, (2, count), p=shares)))
    scores = np.array([[table.strength([likeltd.Allele(a), likeltd.Allele(b)]) for a in (6, 7, 8)] for b in (6, 7, 8)])
    strengths = scores[alleles[0], alleles[1]].sum(axis=0)
    found = match_strength(genotype)
    assert_agrees_with_simulation(found.relative(person, "sibling"), strengths)
    assert found.relative(person, "unrelated").distance(found.non_contributor) < 1e-12


def test_a_linked_defence_gives_the_same_distribution_as_a_relative_of_the_queried():
    profile = {"vWA": "6 7", "D12S391": "7 8"}
    population = Population("Test", {locus: {6: 20, 7: 30, 8: 50} for locus in profile})
    evidence = likeltd.Evidence([likeltd.Replicate("a", {"vWA": "6", "D12S391": "7 8"})])
    case = likeltd.Case(evidence, [Profile("Q", profile, "queried")], population, kit="NGM")
    values = likeltd.Parameters(dropout=0.3)
    unrelated, sibling = (
        likeltd.probabilistic_genotypes(likeltd.likelihood(hypotheses(case, 0, name)[1], values))[0]
        for name in ("unrelated", "sibling")
    )
    assert [pair.loci for pair in sibling.linked] == [("vWA", "D12S391")]
    # The two strengths differ by a constant, so their distributions have the same masses.
    one = match_strength(sibling, 1e-5, None).non_contributor.components[0][0]
    other = match_strength(unrelated, 1e-5, None).relative(case.references["Q"], "sibling").components[0][0]
    assert sorted(one.weights) == pytest.approx(sorted(other.weights))


def test_another_prior_gives_what_refitting_the_prior_would():
    """For a single source at fixed parameters, a genotype's likelihood does not depend on the prior."""
    case = demo_case().with_roles(queried="Suspect")
    suspect, population = case.references["Suspect"], case.population
    evidence = likeltd.Evidence([likeltd.Replicate("a", {at: pair[:1] for at, pair in suspect.genotypes.items()})])
    flatter = Population("Flat", {at: {a: n + 30 for a, n in row.items()} for at, row in population.table.items()})
    values = likeltd.Parameters(dropout=0.3, degradation=0)

    def genotype(population, **options):
        defence = likeltd.defence_hypothesis(likeltd.Case(evidence, [suspect], population), 0, adj=0, **options)
        return likeltd.probabilistic_genotypes(likeltd.likelihood(defence, values))[0]

    plain = genotype(population, fst=0)
    for other in (None, flatter):
        moved = likeltd.with_prior(plain, other, fst=0.03, typed=suspect)
        direct = genotype(other or population, fst=0.03, coancestry="full")
        assert moved.strength(suspect) == pytest.approx(direct.strength(suspect), abs=1e-10)


def test_cdf_quantiles_histograms_and_composites():
    def coin(heads):
        table = LocusGenotypes(PAIRS[:2], [heads, 1 - heads], [heads * 10**0.25, 1 - heads * 10**0.25])
        return ProbabilisticGenotype("X", {"A": table, "B": table})

    one = match_strength(coin(0.5), 0.25, -0.5).non_contributor  # each locus is -0.5 or 0.25
    assert list(one.cdf([-1, -0.99, -0.25, 0.5, 0.51])) == pytest.approx([0, 0.25, 0.25, 0.75, 1])
    assert [one.quantile(p) for p in (0, 0.25, 0.26, 0.8, 1)] == [-1, -1, -0.25, 0.5, 0.5]
    assert [list(part) for part in one.histogram(1)] == [[-1, 0], [0.75, 0.25]]
    other = match_strength(coin(0.1), 0.25, -0.5).non_contributor
    both = likeltd.composite([likeltd.composite([one, one]), other])
    assert both.tail(0.5).estimate == pytest.approx((0.25 + 0.01) / 2)
    assert one.distance(other) == pytest.approx(0.75)
    with pytest.raises(InputError, match="same bins"):
        likeltd.composite([one, match_strength(coin(0.5)).non_contributor])


def test_finer_bins_converge():
    genotype = likeltd.probabilistic_genotypes(weigh(demo_case(), 1).defence)[1]
    *coarse, finest = (match_strength(genotype, 10.0**-k).non_contributor for k in (1, 2, 3, 4))
    distances = [distribution.distance(finest) for distribution in coarse]
    assert distances[0] > 3 * distances[1] > 9 * distances[2] > 0


HEADER = "locus,allele1,allele2,prior,posterior\n"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("TH01,6,6,-0.1,0.5\nTH01,6,7,1.1,0.5", "TH01: the prior of 6,6 is -0.1"),
        ("TH01,6,6,0.5,0.5\nTH01,6,7,0.5,0.4", "TH01: the posteriors add up to 0.9"),
        ("TH01,6,6,0,0.5\nTH01,6,7,1,0.5", "6,6 has a posterior but no prior"),
        ("TH01,6,6,,0.5", "line 2: the prior '' is not a number"),
        ("TH01,6,6,nan,1", "is not a number"),
        ("TH01,6,7,0.5,0.5\nTH01,7,6,0.5,0.5", "6,7 is given twice"),
        ("AMEL,X,Y,1,1", "at least one locus"),
    ],
)
def test_bad_genotype_files(write, rows, message):
    with pytest.raises(InputError, match=message):
        likeltd.read_genotypes(write("g.csv", HEADER + rows))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"resolution": 1e-9}, "Too many bins"), ({"resolution": 0}, "resolution"), ({"floor": 1}, "floor")],
)
def test_bad_bins(options, message):
    genotype = ProbabilisticGenotype("X", {"A": LocusGenotypes([(6, 6), None], [0.1, 0.9], [1, 0])})
    with pytest.raises(InputError, match=message):
        match_strength(genotype, **options).error_rate(0)


def test_refits_place_the_woe_and_do_not_depend_on_the_workers():
    result = weigh(demo_case(), 1, dropin=True)
    slow = replace(result, seconds=0.1)  # so that processes are worth starting
    serial, parallel = (likeltd.with_refits(slow, 24, workers=workers).refits for workers in (1, 2))
    assert serial == parallel
    assert (len(set(serial.woes)), serial.reaching(result.woe), serial.reaching(-math.inf)) == (24, 0, 24)
    assert serial.quantile(0.5) < 0
