"""The rules for awkward input, which hold whatever file it came from."""

import pytest

import likeltd
from likeltd import Allele, Case, Evidence, InputError, Population, Profile, Replicate
from likeltd.profiles.alleles import parse_allele, parse_alleles
from likeltd.profiles.loci import is_autosomal, locus_name
from tests.helpers import demo_case, weigh


@pytest.mark.parametrize(("label", "allele"), [("9.30", (9, 3)), ("10.0", (10, 0)), (" 9.3 ", (9, 3)), (9.3, (9, 3))])
def test_an_allele_is_repeats_and_bases(label, allele):
    assert parse_allele(label) == Allele(*allele)


@pytest.mark.parametrize("label", ["14.16", "8.9", "09-Mar", "9/3/2024", "45360", "OL", "?", "<8", "-1", "0", "1e1"])
def test_mangled_cells_are_not_alleles(label):
    with pytest.raises(InputError, match=r"not an allele|off the ladder"):
        parse_allele(label)


def test_a_decimal_comma_in_a_list_is_not_guessed():
    assert parse_alleles("15 , 16    19;2.2,3") == (Allele(2, 2), Allele(3), Allele(15), Allele(16), Allele(19))
    for text in ("9,3", "6,9,3", "29, 31,2"):
        with pytest.raises(InputError, match="or two alleles"):
            parse_alleles(text)


def test_locus_aliases():
    names = ["VWA", "PENTA_D", "penta d", "THO1", "D3", "D21", "D2", "D2S441", "d2s13", "My-locus"]
    want = ["vWA", "Penta D", "Penta D", "TH01", "D3S1358", "D21S11", "D2S1338", "D2S441", "D2S13", "MYLOCUS"]
    assert list(map(locus_name, names)) == want
    assert not any(map(is_autosomal, ["Amel", "AMELOGENIN", "DYS391", "DYS385a/b", "Y-indel", "QS1", "IQCL"]))


def test_markers_that_are_not_autosomal_are_left_out_before_any_check():
    run = Replicate("a", {"AMEL": "X,Y", "DYS391": "OL", "TH01": "6"})
    case = Case(Evidence([run]), [Profile("Q", {"TH01": "6", "Amel": "X Y Z"}, "queried")], demo_case().population)
    assert case.loci == ("TH01",)
    assert "Left out, as they are not autosomal STRs: AMEL, DYS391." in case.notes
    assert "Q has one allele, read as a homozygote, at: TH01." in case.notes


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Profile("Q", {"TH01": "6,7,8"}), "Q: TH01: a reference has one or two alleles"),
        (lambda: Profile("Q", {"TH01": "6", "THO1": "7"}), "TH01 is given twice"),
        (lambda: Profile("Q\x1b[2J", {}), "unprintable"),
        (lambda: Replicate("a", {"TH01": "6"}, {"TH01": "6.0"}), "TH01: 6 is both present and uncertain"),
        (lambda: Evidence([Replicate("a", {"TH01": "6"})] * 2), "Two replicates have the same name: a"),
        (
            lambda: Evidence(Replicate(f"{n}", {"TH01": "6"}) for n in range(65)),
            "replicates: 65, and the limit is 64",
        ),
        (lambda: Population("P", {"TH01": {6: -1}}), "TH01: The count or frequency of allele 6"),
        (lambda: Population("P", {"TH01": {6: 10}}, size=20), "counts add up to 10, but the size is given as 20"),
        (lambda: Population("P", {"TH01": {6: 0.5, 7: 0.4}}).total("TH01"), "add up to 0.9"),
        (
            lambda: demo_case(queried="Nobody"),
            "no reference profile called 'Nobody'. There are: Suspect, Victim",
        ),
        (lambda: demo_case(queried="Victim", known="Victim"), "both queried and known"),
        (lambda: demo_case(exclude_loci="SE33"), "Cannot exclude SE33"),
        (lambda: demo_case(kit="DNA17"), "no kit called 'DNA17'"),
        (lambda: demo_case(kit="PowerPlex16"), "PowerPlex16 kit lacks D2S1338, D19S433"),
    ],
)
def test_errors_name_their_cause(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_counts_frequencies_and_percentages_are_told_apart():
    tables = [{6: 10, ">27": 30}, {6: 0.255, ">27": 0.765}, {6: 24.5, ">27": 73.5}]
    populations = [Population("P", {"TH01": table}) for table in tables]
    assert [population.unit for population in populations] == ["counts", "frequencies", "percentages"]
    for population in populations:
        assert population.frequencies("TH01") == pytest.approx({Allele(6): 0.25, Allele(27, 0, ">"): 0.75})


def test_no_locus_disappears_silently():
    case = demo_case()
    suspect, victim = case.references.values()
    partial = Profile("Q", {at: pair for at, pair in suspect.genotypes.items() if at != "FGA"}, "queried")
    with pytest.raises(InputError, match="queried profile Q lacks FGA"):
        Case(case.evidence, [partial], case.population)
    smaller = Population("P", {at: counts for at, counts in case.population.table.items() if at != "vWA"})
    with pytest.raises(InputError, match="population P lacks vWA"):
        Case(case.evidence, [suspect], smaller)
    notes = Case(
        case.evidence, [partial, Profile("Idle", victim.genotypes)], smaller, exclude_loci=["fga", "VWA"]
    ).notes
    assert {"Excluded on request: FGA, vWA.", "References with no role, not used: Idle."} <= set(notes)


def test_lengths_come_from_the_kit_or_from_neighbours():
    lengths = {"TH01": {6: 170, 7: 0, 9: 182}, "D22S1045": {15: 100}}
    population = Population("P", {"TH01": {6: 5, 7: 5}, "D22S1045": {15: 9}}, lengths=lengths)
    evidence = Evidence([Replicate("a", {"TH01": "6", "D22S1045": "15"})])
    listed = Case(evidence, [], population).lengths
    assert [listed.length("TH01", Allele(*a)) for a in [(6,), (7,), (9, 3)]] == [170, 174, 185]
    assert listed.length("D22S1045", Allele(17)) == 106
    assert Case(evidence, [], population, kit="fusion6c").lengths.length("TH01", Allele(9, 3)) == 57 + 39


def test_degradation_needs_lengths():
    case = demo_case()
    bare = Case(case.evidence, case.references.values(), Population("P", case.population.table))
    with pytest.raises(InputError, match="Name the kit"):
        weigh(bare, 1)
    fixed = likeltd.Parameters(degradation=0)
    assert weigh(bare, 1, fixed=fixed).woe == pytest.approx(weigh(case, 1, fixed=fixed).woe, abs=1e-6)


def test_replicates_that_look_like_different_stains_get_a_warning():
    case = demo_case()
    runs = [Replicate(name, person.genotypes) for name, person in case.references.items()]
    assert (
        "Suspect and Victim have few alleles in common"
        in weigh(Case(Evidence(runs), case.references.values(), case.population), 0).warnings[0]
    )
    assert not weigh(case, 1).warnings
