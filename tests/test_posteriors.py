"""Probabilistic genotypes against Bayes' theorem over listed genotypes."""

from collections import Counter
from math import prod

import numpy as np
import pytest
from hypothesis import assume, given, settings

import likeltd
from likeltd._reference.dropout import allele_factor
from likeltd._reference.posteriors import joint_posterior
from likeltd.models.catalogue import shortfalls
from likeltd.models.discrete.model import DiscreteModel
from tests import strategies
from tests.helpers import demo_case, weigh


def listed_posteriors(hypothesis, parameters):
    """By locus, the posterior of each assignment of alleles to the contributors."""
    model = DiscreteModel(hypothesis, parameters, "reference")
    problem, at = model.problem, model.likelihood().values(model.complete_vector())

    def chance(locus, genotypes):
        alleles = range(len(problem.loci[locus].lengths))
        return prod(allele_factor(problem, locus, a, [pair.count(a) for pair in genotypes], at) for a in alleles)

    found = {}
    for line in problem.lines:
        for locus in line.loci:
            ladder = model.ladders[locus]
            joint = joint_posterior([one.genetics for one in model.ladders], line, locus, chance)
            found[ladder.locus] = [
                (
                    {
                        name: (ladder.alleles[a], ladder.alleles[b])
                        for name, (a, b) in zip(model.people, key, strict=True)
                    },
                    p,
                )
                for key, p in joint.items()
            ]
    return found


def assert_posteriors(found, listed):
    for genotype in likeltd.probabilistic_genotypes(found):
        for locus, table in genotype.loci.items():
            marginal = Counter()
            for people, p in listed[locus]:
                marginal[people[genotype.name]] += p
            np.testing.assert_allclose(table.posterior, [marginal[pair] for pair in table.genotypes], rtol=1e-10)


@settings(max_examples=120)
@given(strategies.problems(fewest_unknowns=1))
def test_posteriors_and_the_best_combination_match_the_reference(problem):
    assume(not shortfalls(problem[0]))
    found, listed = likeltd.likelihood(*problem), listed_posteriors(*problem)
    assert_posteriors(found, listed)
    for locus, best in likeltd.best_combination(found).items():
        own = sum(p for people, p in listed[locus] if best.genotypes.items() <= people.items())
        assert best.probability == pytest.approx(own, rel=1e-9)
        assert best.probability == pytest.approx(max(p for _, p in listed[locus]), rel=1e-8)


@settings(max_examples=8)
@given(strategies.problems(most_unknowns=5, fewest_unknowns=4, alleles=("8", "9")))
def test_posteriors_with_many_unknowns(problem):
    assert_posteriors(likeltd.likelihood(*problem), listed_posteriors(*problem))


def test_posteriors_for_eight_unknowns_reproduce_the_likelihood_ratio():
    """With independent unknowns, q / p at Q's genotype is the likelihood with Q in X's place, over that with X."""
    case = demo_case(exclude_loci=list(demo_case().loci[2:]))
    amounts = {f"U{n}": 0.9**n / 3 for n in range(1, 8)}
    defence = likeltd.likelihood(likeltd.defence_hypothesis(case, 7), likeltd.Parameters(amounts, 0.001, 0.2))
    values = likeltd.Parameters(amounts | {"Suspect": 1}, 0.001, 0.2)
    prosecution = likeltd.likelihood(likeltd.prosecution_hypothesis(case, 7), values)
    strength = likeltd.probabilistic_genotypes(defence)[0].strength(case.references["Suspect"])
    assert strength == pytest.approx(sum(prosecution.loci.values()) - sum(defence.loci.values()), abs=1e-10)
    assert len(likeltd.best_combination(defence)["vWA"].genotypes) == 8


def test_genotypes_survive_saving(tmp_path):
    people = likeltd.probabilistic_genotypes(weigh(demo_case(), 1).defence)
    likeltd.write_genotypes(people, tmp_path / "g.csv")
    for before, after in zip(people, likeltd.read_genotypes(tmp_path / "g.csv"), strict=True):
        assert (after.name, list(after.loci)) == (before.name, list(before.loci))
        assert after.loci["FGA"].genotypes == before.loci["FGA"].genotypes
        np.testing.assert_allclose(after.loci["FGA"].posterior, before.loci["FGA"].posterior, rtol=1e-14)
