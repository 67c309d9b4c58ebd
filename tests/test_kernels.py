"""The compiled kernels against the reference, and their gradients against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import likeltd
from likeltd.models.discrete.model import DiscreteModel
from likeltd.models.discrete.surface import DiscreteSurface
from likeltd.verify import twins
from likeltd.verify.known_answers import one_locus
from likeltd.verify.twins import differences
from tests import strategies
from tests.helpers import demo_case


def evaluated(hypothesis, parameters, backend):
    model = DiscreteModel(hypothesis, parameters, backend)
    likelihood, gradient = model.likelihood(), np.empty(model.size)
    value = likelihood.evaluate(model.complete_vector(), gradient)
    return value, np.array([*likelihood.log_likelihoods, likelihood.log_penalty]), gradient


def assert_twins(hypothesis, parameters):
    (value, fast, fast_gradient), (_, slow, slow_gradient) = (
        evaluated(hypothesis, parameters, backend) for backend in ("fast", "reference")
    )
    # A difference of logs is a relative difference of likelihoods.
    np.testing.assert_allclose(fast, slow, rtol=0, atol=1e-10)
    if np.isfinite(value):
        np.testing.assert_allclose(fast_gradient, slow_gradient, rtol=1e-9, atol=1e-9)


@settings(max_examples=300)
@given(strategies.problems())
def test_fast_equals_reference(target, problem):
    assert_twins(*problem)


@settings(max_examples=12)
@given(strategies.problems(most_unknowns=6, fewest_unknowns=3, alleles=("8", "9")))
def test_fast_equals_reference_with_many_unknowns(target, problem):
    assert_twins(*problem)


def test_eight_unknowns(target):
    case = one_locus([("6 7", ""), ("6", "")], {6: 30, 7: 70}, "6 7")
    hypothesis = likeltd.defence_hypothesis(case, 7, dropin=True, coancestry="full")
    amounts = {name: 0.8**n for n, name in enumerate(hypothesis.unprofiled)}
    assert_twins(hypothesis, likeltd.Parameters(amounts, 0.01, [0.9, 0.99], dropin_constant=0.3))


@settings(max_examples=150)
@given(strategies.problems(), st.sampled_from(["fast", "reference"]))
def test_gradient_equals_finite_differences(problem, backend):
    assume(backend == "fast" or problem[0].unknowns < 2)
    model = DiscreteModel(*problem, backend)
    likelihood, vector, gradient = model.likelihood(), model.complete_vector(), np.empty(model.size)
    assume(np.isfinite(likelihood.evaluate(vector, gradient)))
    steps = np.full(model.size, 1e-5)
    model.parts(steps).degradation[:] = 1e-7
    np.testing.assert_allclose(gradient, differences(likelihood.evaluate, vector, steps), rtol=1e-5, atol=1e-5)


@settings(max_examples=150)
@given(strategies.problems(), st.sets(st.sampled_from(["contribution", "dropout", "power"])), st.floats(0.1, 9))
def test_the_optimisers_gradient_equals_finite_differences(problem, fixed, dropin_factor):
    hypothesis, parameters = problem
    kept = likeltd.Parameters(**{name: getattr(parameters, name) for name in fixed})
    surface = DiscreteSurface(DiscreteModel(hypothesis, kept))
    x = surface.random_start(np.random.default_rng(1))
    x[-1:] *= dropin_factor  # often past the point where a drop-in probability reaches 1
    objective, gradient = surface.objective(), np.empty_like(x)
    assume(objective(x, gradient) < 60)
    numeric = differences(lambda x: objective(x, np.empty_like(x)), x, np.full(len(x), 1e-5))
    np.testing.assert_allclose(gradient, numeric, rtol=1e-4, atol=1e-5)


@given(st.integers(0, 2**32))
def test_genotype_sum_of_arbitrary_factors(target, seed):
    assert twins.genotype_sum(np.random.default_rng(seed)) <= 1e-10


def test_likelihoods_below_the_smallest_double_keep_their_precision(target):
    """With two unknowns who can only be 6,7 and 8,9, the sum has a closed form."""
    alleles = dict.fromkeys(range(6, 10), 25)
    case = one_locus([("6 7 8 9", "")] * 60, alleles, "6 7")
    hypothesis = likeltd.defence_hypothesis(case, 1, fst=0, adj=0)
    found = likeltd.likelihood(hypothesis, likeltd.Parameters(contribution=1, dropout=0.99))
    assert found.loci["TH01"] == pytest.approx(np.log10(24 / 4**4) - 2 * 4 * 60, abs=1e-9)


def test_underflow_is_a_numerical_failure_and_not_an_exclusion():
    hypothesis = likeltd.prosecution_hypothesis(demo_case(), 1)
    parameters = likeltd.Parameters({"Victim": 1, "U1": 1e-39}, dropout=0.5)
    with pytest.raises(likeltd.NumericalError, match="too small to compute at FGA"):
        likeltd.likelihood(hypothesis, parameters)
    assert np.isfinite(likeltd.likelihood(hypothesis, replace(parameters, contribution=1)).log10_likelihood)
