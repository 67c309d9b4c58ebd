"""The maximiser, and the checks that any true maximum must pass."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import assume, given, settings

import likeltd
from likeltd import Case, Evidence, Hypothesis, Parameters, Penalties, Profile, Relative, Replicate
from likeltd.inference import maximising
from likeltd.models.catalogue import shortfalls
from likeltd.verify.known_answers import one_locus
from tests import strategies
from tests.helpers import demo_case, hypotheses, weigh


@given(strategies.hypotheses(fewest_unknowns=1))
def test_woe_never_passes_the_inverse_match_probability(defence):
    others = tuple(name for name in defence.contributors if name != "Q")
    defence = replace(defence, contributors=others, coancestry="queried")
    prosecution = replace(defence, contributors=("Q", *others), unknowns=defence.unknowns - 1, relative=None)
    assume(not shortfalls(defence))
    result = likeltd.evaluate(prosecution, defence)
    assert result.woe <= result.log10_inverse_match_probability + 1e-6


@given(strategies.hypotheses())
def test_one_more_unknown_cannot_lower_a_maximum(hypothesis):
    hypothesis = replace(hypothesis, dropin=False)
    assume(not shortfalls(hypothesis))
    fewer, more = (likeltd.fit(replace(hypothesis, unknowns=hypothesis.unknowns + extra)) for extra in (0, 1))
    assert more.log10_likelihood >= fewer.log10_likelihood - 1e-3


@given(strategies.problems())
def test_counting_alleles_tells_when_a_likelihood_is_zero(problem):
    hypothesis, parameters = problem
    found = likeltd.likelihood(hypothesis, parameters, backend="reference")
    assert bool(shortfalls(hypothesis)) == (found.log10_likelihood == -math.inf)


@given(strategies.hypotheses())
def test_fitted_parameters_give_back_the_fitted_likelihood_on_the_reference(hypothesis):
    assume(not shortfalls(hypothesis))
    fitted = likeltd.fit(hypothesis)
    again = likeltd.likelihood(hypothesis, fitted.parameters, backend="reference")
    assert again.log10_likelihood == pytest.approx(fitted.log10_likelihood, abs=1e-9)


@settings(max_examples=15)
@given(strategies.hypotheses(most_unknowns=1))
def test_the_reference_backend_finds_the_same_maximum(hypothesis):
    assume(not shortfalls(hypothesis))
    fast, slow = (likeltd.fit(hypothesis, backend=backend) for backend in ("fast", "reference"))
    assert slow.log10_likelihood == pytest.approx(fast.log10_likelihood, abs=1e-4)


def test_the_order_of_people_loci_and_replicates_changes_nothing():
    case = demo_case()
    backwards = [
        Replicate(run.name, dict(reversed(list(run.present.items()))), run.uncertain)
        for run in reversed(case.evidence.replicates)
    ]
    first = case.evidence.replicates[0]
    extra = Profile("Third", {locus: alleles[-2:] for locus, alleles in first.present.items()}, "known")
    people = [*case.references.values(), extra]
    one = weigh(Case(case.evidence, people, case.population), 1, dropin=True)
    other = weigh(Case(Evidence(backwards), people[::-1], case.population), 1, dropin=True)
    assert list(other.loci) == list(one.loci)[::-1]
    assert dict(other.loci) == pytest.approx(dict(one.loci), abs=1e-5)
    assert other.defence.dropout["X"] == pytest.approx(one.defence.dropout["X"][::-1], abs=1e-5)


def test_threads_never_change_a_result():
    sides = hypotheses(demo_case(), 4)
    serial = likeltd.evaluate(*sides, threads=1)
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(lambda threads: likeltd.evaluate(*sides, threads=threads), [2, 5]):
            assert replace(result, seconds=serial.seconds) == serial


def test_fixed_parameters_keep_their_values_and_still_count_in_the_penalty():
    fixed = Parameters({"U1": 0.5}, degradation=0, dropout=[0.1, 0.2], locus_adjustment=1, power=-4.0)
    fitted = likeltd.fit(likeltd.defence_hypothesis(demo_case(), 1, fixed=fixed, penalties=Penalties(locus_shape=10)))
    assert fitted.parameters.contribution["U1"] == pytest.approx(0.5)
    assert fitted.parameters.dropout == pytest.approx((0.1, 0.2))
    gamma_at_one = 10**10 * math.exp(-10) / math.factorial(9)
    normal = math.exp(-((0.35 / 0.38) ** 2) / 2) / (0.38 * math.sqrt(2 * math.pi))
    assert fitted.log10_penalty == pytest.approx(math.log10(gamma_at_one**10 * normal))


def test_limits_are_reported():
    result = weigh(one_locus([("6 7", "")] * 2, {6: 10, 7: 20, 8: 70}, "6 7", known="8 8"), 0, dropin=True)
    assert set(result.defence.convergence.at_limit) == {"X: no dropout", "K: no DNA", "drop-in constant: 0"}


def test_drop_in_probabilities_stop_at_one():
    case = one_locus([("6 7 8 9 10", "")] * 8, {6: 1, 7: 1, 8: 10, 9: 28, 10: 60}, "6 7")
    fitted = likeltd.fit(likeltd.prosecution_hypothesis(case, 0, dropin=True, fst=0, adj=0))
    assert fitted.parameters.dropin_constant == pytest.approx(1 / 0.6)
    assert "drop-in probability of the commonest allele: 1" in fitted.convergence.at_limit


def test_starts_that_never_agree_are_reported_loudly(monkeypatch):
    monkeypatch.setattr(maximising, "AGREEING", 1000)
    monkeypatch.setattr(maximising, "MOST_ROUNDS", 2)
    result = weigh(demo_case(), 1)
    assert (result.status, result.defence.converged) == ("not converged", False)
    assert "defence fit has not converged" in str(result)


def test_annealing_comes_close_and_is_judged_against_the_true_maximum():
    sides = hypotheses(demo_case(), 1)
    exact = likeltd.evaluate(*sides)
    long, short = (likeltd.evaluate(*sides, method="annealing", annealing_steps=steps) for steps in (5000, 20))
    assert 0 < exact.defence.log10_likelihood - long.defence.log10_likelihood < 0.01
    assert (long.status, short.status) == ("ok", "not converged")


def test_results_add_up_pickle_and_cannot_change():
    result = weigh(demo_case(), 1, relationship="sibling")
    assert sum(result.loci.values()) + result.penalty_woe == pytest.approx(result.woe)
    assert pickle.loads(pickle.dumps(result)) == result
    assert hash(result.case) == hash(demo_case())
    with pytest.raises(FrozenInstanceError):
        result.seconds = 0
    with pytest.raises(TypeError):
        result.case.references["Suspect"].genotypes["TH01"] = ()


def test_several_queried_people_are_each_weighed_twice():
    case = demo_case(queried=["Suspect", "Victim"])
    result = weigh(case, 1)
    suspect, victim = result.individuals
    assert (suspect.name, victim.name) == ("Suspect", "Victim")
    assert suspect.others_known.woe == pytest.approx(weigh(demo_case(), 1).woe)
    assert suspect.others_absent.woe == pytest.approx(weigh(demo_case(non_contributors="Victim"), 2).woe)
    assert "a strong match can carry a weak one" in str(result)


def test_a_freely_stated_joint_ratio_never_comes_alone():
    case = demo_case()
    result = likeltd.evaluate(Hypothesis(case, ["Suspect", "Victim"], 1), Hypothesis(case, [], 3, dropin=True))
    assert [one.name for one in result.individuals] == ["Suspect", "Victim"]


def test_exclusion_and_hypotheses_that_do_not_fit_are_kept_apart():
    case = one_locus([("6 7", "")], {6: 10, 7: 20, 8: 70}, "6 8")
    excluded = weigh(case, 0)
    assert (excluded.status, excluded.woe) == ("excluded", -math.inf)
    assert "TH01 (7)" in excluded.exclusion
    assert excluded.to_dict()["woe"] is None
    with pytest.raises(likeltd.HypothesisError, match=r"Neither .* D3S1358 \(16 23\).* 1 more unknown"):
        weigh(demo_case(), 0)
    with pytest.raises(likeltd.HypothesisError, match="defence hypothesis does not fit"):
        likeltd.evaluate(likeltd.prosecution_hypothesis(demo_case(), 1), likeltd.defence_hypothesis(demo_case(), 0))


@pytest.mark.parametrize(
    "change",
    [{"fst": 0.03}, {"adj": 2}, {"coancestry": "full"}, {"penalties": Penalties(10)}, {"linkage": {}}],
    ids=str,
)
def test_hypotheses_must_share_their_settings(change):
    prosecution, defence = hypotheses(demo_case(), 1)
    with pytest.raises(likeltd.InputError, match=f"must share {next(iter(change))}"):
        likeltd.evaluate(prosecution, replace(defence, **change))


def test_hypotheses_must_share_their_case_and_come_in_order():
    prosecution, defence = hypotheses(demo_case(), 1)
    with pytest.raises(likeltd.InputError, match="same case"):
        likeltd.evaluate(prosecution, replace(defence, case=demo_case(exclude_loci="FGA")))
    with pytest.raises(likeltd.InputError, match="prosecution's hypothesis first"):
        likeltd.evaluate(defence, prosecution)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unknowns": 8}, "unprofiled contributors, counting X: 9, and the limit is 8"),
        ({"unknowns": -1}, "whole number"),
        ({"unknowns": 1.5}, "whole number"),
        ({"fst": math.nan}, "fst must be a finite number from 0 to 0.5"),
        ({"dropin": "no"}, "True or False"),
        ({"relationship": "twin"}, "must be one of unrelated, parent"),
        ({"relationship": (0.8, 0.5)}, r"k1 \+ k2"),
        ({"power": 4.35}, "from -6 to -2"),
        ({"linkage": {("vWA", "D3"): 0.1, ("VWA", "FGA"): 0.2}}, "only one linked pair"),
        ({"fixed": Parameters(degradation={"Nobody": 0})}, "given for Nobody"),
        ({"fixed": Parameters(dropout=[0.1])}, "each of the 2 replicates"),
        ({"fixed": Parameters(dropin_constant=0.1)}, "has no drop-in"),
        ({"fixed": Parameters(dropin_constant=9), "dropin": True}, "pass 1"),
        ({"fixed": Parameters(contribution=2)}, "which must be 1"),
        ({"fixed": Parameters(dropout=1)}, "likelihood of 0 at every start"),
    ],
    ids=str,
)
def test_bad_settings_name_their_cause(options, message):
    with pytest.raises(likeltd.InputError, match=message):
        weigh(demo_case(), **{"unknowns": 1} | options)


def test_given_parameters_must_be_complete():
    with pytest.raises(likeltd.InputError, match="need a contribution for U1"):
        likeltd.likelihood(likeltd.defence_hypothesis(demo_case(), 1), Parameters(dropout=0.1))


def test_a_reference_called_x_is_not_confused_with_the_alternative():
    case = demo_case()
    people = [
        Profile(name, old.genotypes, old.role) for name, old in zip(("X", "U1"), case.references.values(), strict=True)
    ]
    result = weigh(Case(case.evidence, people, case.population), 1)
    assert str(result.defence.hypothesis) == "U1 + X' + U1'"
    assert result.woe == pytest.approx(weigh(case, 1).woe)


def test_a_known_contributor_untyped_at_a_locus_is_unprofiled_there():
    case = demo_case()
    suspect, victim = case.references.values()
    partial = Profile("Victim", {at: pair for at, pair in victim.genotypes.items() if at != "FGA"}, "known")
    untyped = Hypothesis(Case(case.evidence, [suspect, partial], case.population), ["Victim"], 2, fst=0)
    unknown = Hypothesis(case, [], 3, fst=0, relative=Relative("Suspect", "unrelated"))
    one = likeltd.likelihood(untyped, Parameters({"Victim": 2, "U1": 0.5}, dropout=0.2))
    other = likeltd.likelihood(unknown, Parameters({"U2": 2, "U1": 0.5}, dropout=0.2))
    assert one.loci["FGA"] == pytest.approx(other.loci["FGA"], abs=1e-12)
    assert "Victim is untyped, and so treated as unprofiled, at: FGA." in untyped.case.notes


def test_whoever_is_disputed_gets_the_adjustment_and_coancestry():
    case = demo_case()
    stated = likeltd.evaluate(Hypothesis(case, ["Suspect", "Victim"], 1), Hypothesis(case, ["Suspect"], 2))
    assert stated.woe == pytest.approx(weigh(demo_case(queried="Victim", known="Suspect"), 1).woe)


def test_a_handicapped_defence_is_pointed_out():
    prosecution, defence = hypotheses(demo_case(), 1)
    result = likeltd.evaluate(prosecution, replace(defence, fixed={"degradation": 0.05}))
    assert "Fixed under the defence hypothesis: degradation = 0.05." in result.notes
    assert "above the inverse match probability" in result.warnings[0]


def test_dropout_can_be_fixed_when_nobody_is_subject_to_it():
    case = one_locus([("6 7", "")], {6: 30, 7: 70}, "6 7")
    free, fixed = (likeltd.Hypothesis(case, ["Q"], 0, fixed=likeltd.Parameters({}, 0, d)) for d in (None, 0.5))
    assert likeltd.fit(fixed).log10_likelihood == likeltd.fit(free).log10_likelihood


@pytest.mark.parametrize(("case", "lucky_seed"), [(163, 2), (1242, 7)])
def test_a_maximum_with_a_severely_degraded_unknown_does_not_take_luck(case, lucky_seed, monkeypatch):
    """Few random starts reach these maxima, so the search's escapes must."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "bench")
    sides = import_module("simulated").varied_hypotheses(case)
    usual, lucky = (likeltd.evaluate(*sides, seed=seed) for seed in (1, lucky_seed))
    for side in ("prosecution", "defence"):
        assert getattr(usual, side).log10_likelihood > getattr(lucky, side).log10_likelihood - 0.01
