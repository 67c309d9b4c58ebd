"""Where a profile came from, for messages and for the record in a result."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import TracebackType
from typing import TypeVar

from likeltd._values import listing
from likeltd.errors import InputError

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Source:
    path: str
    sha256: str


class located:
    """Put a place, such as a file, row or locus, in front of any input error raised in this block."""

    def __init__(self, place: str) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, InputError) and self.place:
            error.args = (f"{self.place}: {error}",)


def located_map(function: Callable[[T], U], items: Iterable[T], place: Callable[[int], str]) -> list[U]:
    """The function of each item. An input error in the nth is put at `place(n)`."""
    results: list[U] = []
    try:
        results.extend(map(function, items))
    except InputError:
        with located(place(len(results))):
            raise
    return results


def checked_name(name: object, what: str) -> str:
    """A name with its spaces tidied. Control characters could forge a line of output, so they are refused."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"Each {what} needs a name, not {name!r}.")
    tidy = unicodedata.normalize("NFC", " ".join(name.split()))
    if not tidy.isprintable():
        raise InputError(f"The {what} name {name!r} holds an unprintable character. Retype it.")
    return tidy


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """The groups of names that differ only in letter case, in the form of a letter or in a final full stop."""
    first: dict[str, str] = {}
    groups: dict[str, list[str]] = {}
    for name in names:
        if (key := unicodedata.normalize("NFKC", name).casefold().rstrip(".")) in first:
            groups.setdefault(key, [first[key]]).append(name)
        else:
            first[key] = name
    return list(groups.values())


def check_distinct(names: Iterable[str], what: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Two {what} have the same name: {listing(repeated)}. Rename or remove one.")
