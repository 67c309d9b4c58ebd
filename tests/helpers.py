"""Small cases, and access to the real data."""

import json
from functools import cache
from pathlib import Path

import pytest

import likeltd
from likeltd import Case, Evidence, Population, Profile, Replicate

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
DEMO = Path(likeltd.__file__).parent / "cli" / "demo"


def expected(name):
    """The rows of a file of expected values, as test parameters."""
    if not SHARED.is_dir():
        return [pytest.param(None, marks=pytest.mark.shared)]
    rows = (SHARED / "expected" / name).read_text().splitlines()
    return [pytest.param(json.loads(row), id=str(n + 1), marks=pytest.mark.shared) for n, row in enumerate(rows)]


def case_of(row):
    return likeltd.read_case(*(DATA / row[key] for key in ("evidence", "references", "population")), row["group"])


def demo_case(**options):
    files = ("evidence.csv", "references.csv", "synthetic-population.csv")
    return likeltd.read_case(*(DEMO / name for name in files), **options)


def hypotheses(case, unknowns, relationship="unrelated", **options):
    options = {"model": "discrete"} | options
    return (
        likeltd.prosecution_hypothesis(case, unknowns, **options),
        likeltd.defence_hypothesis(case, unknowns, relationship=relationship, **options),
    )


def weigh(case, unknowns, **options):
    return likeltd.evaluate(*hypotheses(case, unknowns, **options))


def one_locus(replicates, frequencies, queried, known=None):
    """`replicates` are (present, uncertain) pairs at TH01."""
    runs = [Replicate(f"R{n}", {"TH01": sure}, {"TH01": unsure}) for n, (sure, unsure) in enumerate(replicates)]
    people = [Profile("Q", {"TH01": queried}, "queried")]
    people += [Profile("K", {"TH01": known}, "known")] if known else []
    return Case(Evidence(runs), people, Population("Test", {"TH01": frequencies}), kit="SGMPlus")


@cache
def nfi_case(mixture, queried):
    [person] = likeltd.read_references(DATA / f"nfi/Referenties/{queried}.csv")
    return likeltd.read_case(
        DATA / f"nfi/Dataset {mixture[0]} DTH_AlleleReport.txt",
        [Profile(queried, person.genotypes, "queried")],
        DATA / "frequencies/NIST1036freqs_long.csv",
        "Cauc",
        samples=f"*_{mixture}",
        kit="Fusion 6C",
        threshold=80,
        stutter_filtered=True,
    )
