"""Both backends against the formulas and tables of Balding 2013."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likeltd
from likeltd import Parameters
from likeltd.verify import known_answers
from likeltd.verify.known_answers import one_locus
from tests.helpers import DATA, hypotheses

both_backends = pytest.mark.parametrize("backend", ["fast", "reference"])


@both_backends
@pytest.mark.parametrize("formula", [known_answers.equations_1_and_2, known_answers.mixture_without_dropout])
@given(seed=st.integers(0, 2**32))
def test_formulas_at_random_values(backend, formula, seed):
    assert formula(backend, np.random.default_rng(seed)) <= 1e-10


@both_backends
def test_fitted_matches_give_the_product_rule_and_the_sibling_ratios(backend):
    assert known_answers.product_rule(backend, None) <= 1e-6
    assert known_answers.sibling_formula(backend, None) <= 1e-6
    assert known_answers.table_s4(backend, None) <= 0.015


@both_backends
@pytest.mark.shared
@pytest.mark.parametrize(("fst", "adj", "printed"), known_answers.TABLE_S3)
def test_table_s3_to_its_printed_digits(backend, fst, adj, printed):
    """The database has 382 and 383 alleles at TH01 and FGA. Table S1's 384 would turn 11.43 into 11.436."""
    files = ("paper/CSP1.csv", "paper/reference.csv", "likeltd-r/Identifiler-db.txt.gz")
    case = likeltd.read_case(*(DATA / name for name in files), "EA1")
    result = likeltd.evaluate(*hypotheses(case, 0, fst=fst, adj=adj), backend=backend)
    assert f"{result.woe:.{len(printed) - 3}f}" == printed
    assert result.woe == pytest.approx(result.log10_inverse_match_probability, abs=1e-6)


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
