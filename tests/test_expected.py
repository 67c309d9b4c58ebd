"""Real cases against values from R likeLTD and from an independent prototype."""

from dataclasses import fields

import pytest

import likeltd
from tests.helpers import case_of, expected, hypotheses, nfi_case


@pytest.mark.parametrize("row", expected("discrete-fixed.jsonl"))
def test_likelihood_at_given_parameters(row):
    options = {key: row[key] for key in ("dropin", "fst", "adj")}
    sides = hypotheses(case_of(row), row["unknowns"], tuple(row["ibd"]), **options)
    hypothesis = sides[row["hypothesis"] == "defence"]
    quick_to_list = hypothesis.unknowns < 2 or (hypothesis.unknowns == 2 and len(hypothesis.case.loci) <= 10)
    values = {field.name: row.get(field.name) for field in fields(likeltd.Parameters)}
    for backend in ["fast", "reference"] if quick_to_list else ["fast"]:
        found = likeltd.likelihood(hypothesis, likeltd.Parameters(**values), backend=backend)
        assert dict(found.loci) == pytest.approx(row["log10_likelihood"], rel=0, abs=1e-9)
        assert found.log10_penalty == pytest.approx(row["log10_penalty"], rel=0, abs=1e-9)


@pytest.mark.parametrize("row", expected("discrete-maxima.jsonl"))
def test_maxima_of_the_papers_cases(row):
    power = None if row["power"] == "fit" else row["power"]
    sides = hypotheses(case_of(row), row["unknowns"], row["relationship"], dropin=row["dropin"], power=power)
    result = likeltd.evaluate(*sides)
    found = [result.woe, result.prosecution.log10_likelihood, result.defence.log10_likelihood]
    assert found == pytest.approx([row["woe"], row["prosecution"], row["defence"]], rel=0, abs=0.01)
    assert result.status == "ok"


@pytest.mark.parametrize("row", expected("discrete-maxima-nfi.jsonl"))
@pytest.mark.parametrize("seed", range(1, 6))
def test_maxima_of_real_mixtures(row, seed):
    case = nfi_case(row["mixture"], row["queried"])
    assert (len(case.loci), len(case.evidence.replicates)) == (23, row["replicates"])
    result = likeltd.evaluate(*hypotheses(case, row["unknowns"], dropin=row["dropin"]), seed=seed)
    assert result.prosecution.log10_likelihood >= row["prosecution"] - 0.01
    assert result.defence.log10_likelihood >= row["defence"] - 0.01
    assert result.status == "ok"
