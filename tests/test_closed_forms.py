"""Both backends against the formulas and tables of Balding 2013."""

from itertools import combinations
from math import log10, prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

import likeltd
from likeltd import Case, Evidence, Parameters, Population, Profile, Replicate
from tests.helpers import DATA, hypotheses, one_locus

both_backends = pytest.mark.parametrize("backend", ["fast", "reference"])
chance = st.floats(0.01, 0.45)

# Table S1: Q's genotype, the counts of Q's alleles, and the total count.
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
TABLE_S3 = [(0, 0, "12.9"), (0, 1, "12.6"), (0.01, 1, "11.9"), (0.02, 1, "11.43"), (0.03, 1, "11.0")]
TABLE_S4 = [2.29, 2.88, 2.22, 2.85, 2.23, 3.00, 3.34, 2.23, 2.24, 2.84]


def csp1():
    profile = {locus: alleles for locus, (alleles, _, _) in TABLE_S1.items()}
    counts = {
        locus: dict(zip(alleles.split(), own, strict=True)) | {"20": total - sum(own)}
        for locus, (alleles, own, total) in TABLE_S1.items()
    }
    evidence = Evidence(Replicate(name, profile) for name in "ab")
    return Case(evidence, [Profile("Q", profile, "queried")], Population("EA1", counts), kit="SGMPlus")


def adjusted(own, total, fst, adj):
    copies = 2 / len(own)
    return [(copies * fst + (1 - fst) * (n + copies * adj) / (total + 2 * adj)) / (1 + fst) for n in own]


@both_backends
@given(chance, chance, st.floats(0.001, 0.999))
def test_equations_1_and_2_and_their_replicate_forms(backend, a, b, d):
    odds = 2**-4.35 * d / (1 - d)
    d2, z = odds / (1 + odds), 1 - a - b
    only_a, maybe_b = ("6", ""), ("6", "7")
    forms = {
        (only_a,): d * (1 - d) / (a**2 * (1 - d2) + 2 * a * (1 - a) * d * (1 - d)),
        (maybe_b,): (1 - d) / (a**2 * (1 - d2) + 2 * a * b * (1 - d) + 2 * a * z * d * (1 - d)),
        (only_a, maybe_b): d
        * (1 - d) ** 2
        / (a**2 * (1 - d2) ** 2 + 2 * a * b * d * (1 - d) ** 2 + 2 * a * z * d**2 * (1 - d) ** 2),
        (maybe_b, maybe_b): (1 - d) ** 2
        / (a**2 * (1 - d2) ** 2 + 2 * a * b * (1 - d) ** 2 + 2 * a * z * d**2 * (1 - d) ** 2),
    }
    for replicates, ratio in forms.items():
        case = one_locus(replicates, {6: a, 7: b, 8: z / 3, 9: 2 * z / 3}, "6 7")
        values = Parameters(dropout=d)
        result = likeltd.evaluate(*hypotheses(case, 0, fst=0), parameters=(values, values), backend=backend)
        assert 10**result.woe == pytest.approx(ratio, rel=1e-10)


@both_backends
@pytest.mark.shared
@pytest.mark.parametrize(("fst", "adj", "printed"), TABLE_S3)
def test_table_s3_to_its_printed_digits(backend, fst, adj, printed):
    """The database has 382 and 383 alleles at TH01 and FGA. Table S1's 384 would turn 11.43 into 11.436."""
    files = ("paper/CSP1.csv", "paper/reference.csv", "likeltd-r/Identifiler-db.txt.gz")
    case = likeltd.read_case(*(DATA / name for name in files), "EA1")
    result = likeltd.evaluate(*hypotheses(case, 0, fst=fst, adj=adj), backend=backend)
    assert f"{result.woe:.{len(printed) - 3}f}" == printed


