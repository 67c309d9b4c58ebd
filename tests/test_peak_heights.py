"""The peak-height model: kernel against reference, mpmath and EuroForMix; its fit; its check of fit."""

import math
from dataclasses import fields, replace

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import likeltd
from likeltd import Calling, Case, PeakParameters, Sample, _core, call_alleles
from likeltd._reference.peaks import log_chance
from likeltd._reference.posteriors import joint_posterior
from likeltd.models.catalogue import shortfalls, surfaces
from likeltd.models.peaks.model import PeakModel
from likeltd.studies.simulation import simulate_peaks, simulate_person
from likeltd.verify.twins import differences
from tests import strategies
from tests.helpers import DATA, demo_case, expected, hypotheses, weigh

PEAKS = {"model": "peak-height"}
TRUTH = PeakParameters([0.3, 0.7], [1500, 900], 0.2, 0.8, back_stutter=0.08, dropin_probability=0.05)


def simulated(seed=1, values=TRUTH, change=lambda samples: samples, **calling):
    base, rng, kit = demo_case(), np.random.default_rng(seed), likeltd.read_kit("SGMPlus")
    people = [simulate_person(name, base.population, base.loci, rng) for name in ("Q", "Other")]
    samples = change(simulate_peaks(people, base.population, kit, values, 50, rng))
    return Case(call_alleles(samples, Calling(50, **calling)), people, base.population, queried="Q", kit=kit)


def assert_twins(hypothesis, parameters):
    fast, slow = (likeltd.likelihood(hypothesis, parameters, backend=name).loci for name in ("fast", "reference"))
    np.testing.assert_allclose(list(fast.values()), list(slow.values()), rtol=0, atol=1e-10 / math.log(10))


@settings(max_examples=200)
@given(strategies.peak_problems())
def test_fast_equals_reference(target, problem):
    assert_twins(*problem)


@settings(max_examples=12)
@given(strategies.peak_problems(most_unknowns=3, fewest_unknowns=3, ladders=[("8", "9", "10")]))
def test_fast_equals_reference_with_more_unknowns(target, problem):
    assert_twins(*problem)


@pytest.mark.parametrize(
    ("unknowns", "stutter"), [(6, ["back"]), (5, ["back", "forward"]), (4, ["back", "forward", "double"])]
)
def test_the_stated_numbers_of_unknowns_work_and_one_more_is_refused(unknowns, stutter):
    evidence = call_alleles([Sample("a", {"TH01": {6: 400, 7: 900}})], Calling(50))
    case = Case(evidence, [], likeltd.Population("P", {"TH01": {6: 30, 7: 70}}), kit="SGMPlus")
    hypothesis = likeltd.Hypothesis(case, [], unknowns, stutter=stutter, **PEAKS)
    shares = 0.7 ** np.arange(unknowns)
    assert_twins(hypothesis, PeakParameters(shares / shares.sum(), 700, 0.3, 0.9, *[0.05] * len(stutter)))
    with pytest.raises(likeltd.LimitError, match=f"the limit is {unknowns}"):
        likeltd.fit(replace(hypothesis, unknowns=unknowns + 1))


@settings(max_examples=150)
@given(strategies.peak_problems())
def test_gradient_equals_finite_differences(problem):
    model = PeakModel(*problem)
    likelihood, vector, gradient = model.likelihood(), model.complete_vector(), np.empty(model.size)
    assume(np.isfinite(likelihood.evaluate(vector, gradient)))
    moving = [index for index, value in enumerate(vector) if value]
    steps = 1e-6 * np.eye(model.size)[moving]
    numeric = [(likelihood.evaluate(vector + step) - likelihood.evaluate(vector - step)) / 2e-6 for step in steps]
    np.testing.assert_allclose(gradient[moving], numeric, rtol=1e-5, atol=1e-5)


