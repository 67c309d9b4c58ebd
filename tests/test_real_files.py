"""Every real file loads, with the values that its text shows."""

import json
import shlex

import pytest
from click.testing import CliRunner

import likeltd
from likeltd import Calling
from likeltd.cli import main
from likeltd.formats import store
from likeltd.profiles.alleles import parse_bin
from tests.helpers import DATA

pytestmark = pytest.mark.shared

PROVEDIT = "provedit/RD14-0003(021516ADG_15sec)_GM_U_2P.csv"
# A pattern for the files; then, for the first of them, a sample, a locus and its alleles.
EVIDENCE = [
    ("euroformix/ESX17_3p*.csv", "stain5", "TH01", "6 7 8.3 9 9.3"),
    ("euroformix/*_evids_LTDNA.csv", "stain80", "TH01", "7 9 9.3"),
    ("euroformix/GF_evid.csv", "evid4p", "vWA", "14 15 16 17 18 19"),
    ("euroformix/stain.txt", "evid1", "TH01", "6 7 9.3"),
    ("formats/codis/*.xml", "*", "D16S539", "1 2"),
    ("formats/genemapper/*", "0000001*", "D16S539", "10 11 12"),
    ("formats/kongoh/CSP*", "Example", "D16S539", "8 9 10 12 13"),
    ("formats/lrmixstudio/genemapper*", "*", "D2S1338", "17 20 25"),
    ("formats/lrmixstudio/sampleProfile*", "*Rep2", "TH01", "6 7 8 10"),
    ("likeltd-r/example/exampleCSP.csv", "exCSP.R1", "D10S1248", "13 14 15 16"),
    ("likeltd-r/hammer/*CSP.csv", "*B2*", "D21S11", "28 29 30 31 31.2"),
    ("likeltd-r/laboratory/*CSP*", "R1", "FGA", "20 22 24"),
    ("nfi/Dataset*", "1_11148_1A2", "D1S1656", "13 15.3 16 18.3"),
    ("paper/CSP*", "a", "TH01", "6 9.3"),
    ("provedit/RD14*.csv", "A02_*44_45*", "vWA", "13 16 20"),
]
REFERENCES = [
    ("euroformix/ESX17_refs*", "ref1", "TH01", "9 9.3"),
    ("euroformix/GF_refs.csv", "K48", "D12S391", "17 25"),
    ("euroformix/SGMplus_refs_LTDNA.csv", "ref1", "TH01", "8 9.3"),
    ("euroformix/databaseESX17.txt", "00-JP0001-14_20142342311_NO-3241", "TH01", "7 9.3"),
    ("euroformix/refs.csv", "P1", "D3S1358", "15 16"),
    ("formats/codis/Codis-Single*", "ABCD1234NL#01", "D16S539", "10 11"),
    ("formats/kongoh/Ref*", "suspect", "SE33", "25.2 26.2"),
    ("formats/strmix/Example*", "K3", "D2S441", "11 12.3"),
    ("likeltd-r/example/exampleRef.csv", "QUERIED", "FGA", "18.2 21"),
    ("likeltd-r/hammer/*reference*", "Suspect", "D19S433", "15.2 17.2"),
    ("likeltd-r/laboratory/*reference*", "Victim", "SE33", "19 25.2"),
    ("nfi/Referenties/*", "A", "Penta E", "7 12"),
    ("paper/reference.csv", "Q", "D8S1179", "13 13"),
    ("provedit/*.xlsx", "2", "D21S11", "29 31"),
    ("provedit/genotypes.csv", "c2", "CSF1PO", "7 8"),
]
POPULATIONS = [
    ("euroformix/ESX17_[Nf]*", None, "TH01", "6", 0.209274435338797, None),
    ("euroformix/GF_freq.csv", None, "TH01", "6", 0.235457064, None),
    ("euroformix/SGMPlus_freq.csv", None, "TH01", "7", 0.197, None),
    ("formats/lrmixstudio/samplePop*", None, "TH01", "6", 0.2007, None),
    ("formats/strmix/FBI*", None, "D3S1358", "14", 0.1386, 404),
    ("frequencies/Allele-count*", None, "TH01", "6", 663, None),
    ("frequencies/FBI2015*", "Caucasian", "D3S1358", "14", 56, 404),
    ("frequencies/Fusion6C*", None, "Penta E", "5", 0.0736265814902774, None),
    ("frequencies/NGM*", None, "TH01", "6", 0.209832134, None),
    ("frequencies/NIST1036_Cauc.csv", None, "Penta D", "2.2", 0.004155125, None),
    ("frequencies/NIST1036freqs*", "AfAm", "CSF1PO", "9", 27, 684),
    ("frequencies/UKDNA17*", "White_-_EA1_&_EA2", "vWA", "14", 240, 2550),
    ("likeltd-r/*-db.txt.gz", "NDU1", "TH01", "6", 578, None),
    ("likeltd-r/lgc*", "EA3", "TH01", "5", 2, None),
]
NOT_PROFILES = {"README.md", "kit.txt", "codis.xsd", "linkage.txt.gz"}