@both_backends
@pytest.mark.parametrize(("fst", "adj"), [row[:2] for row in TABLE_S3])
def test_a_full_match_gives_the_product_rule(backend, fst, adj):
    fractions = [adjusted(own, total, fst, adj) for _, own, total in TABLE_S1.values()]
    product_rule = -sum(log10(2 * p[0] * p[1] if len(p) == 2 else p[0] ** 2) for p in fractions)
    result = likeltd.evaluate(*hypotheses(csp1(), 0, fst=fst, adj=adj), backend=backend)
    assert result.log10_inverse_match_probability == pytest.approx(product_rule, abs=1e-10)
    assert result.woe == pytest.approx(product_rule, abs=1e-6)


@both_backends
def test_sibling_ratios_of_table_s4(backend):
    result = likeltd.evaluate(*hypotheses(csp1(), 0, "sibling"), backend=backend)
    fractions = [adjusted(own, total, 0.02, 1) for _, own, total in TABLE_S1.values()]
    formula = [4 / (1 + sum(p) + 2 * prod(p)) if len(p) == 2 else 4 / (1 + p[0]) ** 2 for p in fractions]
    ratios = [10**woe for woe in result.loci.values()]
    assert ratios == pytest.approx(formula, rel=1e-6)
    # The paper's figures come from annealing, and its total is 0.02 bans above its own formula's.
    assert ratios == pytest.approx(TABLE_S4, rel=0.015)
    assert result.woe == pytest.approx(result.log10_inverse_match_probability, abs=1e-6)


def covering(seen, needed, unknowns):
    """The chance that the unknowns carry all of `needed` and nothing outside `seen` (Weir et al. 1997)."""
    subsets = (subset for size in range(len(needed) + 1) for subset in combinations(needed, size))
    return sum(
        (-1) ** len(lost) * (sum(seen.values()) - sum(map(seen.get, lost))) ** (2 * unknowns) for lost in subsets
    )


@both_backends
@given(st.lists(st.floats(0.05, 0.19), min_size=3, max_size=5), st.integers(2, 3))
def test_mixture_without_dropout(backend, shares, unknowns):
    seen = dict(enumerate(shares, start=6))
    case = one_locus([(list(seen), "")], seen | {12: 1 - sum(shares)}, "6 7", known="7 8")
    prosecution, defence = hypotheses(case, unknowns - 1, fst=0)
    for hypothesis, needed in ((prosecution, list(seen)[3:]), (defence, [6, *list(seen)[3:]])):
        found = likeltd.likelihood(hypothesis, Parameters(contribution=1, dropout=0), backend=backend)
        assert 10 ** found.loci["TH01"] == pytest.approx(covering(seen, needed, hypothesis.unknowns), rel=1e-10)


@both_backends
def test_no_dropout_is_the_limit_of_a_large_dose(backend):
    case = one_locus([("6 7 8", "9"), ("6 7", "")], {6: 10, 7: 20, 8: 30, 9: 40}, "8 9", known="6 7")
    defence = likeltd.defence_hypothesis(case, 0, dropin=True)
    masked, dosed = (
        likeltd.likelihood(defence, Parameters(amounts, dropout=0.3, dropin_constant=0.5), backend=backend)
        for amounts in ({"X": 1}, {"X": 1, "K": 1e6})
    )
    assert "K" not in masked.parameters.contribution
    assert masked.loci["TH01"] == pytest.approx(dosed.loci["TH01"], abs=1e-12)


@both_backends
def test_no_dna_still_blocks_drop_in(backend):
    case = one_locus([("6", "")], {6: 10, 7: 20, 8: 30, 9: 40}, "6 7", known="8 8")
    prosecution = likeltd.prosecution_hypothesis(case, 0, dropin=True, fst=0, adj=0)
    found = likeltd.likelihood(prosecution, Parameters({"K": 0}, dropout=0.2, dropin_constant=1), backend=backend)
    assert 10 ** found.loci["TH01"] == pytest.approx(0.8 * 0.2 * (1 - 0.8 * 0.4), rel=1e-10)
