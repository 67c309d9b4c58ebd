"""Reading profile databases, and searching them."""

import gzip
import math

import numpy as np
import pytest

import likeltd
from likeltd import Allele, Database, InputError, Profile
from likeltd.formats import databases
from likeltd.match.search import score
from likeltd.studies.simulation import simulate_person
from tests.helpers import DATA, demo_case, weigh


@pytest.fixture(scope="module")
def people():
    case, rng = demo_case(), np.random.default_rng(5)
    strangers = [simulate_person(f"P{n}", case.population, case.loci, rng) for n in range(2000)]
    return [*strangers[:700], Profile("Donor", case.references["Suspect"].genotypes), *strangers[700:]]


@pytest.fixture(scope="module")
def stain():
    return likeltd.stain_hypothesis(demo_case(), 3, dropin=True)


def as_text(people, layout):
    loci = list(people[0].genotypes)
    if layout == "markers":  # sorted by locus, so each person's rows are far apart
        rows = [f"{p.name};{at};{p.genotypes[at][0]};{p.genotypes[at][1]}" for at in loci for p in people]
        return "\n".join(["Title", "", "Sample Name;Marker;Allele 1;Allele 2", *rows])
    if layout == "pairs":
        rows = [",".join(["c", p.name, *(str(a) for at in loci for a in p.genotypes[at])]) for p in people]
        return "\r\n".join([",".join(["CaseNumber,Sample Name", *(f"{at},{at}(2)" for at in loci)]), *rows])
    rows = ["\t".join([p.name, "", *("{}, {}".format(*p.genotypes[at]) for at in loci)]) for p in people]
    return "\n".join(["\t".join(["Individual", "known/queried", *loci]), *rows])


