"""R likeLTD's files, clean and as people save them."""

import csv
import gzip
import io

import pytest

import likeltd
from likeltd import Allele, InputError
from tests.helpers import DATA, DEMO

EVIDENCE = "Stain,Profiling system,Plate/Run,,TH01,FGA\n"
REFERENCES = "Individual,known/queried,TH01,FGA\n"
POPULATION = "Marker\tAllele\tBP\tA\tB\n"

READERS = {
    "evidence.csv": lambda path: likeltd.read_evidence(path).replicates,
    "references.csv": lambda path: [(p.name, p.role, p.genotypes) for p in likeltd.read_references(path)],
    "synthetic-population.csv": lambda path: (
        (population := likeltd.read_population(path)).table,
        population.lengths,
    ),
}


def resaved(text, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(text.splitlines()))
    return out.getvalue()


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: resaved(text, delimiter=";"), "cp1252"),
        (lambda text: resaved(text, delimiter="\t"), "utf-16"),
        (lambda text: resaved(text, quoting=csv.QUOTE_ALL), "utf-8-sig"),
        (lambda text: "Case 12, café\n\n" + text.replace("\n", ",,\n,,,\n"), "cp1252"),
        (lambda text: text.replace(",,\n", "\n").replace("\n", "\r"), "utf-8"),
        (
            lambda text: text.replace("vWA", " VWA ").replace("Marker", "MARKER").replace("known/", "Known."),
            "utf-8",
        ),
    ],
)
def test_a_resaved_file_reads_the_same(write, name, change, encoding):
    assert READERS[name](write(name, change((DEMO / name).read_text()), encoding)) == READERS[name](DEMO / name)


def test_an_empty_cell_is_dropout_and_na_is_untested(write):
    text = EVIDENCE + "s,k,a,Allelic,,NA\ns,k,a,Uncertain,NA,NA\ns,k,b,Allelic,6,22\n"
    first, second = likeltd.read_evidence(write("e.csv", text)).replicates
    assert dict(first.present) == {"TH01": ()}
    assert dict(second.present) == {"TH01": (Allele(6),), "FGA": (Allele(22),)}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (
            "evidence",
            EVIDENCE + "s,k,a,Allelic,6,14.16\n",
            r"x.csv: line 2: replicate a: FGA: '14.16' is not an allele",
        ),
        ("evidence", EVIDENCE + "s,k,a,Allelic,6,7,22\n", "line 2 has more cells than the header"),
        (
            "evidence",
            EVIDENCE + "s,k,a,Uncertain,6,22\n",
            "line 2: an Uncertain row must come straight after",
        ),
        ("evidence", EVIDENCE + "s,k,a,Allelic,6,\ns,k,b,Uncertain,7,\n", "of the same run"),
        ("evidence", EVIDENCE + "s,k,a,Allelic,6,\ns,k,a,Allelic,7,\n", "same name"),
        ("evidence", EVIDENCE + "s,k,a,Allelic,NA,1\ns,k,a,Uncertain,7,\n", "TH01 is NA"),
        ("evidence", EVIDENCE, "a header but no rows"),
        ("evidence", POPULATION + "TH01\t6\t170\t1\t2\n", "found no header for a crime scene profile"),
        ("evidence", EVIDENCE[:-4] + "FGA,THO1\ns,k,a,Allelic,6,22,7\n", "TH01 has two columns"),
        ("references", REFERENCES + "Q,suspect,6,22\n", "line 2: the role must be"),
        ("references", REFERENCES + "Q,queried,6,22\nQ,known,7,22\n", "same name: Q"),
        ("population", POPULATION + "TH01\t6\t170\t1\t2\n", "choose a group .* A, B"),
        ("population", "Marker,Allele,BP,A\nTH01,6,170,4\nTH01,7,174,many\n", "line 3: .* 'many' is not a number"),
        ("population", 'Marker,Allele,BP,A\nTH01,6,170,"1,234"\n', "decimal mark or a thousands separator"),
        ("population", "Marker,Allele,BP,A\nTH01,6,170,5\nTH01,6.0,170,6\n", "line 3: TH01 6 is given twice"),
    ],
)
def test_errors_name_the_file_row_and_cause(write, read, text, message):
    with pytest.raises(InputError, match=message):
        getattr(likeltd, f"read_{read}")(write("x.csv", text))


def test_population_placeholders_and_missing_values(tmp_path):
    path = tmp_path / "p.txt.gz"
    rows = "TH01\t6\t170\t3\t2\nTH01\t7\t0\t5\tNA\nTH01\t-100\tNA\t0\t0\nTH01\tR\tNA\t0\t0\n"
    path.write_bytes(gzip.compress((POPULATION + rows).encode()))
    population = likeltd.read_population(path, "b")
    assert dict(population.table["TH01"]) == {Allele(6): 2}
    assert dict(population.lengths["TH01"]) == {Allele(6): 170}


def test_unreadable_files(tmp_path):
    with pytest.raises(InputError, match=r"missing\.csv: cannot read the file: No such file"):
        likeltd.read_evidence(tmp_path / "missing.csv")
    with (huge := tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(2**30)
    with pytest.raises(likeltd.LimitError, match="bytes in the file"):
        likeltd.read_evidence(huge)


@pytest.mark.shared
def test_spaces_in_the_hammer_files_change_nothing():
    hammer = DATA / "likeltd-r" / "hammer"
    for read, kind in ((READERS["evidence.csv"], "CSP"), (READERS["references.csv"], "reference")):
        assert read(hammer / f"space-{kind}.csv") == read(hammer / f"hammer-{kind}.csv")


def test_off_ladder_labels_in_calls(write):
    path = write("e.csv", EVIDENCE + 's,k,a,Allelic,"6,OL",22\n')
    with pytest.raises(InputError, match="TH01: the peak 'OL' is off the ladder"):
        likeltd.read_evidence(path)
    assert likeltd.read_evidence(path, exclude_loci="TH01").loci == ("FGA",)
    dropped = likeltd.read_evidence(path, calling=likeltd.Calling(drop_off_ladder=True))
    assert (dropped.present("TH01"), dropped.remarks[0].allele) == ({Allele(6)}, "OL")
