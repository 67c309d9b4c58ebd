"""From peak heights to calls."""

import pytest

import likeltd
from likeltd import Allele, Calling, InputError, Sample, call_alleles
from likeltd.profiles.samples import Peak
from tests.helpers import demo_case


def calls(locus, peaks, threshold=50, **options):
    evidence = call_alleles([Sample("a", {locus: peaks})], Calling(threshold, **options))
    [run] = evidence.replicates
    assert len(evidence.remarks) == len(peaks) - len(run.present[locus])
    assert all(remark.reason for remark in evidence.remarks)
    return " ".join(map(str, run.present[locus])), " ".join(map(str, run.uncertain[locus]))


@pytest.mark.parametrize(
    ("locus", "allele", "limit"),
    [("FGA", "19", 150), ("FGA", "18", 100), ("FGA", "21", 100), ("SE33", "19.2", 100), ("D1S1656", "19.2", 100)],
)
def test_default_stutter_rules(locus, allele, limit):
    assert calls(locus, {20: 1000, allele: limit - 1}) == ("20", allele)
    assert calls(locus, {20: 1000, allele: limit})[1] == ""
    assert calls(locus, {20: 1000, allele: 60}, stutter_filtered=True)[1] == ""


def test_stutter_follows_microvariants_and_repeat_lengths():
    assert calls("FGA", {20: 1000, 19.2: 60, 17: 60}) == ("17 19.2 20", "")
    assert calls("D1S1656", {17.3: 1000, 17.1: 60, 16.3: 60, 17: 60}) == ("17 17.3", "16.3 17.1")
    assert calls("Penta E", {16.4: 1000, 15.4: 60}) == ("16.4", "15.4")


def test_stutter_rules_can_be_changed_and_can_call_absent():
    peaks = {20: 2000, 19: 90, 21: 90, 18: 90}
    assert calls("FGA", peaks, stutter_rules={"back": (0.15, 0.05), "forward": 0}) == ("20 21", "18")
    assert calls("FGA", peaks, stutter_rules={"back": 0.01, "fga:back": 0.2, "vWA:double": 0}) == ("20", "18 19 21")


def test_the_threshold_and_the_band_of_low_peaks():
    assert calls("FGA", {20: 50, 23: 49, 26: 29}) == ("20", "")
    assert calls("FGA", {20: 50, 23: 49, 26: 29}, uncertain_from=30) == ("20", "23")


def test_thresholds_by_locus_then_dye_then_default():
    sample = Sample("a", {locus: {15: 99} for locus in ("D3S1358", "vWA", "FGA")}, {"vWA": "G", "D3": "B", "FGA": "Y"})
    calling = Calling({"default": 50, "Blue": 35, "D3": 70})
    assert dict(call_alleles([sample], calling).thresholds) == {"D3S1358": 70, "vWA": 50, "FGA": 50}
    kit = likeltd.read_kit("SGMPlus")
    assert call_alleles([Sample("a", sample.peaks)], calling, kit=kit).thresholds["vWA"] == 35
    assert "not those of the SGMPlus kit at vWA" in call_alleles([sample], calling, kit=kit).warnings[0]
    idle = Calling({"default": 50, "purple": 9, "D3S1385": 9}, stutter_rules={"SE3:back": 0.2})
    assert "purple, D3S1385, SE3 had no effect" in call_alleles([sample], idle).notes[0]


@pytest.mark.parametrize("label", ["OL", "?", "<8", ">19", "NEG"])
def test_off_ladder_peaks(label):
    assert calls("FGA", {20: 500, label: 49}, uncertain_from=30) == ("20", "")
    assert calls("FGA", {20: 500, label: 50}, drop_off_ladder=True) == ("20", "")
    with pytest.raises(InputError, match=r"sample a: FGA: .* is off the ladder"):
        calls("FGA", {20: 500, label: 50})
    sample = Sample("a", {"FGA": {label: 500}, "vWA": {15: 99}})
    assert call_alleles([sample], Calling({"vWA": 50}), exclude_loci="FGA").loci == ("vWA",)