def files(pattern):
    return sorted(DATA.glob(pattern))


def text(alleles):
    return " ".join(map(str, alleles))


def test_no_file_is_left_out():
    listed = {path for pattern, *_ in EVIDENCE + REFERENCES + POPULATIONS for path in files(pattern)}
    assert {path.name for path in DATA.rglob("*") if path.is_file() and path not in listed} == NOT_PROFILES


@pytest.mark.parametrize(("pattern", "sample", "locus", "alleles"), EVIDENCE)
def test_evidence(pattern, sample, locus, alleles):
    calling = Calling(60, stutter_filtered=True, drop_off_ladder=True)
    for path in files(pattern):
        assert len(likeltd.read_evidence(path, "*", calling).loci) >= 10
    assert text(likeltd.read_evidence(files(pattern)[0], sample, calling).replicates[0].present[locus]) == alleles


@pytest.mark.parametrize(("pattern", "name", "locus", "alleles"), REFERENCES)
def test_references(pattern, name, locus, alleles):
    first, *_ = everyone = [likeltd.read_references(path) for path in files(pattern)]
    assert all(len(person.genotypes) >= 10 for people in everyone for person in people)
    assert text({person.name: person for person in first}[name].genotypes[locus]) == alleles


@pytest.mark.parametrize(("pattern", "group", "locus", "allele", "value", "size"), POPULATIONS)
def test_populations(pattern, group, locus, allele, value, size):
    for path in files(pattern):
        for each in store.table_groups(path) or [None]:
            population = likeltd.read_population(path, each)
            assert [population.total(at) for at in population.table] == pytest.approx(
                [1] * len(population.table), abs=0.05
            )
    population = likeltd.read_population(files(pattern)[0], group)
    assert population.table[locus][parse_bin(allele)] == value
    assert size is None or population.sizes[locus] == size


def evaluated(monkeypatch, options):
    monkeypatch.chdir(DATA)
    common = "--population frequencies/NIST1036freqs_long.csv --group Cauc --dropin --model discrete --json -"
    result = CliRunner().invoke(main, ["evaluate", *shlex.split(f"{options} {common}")], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_an_nfi_export_from_the_command_line(monkeypatch):
    found = evaluated(
        monkeypatch,
        '--evidence "nfi/Dataset 3 DTH_AlleleReport.txt" --sample "*_3D3" --references nfi/Referenties/3L.csv '
        '--queried L --kit "Fusion 6C" --unknowns 2 --threshold 80 --stutter-filtered',
    )
    assert found["woe"] == pytest.approx(11.865, abs=0.02)


def test_a_raw_provedit_export_needs_only_thresholds_and_a_word_on_off_ladder_peaks(monkeypatch):
    found = evaluated(
        monkeypatch,
        f'--evidence "{PROVEDIT}" --sample "C02_*" --references provedit/genotypes.csv --queried c41 --unknowns 1 '
        "--threshold 50 --threshold blue=35 --threshold green=65 --threshold yellow=45 --threshold purple=60 "
        "--drop-off-ladder",
    )
    assert (found["status"], len(found["loci"])) == ("ok", 21)
    assert found["woe"] > 10
    assert "Fragment lengths are from the peak sizes in the evidence." in found["notes"]
    assert {"back stutter", "under the threshold"} <= {call["reason"] for call in found["calls"]}
