"""Adding independent binned variables (Perlin 2018, "Convolution construction"): the twin of `shift_and_add`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any


def convolve(loci: Iterable[Mapping[int, Any]]) -> dict[int, Any]:
    """h(x) = sum over y of f(y) g(x - y), one locus at a time. Fractions give exact arithmetic."""
    total: dict[int, Any] = {0: 1}
    for locus in loci:
        following: defaultdict[int, Any] = defaultdict(int)
        for before, p in total.items():
            for step, q in locus.items():
                following[before + step] += p * q
        total = dict(following)
    return total
