"""Genotype priors: the sampling adjustment, coancestry, relatives and linkage."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likeltd
from likeltd import Case, Evidence, Parameters, Population, Profile, Relative, Replicate
from likeltd._reference.genotypes import joint_genotypes
from likeltd.genetics.frequencies import adjusted_frequencies, frequency_notes
from likeltd.genetics.priors import genotype_prior
from likeltd.genetics.relatives import RELATIONSHIPS, pair_sharing
from likeltd.models.ladders import ladders
from likeltd.verify.known_answers import one_locus
from tests import strategies
from tests.helpers import hypotheses, weigh


@pytest.mark.parametrize("backend", ["fast", "reference"])
@pytest.mark.parametrize("relationship", [*RELATIONSHIPS, (0.3, 0.2)])
def test_priors_sum_to_one(backend, relationship):
    """Where every allele is uncertain, the likelihood is the sum of the priors."""
    everything = {"vWA": "6 7 8", "D12S391": "6 7 8"}
    people = [
        Profile("Q", {"vWA": "6 6", "D12S391": "6 7"}, "queried"),
        Profile("K", {"vWA": "7 8"}, "known"),
    ]
    population = Population("Test", {locus: {6: 5, 7: 20, 8: 75} for locus in everything})
    case = Case(Evidence([Replicate("a", {}, everything)]), people, population, kit="NGM")
    for fst, coancestry, unknowns in product([0, 0.01, 0.05, 0.5], ["queried", "full"], [0, 1]):
        defence = likeltd.defence_hypothesis(case, unknowns, relationship=relationship, fst=fst, coancestry=coancestry)
        found = likeltd.likelihood(defence, Parameters(contribution=1, dropout=0.3), backend=backend)
        assert list(found.loci.values()) == pytest.approx([0] * len(found.loci), abs=1e-12)


@given(strategies.hypotheses(fewest_unknowns=1), st.integers(0, 2))
def test_one_persons_prior_is_the_marginal_of_the_joint(hypothesis, shared):
    for ladder in ladders(hypothesis, hypothesis.unprofiled):
        marginal = np.zeros((len(ladder.alleles),) * 2)
        for genotypes, prior in joint_genotypes(ladder.genetics, shared):
            marginal[tuple(sorted(genotypes[0]))] += prior
        np.testing.assert_allclose(genotype_prior(ladder.genetics, shared), marginal, rtol=1e-12)


def test_full_coancestry_gives_the_balding_nichols_match_probabilities():
    f, p, q = 0.03, 0.1, 0.2
    homozygote = (2 * f + (1 - f) * p) * (3 * f + (1 - f) * p)
    heterozygote = 2 * (f + (1 - f) * p) * (f + (1 - f) * q)
    for genotype, top in (("6", homozygote), ("6 7", heterozygote)):
        case = one_locus([(genotype, "")], {6: p, 7: q, 8: 0.7}, genotype)
        result = likeltd.evaluate(*hypotheses(case, 0, fst=f, coancestry="full", fixed=Parameters(dropout=0)))
        assert 10**-result.woe == pytest.approx(top / ((1 + f) * (1 + 2 * f)), rel=1e-6)


def test_a_typed_non_contributor_counts_as_seen_only_under_full_coancestry():
    case = one_locus([("6", "")], {6: 0.1, 8: 0.9}, "6", known="6 9")
    case = case.with_roles(queried="Q", non_contributors="K")
    options = {"fst": 0.1, "fixed": Parameters(dropout=0)}
    chances = [10 ** -weigh(case, 0, coancestry=form, **options).woe for form in ("full", "queried")]
    assert chances == pytest.approx([0.39 * 0.49 / (1.3 * 1.4), (0.29 / 1.1) ** 2], rel=1e-6)


def test_sampling_adjustment_of_counts_and_minimum_of_frequencies():
    counted = one_locus([("6 9", "10")], {6: 10, 7: 90}, "6 8")
    assert list(adjusted_frequencies(counted, "TH01", 2, 0.001).values()) == [n / 107 for n in (12, 90, 3, 1, 1)]
    assert "count of 1: TH01 8, TH01 9, TH01 10" in " ".join(frequency_notes(counted, 2, 0.001))

    shares = one_locus([("6", "")], {6: 0.0005, 7: 0.999, 11: 0.0005}, "6 8")
    want = np.array([0.01, 0.999, 0.01, 0.0005])
    assert list(adjusted_frequencies(shares, "TH01", 2, 0.01).values()) == pytest.approx(want / want.sum())
    assert "no sampling adjustment" in " ".join(frequency_notes(shares, 2, 0.01))

    sized = Population("Test", {"TH01": {6: 0.1, 7: 0.9}}, size=100)
    sized_case = Case(counted.evidence, counted.references.values(), sized)
    assert adjusted_frequencies(sized_case, "TH01", 2, 1) == pytest.approx(adjusted_frequencies(counted, "TH01", 2, 1))


@pytest.mark.parametrize("relationship", ["sibling", "half-sibling", "uncle", "half-uncle", "grandparent", "cousin"])
@pytest.mark.parametrize("fraction", [0.044, 0.2522])
def test_linked_sharing_agrees_with_simulated_meioses(relationship, fraction):
    rng, runs = np.random.default_rng(7), 200_000
    labels = iter(range(100))

    def founder():
        return np.stack([np.full((runs, 2), next(labels)) for _ in range(2)])

    def gamete(parent):
        first = rng.random(runs) < 0.5
        strands = np.column_stack([first, first ^ (rng.random(runs) < fraction)])
        return np.where(strands, parent[0], parent[1])

    def child(parent, other=None):
        return np.stack([gamete(parent), gamete(founder() if other is None else other)])

    mother, father = founder(), founder()
    one, sibling, half = child(mother, father), child(mother, father), child(mother)
    a, b = {
        "sibling": (one, sibling),
        "half-sibling": (one, half),
        "uncle": (one, child(sibling)),
        "half-uncle": (one, child(half)),
        "grandparent": (mother, child(one)),
        "cousin": (child(one), child(sibling)),
    }[relationship]
    seen = Counter(map(tuple, sum(x == y for x in a for y in b).tolist()))
    exact = pair_sharing(relationship, fraction)
    assert set(seen) <= set(exact)
    for shared, p in exact.items():
        assert seen[shared] / runs == pytest.approx(p, abs=4.5 * (p * (1 - p) / runs) ** 0.5)


def test_a_linked_pair_is_one_line_with_the_exact_pair_likelihood():
    profile = {"vWA": "6 7", "TH01": "6 7", "D12S391": "6 7"}
    population = Population("Test", {locus: {6: 0.1, 7: 0.1, 8: 0.8} for locus in profile})
    case = Case(Evidence([Replicate("a", profile)]), [Profile("Q", profile, "queried")], population, kit="NGM")
    prosecution, defence = hypotheses(case, 0, "grandparent", fst=0)
    both, none, one = (1 - 0.1172) / 2, 0.02, 0.1
    pair = both * (none**2 + one**2) + 2 * (0.5 - both) * none * one
    want = {"vWA + D12S391": -np.log10(pair), "TH01": -np.log10((none + one) / 2)}
    assert dict(likeltd.evaluate(prosecution, defence).loci) == pytest.approx(want, abs=1e-6)

    bare = likeltd.evaluate(prosecution, replace(defence, relative=Relative("Q", (0.5, 0))))
    assert list(bare.loci) == list(profile)
    assert any("Linkage is not modelled" in note for note in bare.notes)