@pytest.mark.parametrize("layout", ["markers", "pairs", "lists"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_layout_reads_the_same_in_small_blocks(tmp_path, monkeypatch, people, layout, encoding):
    monkeypatch.setattr(databases, "_BLOCK_BYTES", 8192)
    monkeypatch.setattr(databases, "_HEAD_BYTES", 4096)
    people = [Profile("Zoë", people[0].genotypes), *people[1:]]
    (tmp_path / "d.csv.gz").write_bytes(gzip.compress(as_text(people, layout).encode(encoding)))
    database = likeltd.read_database(tmp_path / "d.csv.gz")
    assert (database.names, database.skipped) == ([person.name for person in people], ())
    assert all(database.alleles(index) == dict(person.genotypes) for index, person in enumerate(people))


def test_bad_rows_are_skipped_and_listed(write):
    wide = "Name,TH01,TH01,FGA,FGA\na,6,7,OL,22\nb,6,,\nc,6,7,21,22,23\n,6,7,21,22\n\nd,6,7,21,22,,\nd,,,20,20\n"
    database = likeltd.read_database(write("wide.csv", wide))
    assert sorted(database.names) == ["b", "d", "d"]
    assert database.alleles(database.names.index("b")) == {"TH01": (Allele(6),)}
    assert [row.split(": ", 1)[1] for row in database.skipped] == [
        "FGA: 'OL 22' is not a genotype",
        "the row has no name",
        "more cells than the header",
    ]
    assert "same name" in database.notes[0]
    assert "check for a shift: 'b,6,,'" in database.notes[1]

    header = "SampleName,Marker,Allele1,Allele2,Allele3\n"
    rows = "a,AMEL,X,Y,\na,TH01,6,7,8\na,FGA,21,22,\nb,FGA,21,22,\nb,FGA,21,23,\nb,TH01,6,6,\nb,THO1,6,6,\n"
    database = likeltd.read_database(write("long.csv", header + rows + header))
    assert [list(database.alleles(index)) for index in range(2)] == [["FGA"], ["TH01"]]
    assert database.skipped == (
        "'a': TH01: more than two alleles (6, 7, 8)",
        "'b': FGA: given twice, and the two differ",
    )
    with pytest.raises(InputError, match="no profile could be read"):
        likeltd.read_database(write("none.csv", header + "a,TH01,OL,,\n"))


def test_scores_are_each_profiles_largest_strength(target, people, stain):
    genotypes = likeltd.probabilistic_genotypes(likeltd.fit(stain))
    best = score(genotypes, Database.of(people[:200]))
    each = np.array([[genotype.strength(person) for genotype in genotypes] for person in people[:200]])
    np.testing.assert_allclose(best, each.max(axis=1), rtol=1e-12)


def test_the_donor_comes_first_and_is_refitted(people, stain):
    found = likeltd.search(stain, Database.of(people), top=2, refit=1)
    first, second = found.hits
    assert (first.name, first.loci, second.refit) == ("Donor", 10, None)
    assert first.refit.woe == pytest.approx(weigh(demo_case(), 1, dropin=True).woe, abs=1e-6)
    # This fit allows no dropout in the first replicate, where the donor has lost two alleles.
    assert (first.mismatches, first.expected_by_chance) == (2, pytest.approx(2001))
    assert first.strength < -10


def test_chance_hits_come_as_often_as_expected(people):
    hits = likeltd.search(likeltd.stain_hypothesis(demo_case(), 3), Database.of(people), top=2001, refit=0).hits
    assert (hits[0].name, hits[0].mismatches) == ("Donor", 0)
    assert hits[0].expected_by_chance < 1e-6
    # The floor and the sum over contributors can only raise the expected number.
    by_strength = sorted(hits, key=lambda hit: -hit.strength)
    assert 20 - 3 * 20**0.5 < by_strength[20].expected_by_chance < by_strength[200].expected_by_chance


def test_partial_profiles_lone_alleles_and_unseen_alleles(people):
    donor = dict(people[700].genotypes)
    partial = {at: pair for at, pair in donor.items() if at not in ("FGA", "vWA")}
    variants = {"partial": partial, "lone": partial | {"vWA": donor["vWA"][:1]}, "unseen": donor | {"FGA": "9 40.2"}}
    database = Database.of(
        [*(Profile(name, alleles) for name, alleles in variants.items()), Profile("none", {"X1": "5"})]
    )
    found = likeltd.search(likeltd.stain_hypothesis(demo_case(), 3), database)
    hits, genotypes = {hit.name: hit for hit in found.hits}, likeltd.probabilistic_genotypes(found.fit)
    table = next(one for one in genotypes if one.name == hits["lone"].contributor).loci["vWA"]
    having = [donor["vWA"][0] in pair for pair in table.genotypes]
    gain = math.log10(table.posterior[having].sum() / table.prior[having].sum())
    assert hits["lone"].strength == pytest.approx(hits["partial"].strength + gain)
    assert (hits["lone"].loci, len(hits["lone"].refit.case.loci), found.profiles) == (9, 8, 3)
    assert hits["unseen"].strength > 5
    assert "1 profile with no locus of the evidence could not be compared." in found.notes


@pytest.mark.shared
def test_a_real_database():
    database = likeltd.read_database(DATA / "euroformix" / "databaseESX17.txt")
    assert (len(database), len(database.loci), database.skipped) == (77, 16, ())
    assert database.alleles(0)["TH01"] == (Allele(7), Allele(9, 3))


@pytest.mark.parametrize("layout", ["markers", "pairs"])
def test_a_stray_quotation_mark_costs_one_row(write, people, layout):
    lines = as_text(people[:50], layout).splitlines()
    lines[9] = '"' + lines[9]
    database = likeltd.read_database(write("d.csv", "\n".join(lines)))
    assert [row.endswith("has no partner") for row in database.skipped] == [True]
    assert np.count_nonzero(database.codes) == 500 - (1 if layout == "markers" else 10)


def test_a_dash_is_not_a_marker(write):
    database = likeltd.read_database(write("d.csv", "Name,Marker,Allele1,Allele2\nQ,TH01,6,7\nQ,-,6,7\n"))
    assert (database.loci, database.skipped) == (("TH01",), ("'Q': the row has no readable marker",))
