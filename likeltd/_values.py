"""Helpers for immutable, checked values."""

import math
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

from likeltd.errors import InputError

K = TypeVar("K")
V = TypeVar("V")


class FrozenMap(Mapping[K, V]):
    """A mapping that cannot be changed, and so can be hashed. Unlike MappingProxyType, it pickles."""

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[K, V] | Iterable[tuple[K, V]] = ()) -> None:
        self._items: dict[K, V] = dict(items)

    def __getitem__(self, key: K) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def items(self) -> ItemsView[K, V]:
        return self._items.items()

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


class _Memo(dict[str, V]):
    def __init__(self, function: Callable[[str], V]) -> None:
        self.function = function

    def __missing__(self, text: str) -> V:
        if len(self) >= 2**14:
            self.clear()
        self[text] = result = self.function(text)
        return result


def memoised(function: Callable[[str], V]) -> Callable[[str], V]:
    """For work on the cells of a long table, which repeats the same few. It is quicker than `lru_cache`."""
    return _Memo(function).__getitem__


def assign(frozen: object, **values: Any) -> None:
    """Set fields of a frozen dataclass, from its `__post_init__`."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


def as_tuple(items: str | Iterable[str]) -> tuple[str, ...]:
    """One name or several, without repeats."""
    return (items,) if isinstance(items, str) else tuple(dict.fromkeys(items))


def number(value: object, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        converted = float(value)
        if math.isfinite(converted) and low <= converted <= high:
            return converted
    span = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}" * (low > -math.inf)
    raise InputError(f"{name} must be a finite number{span}, not {value!r}.")


def whole_number(value: object, name: str, low: int = 0) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= low:
        return int(value)
    raise InputError(f"{name} must be a whole number of at least {low}, not {value!r}.")


def one_of(value: str, choices: Iterable[str], name: str) -> str:
    if value not in (choices := tuple(choices)):
        raise InputError(f"{name} must be one of {listing(choices)}; not {value!r}.")
    return value


def listing(items: Iterable[object], most: int = 30) -> str:
    """Items for a message, cut short if there are many."""
    names = [str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
