"""How many alleles a relative shares by descent, at one locus and at two linked loci."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from likeltd._reference.problem import Line
from likeltd._values import FrozenMap, assign, number, one_of
from likeltd.errors import InputError
from likeltd.profiles.loci import locus_name
from likeltd.profiles.origin import checked_name

Linkage: TypeAlias = Mapping[tuple[str, str], float]

RECOMBINATION: Linkage = FrozenMap(
    {
        ("vWA", "D12S391"): 0.1172,
        ("D5S818", "CSF1PO"): 0.2522,
        ("SE33", "D6S1043"): 0.044,
        ("D21S11", "Penta D"): 0.3568,
    }
)

RELATIONSHIPS = {
    "unrelated": (0.0, 0.0),
    "parent": (1.0, 0.0),
    "child": (1.0, 0.0),
    "sibling": (0.5, 0.25),
    "half-sibling": (0.5, 0.0),
    "uncle": (0.5, 0.0),
    "half-uncle": (0.25, 0.0),
    "grandparent": (0.5, 0.0),
    "cousin": (0.25, 0.0),
}
"""(k1, k2): the chances of sharing one and two alleles by descent."""


def _same_strand(r: float) -> float:
    """The chance that two meioses of one parent agree at the second locus, if they do at the first."""
    return r**2 + (1 - r) ** 2


_SHARE_AT_BOTH: dict[str, Callable[[float], float]] = {
    "grandparent": lambda r: (1 - r) / 2,
    "half-sibling": lambda r: _same_strand(r) / 2,
    "uncle": lambda r: ((1 - r) * _same_strand(r) + r / 2) / 2,
    "half-uncle": lambda r: (1 - r) * _same_strand(r) / 4,
    "cousin": lambda r: ((1 - r) ** 2 * _same_strand(r) + r**2 / 2) / 4,
}


@dataclass(frozen=True)
class Relative:
    """The first unprofiled contributor is related to the typed person `of`.

    `relationship` is a name, or the chances (k1, k2) of sharing one and two alleles by descent.
    """

    of: str
    relationship: str | tuple[float, float]

    def __post_init__(self) -> None:
        assign(self, of=checked_name(self.of, "person"))
        if isinstance(self.relationship, str):
            name = "-".join(self.relationship.lower().replace("_", " ").split())
            assign(self, relationship=one_of(name, RELATIONSHIPS, "The relationship"))
            return
        pair = tuple(self.relationship) if isinstance(self.relationship, Iterable) else ()
        if len(pair) != 2:
            raise InputError(f"The relationship must be a name or a pair (k1, k2), not {self.relationship!r}.")
        k1, k2 = number(pair[0], "k1", 0, 1), number(pair[1], "k2", 0, 1)
        number(round(k1 + k2, 12), "k1 + k2", 0, 1)
        assign(self, relationship=(k1, k2))

    @property
    def sharing(self) -> tuple[float, float, float]:
        """The chances of sharing 0, 1 and 2 alleles."""
        k1, k2 = RELATIONSHIPS[self.relationship] if isinstance(self.relationship, str) else self.relationship
        return max(round(1 - k1 - k2, 15), 0.0), k1, k2

    @property
    def feels_linkage(self) -> bool:
        return self.relationship == "sibling" or self.relationship in _SHARE_AT_BOTH

    def __str__(self) -> str:
        if isinstance(self.relationship, str):
            return f"{self.relationship} of {self.of}"
        return "relative of {} with k1 = {:g}, k2 = {:g}".format(self.of, *self.relationship)


def pair_sharing(relationship: str, recombination: float) -> dict[tuple[int, ...], float]:
    """The joint distribution of the numbers of alleles shared at two linked loci."""
    if relationship == "sibling":  # one half-sibling path through each parent
        path = pair_sharing("half-sibling", recombination).items()
        joint: dict[tuple[int, ...], float] = defaultdict(float)
        for (mother, p), (father, q) in product(path, path):
            joint[mother[0] + father[0], mother[1] + father[1]] += p * q
        return dict(joint)
    k1 = RELATIONSHIPS[relationship][0]
    both = _SHARE_AT_BOTH[relationship](recombination)
    return {(0, 0): 1 - 2 * k1 + both, (0, 1): k1 - both, (1, 0): k1 - both, (1, 1): both}


def checked_linkage(linkage: Linkage) -> Linkage:
    pairs = {}
    for pair, fraction in linkage.items():
        if isinstance(pair, str) or len(pair) != 2:
            raise InputError(f"Linkage is given for pairs of loci, not {pair!r}.")
        pairs[locus_name(pair[0]), locus_name(pair[1])] = number(fraction, "A recombination fraction", 0, 0.5)
    if len({locus for pair in pairs for locus in pair}) < 2 * len(linkage):
        raise InputError("A locus can be in only one linked pair. Keep its closest neighbour.")
    return FrozenMap(pairs)


def result_lines(loci: Sequence[str], relative: Relative | None, linkage: Linkage) -> tuple[Line, ...]:
    """One line for each linked pair that matters to this relative, and one for each other locus."""
    lines = []
    if relative and relative.feels_linkage:
        for pair, fraction in sorted(linkage.items()):
            if all(locus in loci for locus in pair):
                joint = pair_sharing(str(relative.relationship), fraction)
                sharing = tuple(item for item in joint.items() if item[1] > 0)
                lines.append(Line(tuple(map(loci.index, pair)), sharing))
    paired = {locus for line in lines for locus in line.loci}
    single = tuple(((z,), chance) for z, chance in enumerate(relative.sharing if relative else [1.0]) if chance)
    return (*lines, *(Line((locus,), single) for locus in range(len(loci)) if locus not in paired))
