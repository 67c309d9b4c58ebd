"""Small cases, and access to the real data."""

import json
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

import likeltd
from likeltd import Profile
from likeltd.cli import main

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


def run(command, status=0):
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def record(command):
    return json.loads(run(f"{command} --json -").stdout, parse_constant=pytest.fail)
