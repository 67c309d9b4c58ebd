"""Locus names: one spelling for each locus, and which markers are not autosomal STRs."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from likeltd._values import FrozenMap
from likeltd.errors import InputError
from likeltd.profiles.origin import checked_name

T = TypeVar("T")

_NAMES = (
    *("CSF1PO", "D10S1248", "D12S391", "D13S317", "D16S539", "D18S51", "D19S433", "D1S1656", "D21S11"),
    *("D22S1045", "D2S1338", "D2S441", "D3S1358", "D5S818", "D6S1043", "D7S820", "D8S1179", "FGA"),
    *("Penta C", "Penta D", "Penta E", "SE33", "TH01", "TPOX", "vWA", "F13A01", "F13B", "FESFPS", "LPL"),
)
_ALIASES = {
    "D1": "D1S1656",
    "D2": "D2S1338",
    "D3": "D3S1358",
    "D5": "D5S818",
    "D6": "D6S1043",
    "D7": "D7S820",
    "D8": "D8S1179",
    "D10": "D10S1248",
    "D12": "D12S391",
    "D13": "D13S317",
    "D16": "D16S539",
    "D18": "D18S51",
    "D19": "D19S433",
    "D21": "D21S11",
    "D22": "D22S1045",
    "CSF": "CSF1PO",
    "CSF1P0": "CSF1PO",
    "THO1": "TH01",
    "FIBRA": "FGA",
    "ACTBP2": "SE33",
    "VWA31": "vWA",
}
_NOT_AUTOSOMAL = re.compile(
    r"AM|AMEL[XYO]?|AMELOGENIN|DY[SFZ][0-9]+[A-Z/]*|DXS[0-9]+|YINDEL|YGATA[A-Z0-9]+|SRY|HPRTB|QS[12]?|IQC[SL]?|QI[SL]"
)


def _key(name: str) -> str:
    return re.sub(r"[\s._-]", "", unicodedata.normalize("NFKC", name)).upper()


_SPELLINGS = {_key(name): name for name in _NAMES} | _ALIASES


@lru_cache(maxsize=4096)
def locus_name(name: str) -> str:
    """The standard spelling. A locus that is not in the table keeps its letters and digits, in capitals."""
    if not (key := _key(checked_name(name, "locus"))):
        raise InputError(f"Each locus needs a name, not {name!r}.")
    return _SPELLINGS.get(key, key)


def is_known_locus(name: str) -> bool:
    key = _key(name)
    return key in _SPELLINGS or bool(re.fullmatch(r"D[0-9]{1,2}S[0-9]+", key)) or not is_autosomal(key)


@lru_cache(maxsize=4096)
def is_autosomal(name: str) -> bool:
    """False for amelogenin, X and Y markers and quality sensors."""
    return not _NOT_AUTOSOMAL.fullmatch(_key(name))


def by_locus(items: Iterable[tuple[str, T]]) -> FrozenMap[str, T]:
    """Key by standard locus names. A locus may be repeated only if it says the same each time."""
    merged: dict[str, T] = {}
    for name, value in items:
        if (first := merged.setdefault(locus_name(name), value)) is not value and first != value:
            raise InputError(f"{locus_name(name)} is given twice, and the two differ. Remove one.")
    return FrozenMap(merged)
