"""The same case gives the same result in every layout, however it was saved."""

import datetime
import pickle
import re

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likeltd
from likeltd import InputError
from tests import layouts
from tests.helpers import weigh
from tests.layouts import PEOPLE, RUNS, as_text

TABLES = {
    **{f"evidence-{layout.__name__}": layout(RUNS) for layout in layouts.EVIDENCE},
    **{f"references-{layout.__name__}": layout(PEOPLE) for layout in layouts.REFERENCES},
    **{f"population-{layout.__name__}": layout() for layout in layouts.POPULATIONS},
}
CLEAN = {
    "evidence": "evidence-r_calls",
    "references": "references-r_references",
    "population": "population-r_population",
}


def woe(**files):
    options = {"samples": "R?", "threshold": 50, "stutter_filtered": True, "kit": "SGM+"}
    return weigh(likeltd.read_case(**files, queried="Suspect", known="Victim", **options), 1, dropin=True).woe


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    files = {kind: tmp_path_factory.mktemp("clean") / "file.csv" for kind in CLEAN}
    for kind, name in CLEAN.items():
        files[kind].write_text(as_text(TABLES[name]))
    return files, woe(**files)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("container", ["csv", "xlsx", "pandas"])
def test_every_layout_gives_the_same_woe(clean, write, tmp_path, name, container):
    given = write("file.csv", as_text(TABLES[name]))
    if container == "xlsx":
        given = layouts.save_workbook(TABLES[name], tmp_path / "file.xlsx")
    elif container == "pandas":
        given = pd.read_csv(given)
    assert woe(**clean[0] | {name.split("-")[0]: given}) == pytest.approx(clean[1], abs=1e-9)


@pytest.mark.parametrize(("kind", "samples"), [("evidence", RUNS), ("references", PEOPLE)])
def test_codis_gives_the_same_woe(clean, write, kind, samples):
    given = write("file.xml", layouts.codis(samples), "utf-8-sig")
    assert woe(**clean[0] | {kind: given}) == pytest.approx(clean[1], abs=1e-9)


def contents(name, path):
    if name.startswith("evidence"):
        runs = likeltd.read_evidence(path, "R?", likeltd.Calling(50, stutter_filtered=True)).replicates
        return [(run.name, run.present, run.heights) for run in runs]
    if name.startswith("references"):
        return [(person.name, person.genotypes) for person in likeltd.read_references(path)]
    population = likeltd.read_population(path)
    return population.table, population.sizes


def decimal_commas(rows):
    """What a continental spreadsheet does: cells that are numbers change, and text does not."""
    return [[cell.replace(".", ",") if re.fullmatch(r"[\d.e-]+", cell) else cell for cell in row] for row in rows]


def recased(rows):
    keep = ("Suspect", "Victim", "Cauc")
    return [[cell if cell in keep else f" {cell.upper()} " for cell in rows[0]], *rows[1:]]