def test_one_label_twice_keeps_the_taller_and_lists_the_other():
    evidence = call_alleles([Sample("a", {"FGA": [Peak("20", 60), Peak("20.0", 900), Peak("20", 9)]})], Calling(50))
    assert dict(evidence.replicates[0].heights["FGA"]) == {Allele(20): 900}
    assert "In a, dropped as a second, lower peak of the same allele: FGA 20 (60 RFU)." in evidence.calling_notes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a threshold"),
        ({"threshold": {"vWA": 50}}, "needs a threshold for FGA"),
        ({"threshold": {"default": 50, "bleu": 30}}, "BLEU, which is neither a dye nor a locus"),
        ({"threshold": {"default": 50, "blue": 30}}, "the dyes are not known"),
        ({"threshold": -5}, "from 1 to"),
        ({"threshold": 50, "uncertain_from": 60}, "must not be above"),
        ({"threshold": 50, "stutter_rules": {"back": 15}}, "from 0 to 1"),
        ({"threshold": 50, "stutter_rules": {"back": (0.05, 0.15)}}, "the larger first"),
        ({"threshold": 50, "stutter_rules": {"bak": 0.1}}, "one of back, double"),
    ],
)
def test_bad_calling_settings(options, message):
    with pytest.raises(InputError, match=message):
        call_alleles([Sample("a", {"FGA": {20: 500}, "vWA": {15: 99}})], Calling(**options))


def test_calls_can_be_written_and_read_back(tmp_path):
    samples = [Sample("=a", {"TH01": {9: 900, 8: 60, 3: 400}, "FGA": {}}), Sample("b", {"TH01": {9.3: 70}})]
    evidence = call_alleles(samples, Calling(50))
    likeltd.write_calls(evidence, tmp_path / "calls.csv")
    again = likeltd.read_evidence(tmp_path / "calls.csv").replicates
    assert [(run.present, run.uncertain) for run in again] == [
        (run.present, run.uncertain) for run in evidence.replicates
    ]
    assert again[0].name == "'=a"


def test_lengths_come_from_real_sizes_but_not_from_ranks(write):
    head = "Sample Name,Marker,Allele 1,Height 1,Size 1\n"
    population = demo_case().population
    real = write("real.csv", head + "a,TH01,6,90,171.5\na,FGA,,,\nother,FGA,20,90,230\n")
    lengths = likeltd.read_case(real, [], population, samples="a", threshold=50).lengths
    assert (lengths.length("TH01", Allele(7)), lengths.length("FGA", Allele(19))) == (175.5, 226)
    ranks = likeltd.read_case(write("ranks.csv", head + "a,TH01,6,90,1\n"), [], population, threshold=50)
    assert (lengths.source, ranks.lengths.source) == ("the peak sizes in the evidence", "the population table")


def test_a_kit_file(write):
    kit = likeltd.read_kit(write("Ours.csv", "Locus;Dye;Repeat bases;Offset\nAMEL;;;\nTHO1;g;4;150,5\n"))
    assert (kit.name, kit.loci["TH01"].dye, kit.loci["TH01"].length(Allele(9, 3))) == ("Ours", "green", 189.5)
    with pytest.raises(InputError, match="line 2: repeat_bases must be"):
        likeltd.read_kit(write("bad.csv", "locus,dye,repeat_bases,offset\nTH01,blue,4.5,100\n"))


def test_an_excluded_locus_never_becomes_full_dropout(tmp_path):
    evidence = call_alleles([Sample("a", {"TH01": {9: 900}, "FGA": {20: 900}})], Calling(50), exclude_loci="FGA")
    case = likeltd.Case(evidence, [], demo_case().population)
    assert (case.loci, case.excluded_loci) == (("TH01",), ("FGA",))
    likeltd.write_calls(evidence, tmp_path / "calls.csv")
    again = likeltd.read_evidence(tmp_path / "calls.csv")
    assert (again.loci, again.notes) == (("TH01",), ("Not tested in any replicate: FGA.",))