@settings(max_examples=100)
@given(
    strategies.peak_problems(), st.sets(st.sampled_from(["mean_height", "degradation_slope", "back_stutter", "share"]))
)
def test_the_optimisers_gradient_equals_finite_differences(problem, fixed):
    hypothesis, parameters = problem
    values = {name: getattr(parameters, name) for name in fixed - {"share"}}
    if "share" in fixed and len(hypothesis.unprofiled) > 1:
        values["proportions"] = {hypothesis.unprofiled[0]: 0.3}
    for surface in surfaces(replace(hypothesis, fixed=PeakParameters(**values)))[:1]:
        x = surface.random_start(np.random.default_rng(1))
        objective, gradient = surface.objective(), np.empty_like(x)
        assume(objective(x, gradient) < 1e3)
        numeric = differences(lambda x, f=objective: f(x, np.empty_like(x)), x, np.full(len(x), 1e-5))
        np.testing.assert_allclose(gradient, numeric, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("x", [1e-6, 0.03, 1, 7.5, 39, 41, 200, 3000])
def test_gamma_terms_match_mpmath_far_into_the_tails(target, x):
    shapes = np.array([1e-30, 1e-8, 0.01, 0.5, 1, 2, 7.9, 30, 170, 1000, 2900, 1e5])
    with mpmath.workdps(50):

        def below(a, log_x):
            return mpmath.log(mpmath.gammainc(a, 0, mpmath.exp(log_x), regularized=True))

        for a, found in zip(map(mpmath.mpf, shapes), _core.kernels.gamma_terms(shapes, x), strict=True):
            at, h = mpmath.log(x), mpmath.mpf(1e-15)
            by_shape = (below(a + h, at) - below(a, at)) / h
            want = [
                mpmath.loggamma(a),
                mpmath.digamma(a),
                below(a, at),
                by_shape,
                (below(a, at + h) - below(a, at)) / h,
            ]
            np.testing.assert_allclose(found, list(map(float, want)), rtol=1e-11, atol=2e-14 * max(x, 1))


@settings(max_examples=60)
@given(strategies.peak_problems(fewest_unknowns=1))
def test_posteriors_match_the_reference(problem):
    assume(not shortfalls(problem[0]))
    found, model = likeltd.likelihood(*problem), PeakModel(*problem, "reference")
    loci, at = model.problem.loci, model.likelihood().values(model.complete_vector())
    genotype, best = likeltd.probabilistic_genotypes(found)[0], likeltd.best_combination(found)
    person = model.people.index(genotype.name)
    for line, index in ((one, index) for one in model.problem.lines for index in one.loci):
        ladder, rows = model.ladders[index], model.rows

        def chance(locus, pairs, rows=rows):
            """Over the real alleles, so that the pool's share-out is checked too."""
            pooled = [(rows[locus][a], rows[locus][b]) for a, b in pairs]
            return math.exp(log_chance(model.problem, loci[locus], pooled, at) + 40)

        joint = joint_posterior([one.genetics for one in model.ladders], line, index, chance)
        table = genotype.loci[ladder.locus]
        want = np.zeros(len(table.genotypes))
        for pairs, p in joint.items():
            want[table.place([ladder.alleles[a] for a in pairs[person]])] += p
        np.testing.assert_allclose(table.posterior, want, rtol=1e-9, atol=1e-200)
        assert best[ladder.locus].probability >= max(joint.values()) * (1 - 1e-8)


@settings(max_examples=8)
@given(strategies.peak_problems(most_unknowns=1, ladders=[("8", "9")]))
def test_the_reference_backend_finds_the_same_maximum(problem):
    hypothesis = replace(problem[0], dropin=True, stutter=problem[0].stutter[:1], fixed=PeakParameters(height_cv=0.4))
    fast, slow = (likeltd.fit(hypothesis, backend=backend) for backend in ("fast", "reference"))
    assert slow.log10_likelihood == pytest.approx(fast.log10_likelihood, abs=1e-3)


def real_case(row, **roles):
    files = (DATA / row[key] for key in ("evidence", "references", "population"))
    return likeltd.read_case(*files, kit=row["kit"], threshold=50, samples="*", **roles)


@pytest.mark.parametrize("row", expected("peak-height-fixed.jsonl"))
def test_likelihood_at_given_parameters(row):
    hypothesis = likeltd.Hypothesis(
        real_case(row, known=row["known"]), row["known"], row["unknowns"], fst=row["fst"], **PEAKS
    )
    found = likeltd.likelihood(hypothesis, PeakParameters(**{f.name: row.get(f.name) for f in fields(PeakParameters)}))
    want = [-math.inf if value is None else value for value in row["log10_likelihood"].values()]
    assert list(found.loci.values()) == pytest.approx(want, rel=0, abs=1e-6)


@pytest.mark.parametrize("row", expected("peak-height-maxima.jsonl"))
def test_maxima_agree_with_euroformix(row):
    result = weigh(real_case(row, queried=row["queried"]), row["unknowns"], fst=0.01, **PEAKS)
    assert (result.woe, result.status) == (pytest.approx(row["woe"], abs=0.3), "ok")


def test_a_fit_recovers_the_truth_and_its_parameters_give_it_back():
    sides = hypotheses(simulated(), 1, **PEAKS)
    result = likeltd.evaluate(*sides)
    found = result.prosecution.parameters
    errors = np.array([found.proportions["Q"] - 0.3, found.height_cv - 0.2, found.back_stutter - 0.08])
    assert (abs(errors) < 3 * np.array([0.018, 0.014, 0.011])).all()  # their standard deviations over 29 stains
    assert found.mean_height == pytest.approx((1500, 900), rel=0.15)
    assert (result.defence.check.adequate, result.warnings) == (True, ())
    assert 0 < likeltd.error_rate(result).probability.upper < 1e-8
    again = likeltd.evaluate(*sides, parameters=(found, result.defence.parameters), backend="reference")
    assert again.woe == pytest.approx(result.woe, abs=1e-9)
    assert len(set(likeltd.fit(replace(sides[0], shared_height=True)).parameters.mean_height)) == 1


def test_each_stutter_is_tried_on_and_off():
    """A drop-in peak next to a tall one costs far more once any stutter blocks drop-in there."""

    def with_dropin(samples):
        peaks = {at: {peak.label: peak.height for peak in own} for at, own in samples[0].peaks.items()}
        peaks["FGA"][max(map(int, peaks["FGA"])) + 1] = 500
        return [Sample("a", peaks)]

    hypothesis = likeltd.prosecution_hypothesis(
        simulated(change=with_dropin).with_roles(queried="Q", known="Other"), 0, **PEAKS
    )
    best, tiny = (likeltd.fit(replace(hypothesis, fixed=PeakParameters(forward_stutter=x))) for x in (None, 1e-9))
    assert best.parameters.forward_stutter == 0
    assert best.log10_likelihood > tiny.log10_likelihood + 3


def test_a_filtered_export_has_no_stutter_and_settings_stay_with_their_model():
    case = simulated(stutter_filtered=True)
    assert likeltd.defence_hypothesis(case, 1, **PEAKS).stutter == ()
    for options, message in [
        (PEAKS | {"stutter": ("back",)}, "no stutter to model"),
        (PEAKS | {"power": -4}, "no parameter called power"),
        ({"model": "discrete", "pooling": False}, "belong to the peak-height model"),
        (PEAKS | {"fixed": PeakParameters([0.5, 0.4])}, "must add up to 1"),
    ]:
        with pytest.raises(likeltd.InputError, match=message):
            weigh(case, 1, **options)
    with pytest.raises(likeltd.InputError, match="needs peak heights"):
        weigh(demo_case(), 1, **PEAKS)


def test_without_drop_in_too_few_people_is_an_error_that_names_the_locus():
    with pytest.raises(likeltd.HypothesisError, match=r"Neither .* D3S1358 .* with drop-in, or with more unknowns"):
        weigh(simulated(), 0, dropin=False, stutter=(), **PEAKS)


def test_underflow_is_a_numerical_failure():
    hypothesis = likeltd.prosecution_hypothesis(simulated(), 1, **PEAKS)
    with pytest.raises(likeltd.NumericalError, match="too small to compute"):
        likeltd.likelihood(hypothesis, PeakParameters([0.3, 0.7], 1000, 0.02, back_stutter=0.08))


def test_peak_probabilities_are_uniform_at_the_true_parameters():
    chances = []
    for seed in range(25):
        hypothesis = likeltd.defence_hypothesis(simulated(seed), 1, fst=0, adj=0, pooling=False, **PEAKS)
        chances += [peak.lower for peak in likeltd.check_fit(likeltd.likelihood(hypothesis, TRUTH)).peaks]
    assert stats.kstest(chances, "uniform").pvalue > 0.01


def test_a_peaks_probability_is_that_of_the_likelihood_as_its_height_varies():
    population, values = demo_case().population, PeakParameters([0.3, 0.7], 500, 0.4, back_stutter=0.1)
    a, b, c = list(population.table["TH01"])[3:6]

    def at(height):
        evidence = call_alleles([Sample("a", {"TH01": {a: height, b: 700, c: 300}})], Calling(50))
        return likeltd.likelihood(likeltd.Hypothesis(Case(evidence, [], population), [], 2, **PEAKS), values)

    heights = np.arange(52, 2500, 4)
    density = np.array([10 ** at(height).loci["TH01"] for height in heights])
    peak = likeltd.check_fit(at(150)).peaks[0]
    assert peak.higher == pytest.approx(density[heights > 150].sum() / density.sum(), rel=1e-3)
    assert peak.expected == pytest.approx(heights @ density / density.sum(), rel=1e-3)


def test_a_peak_that_the_model_can_hardly_explain_is_named():
    def with_spike(samples):
        tallest = max(samples[0].peaks["vWA"], key=lambda peak: peak.height)
        spiked = [peak._replace(height=9000) if peak == tallest else peak for peak in samples[0].peaks["vWA"]]
        return [Sample("R1", {**samples[0].peaks, "vWA": spiked}), samples[1]]

    result = weigh(simulated(change=with_spike), 1, **PEAKS)
    assert [(peak.locus, peak.height) for peak in result.defence.check.outliers] == [("vWA", 9000)]
    assert "can hardly explain: vWA" in result.warnings[-1]
    assert result.to_dict()["defence"]["fit_check"]["adequate"] is False


@pytest.mark.parametrize("conclude", [likeltd.probabilistic_genotypes, likeltd.best_combination, likeltd.check_fit])
def test_a_twin_who_fits_too_badly_is_an_error_and_not_a_wrong_genotype(conclude):
    evidence = call_alleles([Sample("a", {"TH01": {6: 2000, 7: 2000}})], Calling(50))
    population = likeltd.Population("P", {"TH01": {6: 30, 7: 30, 9: 20, 10: 20}})
    case = Case(evidence, [likeltd.Profile("Q", {"TH01": [9, 10]}, "queried")], population, kit="SGMPlus")
    twin = likeltd.Hypothesis(case, [], 1, relative=likeltd.Relative("Q", (0, 1)), **PEAKS)
    assert conclude(likeltd.likelihood(twin, PeakParameters([1], 2000, 0.5, back_stutter=0.08)))
    sharp = likeltd.likelihood(twin, PeakParameters([1], 2000, 0.1, back_stutter=0.08))
    with pytest.raises(likeltd.NumericalError, match="identical twin of Q fits TH01"):
        conclude(sharp)


@pytest.mark.parametrize(
    "values", [{"proportions": [1, 1e-305]}, {"proportions": {"X": 1e-305}}, {"back_stutter": 1e-305}]
)
def test_a_share_too_small_to_compute_with_is_refused(values):
    with pytest.raises(likeltd.InputError, match="0, or at least 1e-100"):
        PeakParameters(**values)