RESAVINGS = {
    "semicolons and decimal commas": lambda rows: as_text(decimal_commas(rows), delimiter=";"),
    "tabs": lambda rows: as_text(rows, delimiter="\t", lineterminator="\n"),
    "bars": lambda rows: as_text(rows, delimiter="|", lineterminator="\r"),
    "letter case and spaces": lambda rows: as_text([[f" {cell} " for cell in row] for row in recased(rows)]),
    "title and blank rows": lambda rows: as_text(
        [["Case 7, exhibit 2"], [], *(r for row in rows for r in (row, ["", ""]))]
    ),
    "ragged rows": lambda rows: re.sub(r",+\r\n", "\r\n", as_text(rows)),
    "trailing separators": lambda rows: as_text([[*row, "", ""] for row in rows]),
    "a column of remarks": lambda rows: as_text([[*rows[0], "Remarks"], *([*row, "checked"] for row in rows[1:])]),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("resaving", RESAVINGS)
def test_ordinary_resavings_change_nothing(write, name, resaving):
    changed = write("changed.csv", RESAVINGS[resaving](TABLES[name]))
    assert contents(name, changed) == contents(name, write("clean.csv", as_text(TABLES[name])))


junk = st.sampled_from(
    ["", "NA", "OL", "-1", "0", "1e999", "nan", "9,3", "1.234", '"', "\n", "\0", "é", "<8", "9" * 40]
)


@settings(max_examples=1500)
@given(st.sampled_from(list(TABLES)), st.data())
def test_readers_raise_only_our_own_errors(tmp_path_factory, name, data):
    rows = [list(row) for row in TABLES[name][:14]]
    for _ in range(data.draw(st.integers(1, 3))):
        row = rows[data.draw(st.integers(0, len(rows) - 1) | st.just(0))]
        place = data.draw(st.integers(0, len(row)))
        cells = st.lists(junk | st.sampled_from(rows[0] or [""]) | st.text(max_size=3), max_size=2)
        row[place : place + data.draw(st.sampled_from([0, 1, 1, 99]))] = data.draw(cells)
    raw = as_text(rows).encode()
    cut = data.draw(st.integers(0, len(raw)))
    raw = data.draw(st.sampled_from([raw, raw, raw[:cut], raw[:cut] + data.draw(st.binary(max_size=3)) + raw[cut:]]))
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_bytes(raw)
    for read in (lambda: contents(name, path), lambda: likeltd.read_database(path), lambda: likeltd.read_kit(path)):
        try:
            assert read() is not None
        except InputError as error:
            assert "mangled.csv" in str(error)  # noqa: PT017


@given(st.sampled_from([b"", b"PK\x03\x04", b"<?xml ", b"\xff\xfe", b"\xd0\xcf\x11\xe0"]), st.binary(max_size=60))
def test_other_kinds_of_file_are_refused(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "binary"
    path.write_bytes(start + rest)
    for read in (likeltd.read_evidence, likeltd.read_references, likeltd.read_population, likeltd.read_database):
        with pytest.raises(InputError):
            read(path)


def test_cells_that_a_spreadsheet_mangled_are_errors(tmp_path):
    for cell in (14.16, datetime.datetime(2024, 3, 9)):
        book = openpyxl.Workbook()
        book.active.append(["Name", "TH01"])
        book.active.append(["Q", cell])
        book.save(tmp_path / "r.xlsx")
        with pytest.raises(InputError, match=r"r\.xlsx: .*Q: TH01: .* is not an allele"):
            likeltd.read_references(tmp_path / "r.xlsx")


def test_xml_entities_are_refused(write):
    text = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><CODISImportFile>&e;</CODISImportFile>'
    with pytest.raises(InputError, match="not XML that can be read"):
        likeltd.read_references(write("r.xml", text))


HEAD = "Sample Name,Marker,Allele 1,Allele 2,Height 1,Height 2\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "a,TH01,6,,90,\nb,TH01,6,,90,\n", "choose this stain's replicates with --sample, from: a, b"),
        (HEAD + "a,TH01,6,,90,\na,THO1,7,,90,\n", "line 3: a: TH01: the locus is given twice"),
        (HEAD + "a,TH01,6,7,90,\n", "sample a: TH01: 7 has no height"),
        (HEAD + "a,TH01,6,,90,80\n", r"the peak '\?' of height 80 is off the ladder"),
        (HEAD + "a,TH01,6,,1.250,\n", "line 2: a: TH01: the height '1.250' could have a decimal mark or a thousands"),
        (HEAD + "a,TH01,6,,-5,\n", "line 2: a: TH01: the height must be a finite number from 0"),
        (HEAD + "a,TH01,6,,90,\nA,FGA,6,,90,\n", "'a' and 'A' look like one sample"),
        ("Name,Marker,Allele1,Alelle2,Allele3\na,TH01,6,7,8\n", "Allele 3 but no Allele 2"),
        ("Name,Marker,Allele1,Alelle2\na,TH01,6,7\n", "line 2: '7' is in column 4, headed 'Alelle2'"),
        ("Name,Marker,Allele1,,\na,TH01,6,7,8\n", "line 2: '7' is in column 4"),
        ("Name,Marker,Allele1,ADO\na,TH01,6,true\n", "too few columns for this marker's peaks"),
        (HEAD + ",TH01,6,,90,\n", "line 2 has no sample name"),
        (HEAD + '"a,TH01,6,,90,\na,FGA,6,,90,\n', "line 2: a cell runs on"),
        (HEAD.replace(",Height 2", "") + "a,TH01,6,7,90\n", "Allele 2 and Height 2, only one"),
        ('Sample Name,TH01,Height\na,"6, 7",90\n', "2 alleles but 1 heights"),
    ],
)
def test_errors_in_exports(write, text, message):
    with pytest.raises(InputError, match=message):
        likeltd.read_evidence(write("e.csv", text), calling=likeltd.Calling(50))


def test_a_broken_sample_that_is_not_chosen_does_no_harm(write):
    text = HEAD + "a,TH01,6,,90,\na,TH01,6,,90,\nLadder,TH01,6,,x,\nLadder,TH01,7,,90,\n"
    assert likeltd.read_evidence(write("e.csv", text), "a", likeltd.Calling(50)).loci == ("TH01",)


