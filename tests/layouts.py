"""One case, written in every layout that likeltd reads. Each function returns rows of cells."""

import csv
import io

import openpyxl

from tests.helpers import demo_case

CASE = demo_case()
LOCI = list(CASE.loci)
PEOPLE = {
    name: {at: list(map(str, pair)) for at, pair in one.genotypes.items()} for name, one in CASE.references.items()
}
RUNS = {run.name: {at: list(map(str, run.present[at])) for at in LOCI} for run in CASE.evidence.replicates}
RUNS["R2"]["D2S1338"] = []
RUNS["R1"]["TH01"].append("9.3")
COUNTS = {at: {str(a): int(n) for a, n in CASE.population.table[at].items()} for at in LOCI}


def padded(items, width=7, filler=""):
    return [*items, *[filler] * (width - len(items))]


def numbered(pattern, width=7):
    return [pattern.format(n + 1) for n in range(width)]


def heights(alleles):
    return [str(500 + 10 * n) for n in range(len(alleles))]


def genemapper_rows(samples):
    header = ["Sample File", "Sample Name", "Marker", "Dye"]
    header += [f"{word} {n}" for n in range(1, 8) for word in ("Allele", "Height")]
    rows = [
        [
            f"{name}.hid",
            name,
            at,
            "B",
            *padded([cell for pair in zip(got, heights(got), strict=True) for cell in pair], 14),
        ]
        for name, loci in samples.items()
        for at, got in {"AMEL": ["X", "Y"], **loci}.items()
    ]
    return [header, *rows]


def genemapper_columns(samples):
    header = ["Sample File", "Sample Name", *(cell for at in LOCI for cell in (at, "Height"))]
    rows = [
        ["f.fsa", name, *(", ".join(padded(cells)) for at in LOCI for cells in (loci[at], heights(loci[at])))]
        for name, loci in samples.items()
    ]
    return [header, *rows]


def euroformix(samples):
    rows = [
        [name, at.upper(), *padded(got), *padded(heights(got))]
        for name, loci in samples.items()
        for at, got in loci.items()
    ]
    return [["SampleName", "Marker", *numbered("Allele{}"), *numbered("Height{}")], *rows]


def lrmix(samples):
    rows = [[name, at, *padded(got)] for name, loci in samples.items() for at, got in reversed(loci.items())]
    return [["SampleName", "Marker", *numbered("Allele{}")], *rows]


def r_peaks(samples):
    rows = [
        [name, at, *(cell for part in (got, heights(got), numbered("{}", len(got))) for cell in padded(part, 7, "NA"))]
        for name, loci in samples.items()
        for at, got in loci.items()
    ]
    return [["Sample.File", "Marker", *numbered("Allele.{}"), *numbered("Height.{}"), *numbered("Size.{}")], *rows]


def r_calls(samples):
    rows = [["s", "SGM+", name, "Allelic", *(", ".join(loci[at]) for at in LOCI)] for name, loci in samples.items()]
    return [["Stain", "Profiling system", "Plate/Run", "", *LOCI], *rows]


def r_references(samples):
    rows = [[name, "", *(",".join(loci[at]) for at in LOCI)] for name, loci in samples.items()]
    return [["Individual", "known/queried", *LOCI], *rows]


def strmix(samples):
    rows = [["12", name, *(allele for at in LOCI for allele in loci[at])] for name, loci in samples.items()]
    return [["CaseNumber", "Sample Name", *(cell for at in LOCI for cell in (at, f"{at}(2)"))], *rows]


def kongoh(samples):
    rows = [[at, *(allele for loci in samples.values() for allele in loci[at])] for at in LOCI]
    return [["Marker", *(name for name in samples for _ in "ab")], *rows]


def codis(samples):
    def locus(at, got):
        alleles = "".join(f"<ALLELE><ALLELEVALUE>{allele}</ALLELEVALUE></ALLELE>" for allele in got)
        return f"<LOCUS><LOCUSNAME>{at}</LOCUSNAME>{alleles}</LOCUS>"

    specimens = "".join(
        f"<SPECIMEN><SPECIMENID>{name}</SPECIMENID>{''.join(map(locus, loci, loci.values()))}</SPECIMEN>"
        for name, loci in samples.items()
    )
    return f'<?xml version="1.0"?><CODISImportFile xmlns="urn:CODISImportFile-schema">{specimens}</CODISImportFile>'


def r_population():
    rows = [[at, a, "0", str(n)] for at in LOCI for a, n in COUNTS[at].items()]
    return [["Marker", "Allele", "BP", "Cauc"], *rows]


def long_population():
    rows = [["Cauc", at, a, repr(n / 400), "400"] for at in LOCI for a, n in COUNTS[at].items()]
    return [["population", "locus", "allele", "frequency", "n_alleles"], *rows]


def wide_counts(value=str):
    alleles = sorted({allele for counts in COUNTS.values() for allele in counts}, key=float)
    return [
        ["Allele", *LOCI],
        *([a, *(value(COUNTS[at][a]) if a in COUNTS[at] else "" for at in LOCI)] for a in alleles),
    ]


def strmix_population():
    return [*wide_counts(lambda n: repr(n / 400)), ["N", *["400"] * len(LOCI)]]


EVIDENCE = [genemapper_rows, genemapper_columns, euroformix, lrmix, r_peaks, r_calls]
REFERENCES = [genemapper_rows, genemapper_columns, euroformix, lrmix, r_references, strmix, kongoh]
POPULATIONS = [r_population, long_population, wide_counts, strmix_population]


def as_text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def as_number(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def save_workbook(rows, path):
    book = openpyxl.Workbook()
    book.active.append(["An empty sheet comes first"])
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(list(map(as_number, row)))
    book.save(path)
    return path
