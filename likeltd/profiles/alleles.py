"""An STR allele: whole repeats plus extra bases."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from likeltd.errors import InputError

_LABEL = re.compile(r"([<>]?)\s*([0-9]{1,3})(?:[.,]([0-5])0*)?")


class Allele(NamedTuple):
    """9.3 is 9 repeats and 3 bases. Wherever an allele is wanted, its label will do."""

    repeats: int
    """Whole repeats."""
    bases: int = 0
    """Beyond the last whole repeat."""
    boundary: str = ""
    """`<` or `>` for a population table's bin of alleles beyond the ladder. No peak matches one."""

    def __repr__(self) -> str:
        return f"{self.boundary}{self.repeats}" + (f".{self.bases}" if self.bases else "")


AlleleLike: TypeAlias = Allele | str | float
_SINGLE = (str, Allele, int, float)


@lru_cache(maxsize=4096)
def _parse(label: str) -> Allele:
    match = _LABEL.fullmatch(label.strip())
    if match is None or int(match[2]) == 0:
        raise InputError(
            f"{label.strip()[:40]!r} is not an allele. Write whole repeats, then any extra bases, as in 14 or "
            "9.3. If a spreadsheet has turned the cell into a number or a date, retype it as text."
        )
    return Allele(int(match[2]), int(match[3] or 0), match[1])


def parse_bin(label: AlleleLike) -> Allele:
    """An allele, or a boundary bin such as `>27`."""
    return label if isinstance(label, Allele) else _parse(str(label))


@lru_cache(maxsize=4096, typed=True)
def parse_allele(label: AlleleLike) -> Allele:
    allele = parse_bin(label)
    if allele.boundary:
        raise InputError(f"{allele} is off the ladder. Give the allele its number, or remove it.")
    return allele


def is_off_ladder(label: str) -> bool:
    """Whether this is an instrument's word for a peak that it could not name: OL, ?, <8, NEG and the like."""
    return bool(re.fullmatch(r"[<>]\s*[0-9.,]+|\?*|OL\b.*|OB|OMR|NEG|OFF.LADDER", label.strip(), re.IGNORECASE))


def off_ladder_message(label: str, height: float | None = None) -> str:
    return (
        f"the peak {label!r}{f' of height {height:g}' if height else ''} is off the ladder. Give it its allele, "
        "or leave such peaks out with --drop-off-ladder."
    )


def split_list(text: str) -> list[str]:
    """The items of a cell in which commas, semicolons or spaces separate them."""
    return re.findall(r"[<>]\s*[^\s,;]+|[^\s,;]+", text)


def split_alleles(text: str) -> list[str]:
    for whole, extra in re.findall(r"(?<![0-9.])(?=([0-9]{1,3}),([0-4])(?![0-9.]))", text):
        if int(whole) > int(extra):
            raise InputError(
                f"'{whole},{extra}' could be the allele {whole}.{extra} or two alleles. Write "
                f"{whole}.{extra} for the one, or list the two with the smaller first."
            )
    return split_list(text)


@lru_cache(maxsize=2**14, typed=True)
def _in_order(*labels: AlleleLike) -> tuple[Allele, ...]:
    """People with the same genotype share one tuple, which saves time and memory in a long list of them."""
    return tuple(sorted(map(parse_allele, labels)))


def parse_alleles(labels: AlleleLike | Iterable[AlleleLike]) -> tuple[Allele, ...]:
    """Several alleles, shortest first: from a collection, or from one text that lists them."""
    if isinstance(labels, _SINGLE):
        labels = split_alleles(labels) if isinstance(labels, str) else [labels]
    return _in_order(*labels)