@pytest.mark.parametrize("second", ["{}(2)", "{} 2", "{}_2", "{}.1", "{}"])
def test_the_second_column_of_a_locus(write, second):
    path = write("r.csv", f"Name,D3S1358,{second.format('D3S1358')},TH01,{second.format('TH01')}\nQ,15,16,6,7\n")
    want = dict(likeltd.Profile("Q", {"D3": "15 16", "TH01": "6 7"}).genotypes)
    assert dict(likeltd.read_references(path)[0].genotypes) == likeltd.read_database(path).alleles(0) == want


@pytest.mark.parametrize(
    ("name", "encoding"), [("岭堪稼氛", "utf-8"), ("岭堪稼氛", "utf-16"), ("Ö", "utf-8"), ("Ö", "cp1252")]
)
def test_names_keep_their_letters(write, name, encoding):
    path = write("e.csv", as_text(layouts.r_peaks(RUNS)).replace("R1", name), encoding)
    assert likeltd.read_evidence(path, calling=likeltd.Calling(50)).replicates[0].name == name


@pytest.mark.parametrize("first_row", ["", "Q,AMEL,X,Y,900,90\n", "Q,vWA,,,,\n"])
def test_a_lopsided_reference_is_pointed_out(write, first_row):
    path = write("r.csv", HEAD + first_row + "Q,TH01,6,7,20,3000\nQ,FGA,20,21,900,800\n")
    assert not likeltd.read_references(path, exclude_loci="TH01")[0].notes
    [person] = likeltd.read_references(path)
    assert person.notes[0].startswith("Check the reference Q at TH01:")


def test_a_line_break_in_a_name_stays_out_of_the_notes(write):
    [person] = likeltd.read_references(write("r.csv", HEAD + '"Q\n1",TH01,6,7,20,3000\n'))
    assert person.notes[0].startswith("Check the reference Q 1 at TH01:")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "Q,AMEL,X,Y,,\nQ,TH01,6,7,,\nQ,FGA,20,OL,,\n", "line 4: Q: FGA: 'OL' is not an allele"),
        (HEAD + "Q,TH01,6,,,\nQ,TH01,6,NA,,\nQ,FGA,20,,,\nQ,FGA,21,,,\n", "line 5: Q: FGA: the locus is given twice"),
        (HEAD + "Q,TH01,6,7,,\nQ,-,6,7,,\n", "line 3: Each locus needs a name, not '-'"),
        (HEAD + "Q 1,TH01,6,7,,\nQ  1,TH01,6,7,,\n", "Two reference profiles have the same name: Q 1"),
        ('Name,AMEL,TH01,FGA\nK,X,6,20\nQ,X,6,"20,21,22"\n', "line 3: Q: FGA: a reference has one or two alleles"),
        ("Name,Marker,Allele1,Allele2,,,\nQ,AMEL,X,YQ,TH01,6,7\n", "line 2: '6' is in column 6"),
        (HEAD + "Q,SE33,15,16,,\nQ,TH01,6,7,,\nQ,SE33,20,21,,\n", "line 4: Q: SE33: the locus is given twice"),
        ("Name,TH01,-\nQ,6,7\n", "column 3 holds alleles but has no header"),
        ("Name,TH01\nQ,6\nK,6\nQ,7\n", "lines 2 and 4 have the same name: Q"),
        ("Marker,K,K,Q,Q\nTH01,6,7,6,7\nFGA,20,21,20,x\n", "line 3: Q: FGA: 'x' is not an allele"),
    ],
)
def test_errors_in_references(write, text, message):
    with pytest.raises(InputError, match=rf"r\.csv: {message}"):
        likeltd.read_references(write("r.csv", text), exclude_loci="SE33")


def test_a_profile_from_a_file_equals_one_from_a_mapping(write):
    rows = "Q,AMEL,X,Y,,\nQ,THO1,9.3,6,,\nK,TH01,6,6,,\nQ,vWA,,,,\nQ,FGA,20,,,\nQ,TH01,9.3,6,,\nQ,SE33,OL,,x,\n"
    person, _ = likeltd.read_references(write("r.csv", HEAD + rows), exclude_loci="SE33")
    direct = likeltd.Profile("Q", {"FGA": 20, "AMEL": None, "TH01": "6 9.3"}, source=person.source)
    assert {person, pickle.loads(pickle.dumps(person))} == {direct}
    assert person != likeltd.Profile("Q", {"FGA": "20 20", "AMEL": None, "TH01": "6 9.3"}, source=person.source)
    assert repr(person) == "Profile(name='Q', genotypes={'TH01': (6, 9.3), 'FGA': (20, 20)}, role=None)"


def test_more_distinct_cells_than_are_remembered(write):
    heights = range(100, 20_100)
    people = likeltd.read_references(write("r.csv", HEAD + "".join(f"P{h},TH01,6,7,{h},2000\n" for h in heights)))
    assert [person.name for person in people if not person.notes] == [f"P{h}" for h in range(500, 8001)]
