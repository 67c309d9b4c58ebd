"""Write the manifests of the NFI and PROVEDIt studies, whose donors and amounts are in their samples' names.

Argument: the folder to write them to.
"""

import re
import sys
from pathlib import Path

from common import DATA

from likeltd.formats.readers import read_export
from likeltd.formats.tables import as_csv

NFI_DONORS = {"1": "ABCDE", "3": "KLMNO", "5": "UVWXY"}
NFI_PICOGRAMS = {
    "A": (300, 150, 150, 150, 150),
    "B": (300, 30, 30, 30, 30),
    "C": (150, 150, 60, 60, 60),
    "D": (150, 30, 60, 30, 30),
    "E": (600, 30, 60, 30, 30),
}
PROVEDIT_THRESHOLDS = "blue=35|green=65|yellow=45|red=50|purple=60"


def joined(items) -> str:
    return "|".join(map(str, items))


def nfi():
    yield "name", "evidence", "sample", "references", "donors", "amounts", "threshold", "stutter_filtered", "kit"
    for group, letters in NFI_DONORS.items():
        export = DATA / "nfi" / f"Dataset {group} DTH_AlleleReport.txt"
        for name in dict.fromkeys(sample.split("_")[-1] for sample in read_export(export).samples):
            donors = letters[: int(name[2])]
            files = joined(DATA / "nfi" / "Referenties" / f"{group}{letter}.csv" for letter in donors)
            amounts = joined(NFI_PICOGRAMS[name[1]][: len(donors)])
            yield name, export, f"*_{name}", files, joined(donors), amounts, 80, "true", "Fusion 6C"


def provedit():
    yield "name", "evidence", "sample", "references", "donors", "amounts", "threshold", "drop_off_ladder", "kit"
    for export in sorted((DATA / "provedit").glob("RD14*.csv")):
        for sample in read_export(export).samples:
            well, numbers, ratios, nanograms = re.match(
                r"(\w+)_RD14-0003-([\d_]+)-([\d;]+)-\w+-([\d.]+)GF", sample
            ).groups()
            shares = list(map(int, ratios.split(";")))
            amounts = joined(round(1000 * float(nanograms) * share / sum(shares)) for share in shares)
            donors, references = joined(f"c{n}" for n in numbers.split("_")), DATA / "provedit" / "genotypes.csv"
            yield (
                f"{len(shares)}P-{well}",
                export,
                sample,
                references,
                donors,
                amounts,
                PROVEDIT_THRESHOLDS,
                "true",
                "GlobalFiler",
            )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for study in (nfi, provedit):
        Path(sys.argv[1], f"{study.__name__}.csv").write_text(as_csv(study()))
