"""The main figures of some contributors' match-strength distributions, as `likeltd match-strength` gives them."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from likeltd import _text
from likeltd.inference import record, summary
from likeltd.inference.findings import Bracket
from likeltd.match.distributions import Distribution
from likeltd.match.strengths import MatchStrength, any_of, match_strength
from likeltd.profiles.genotypes import ProbabilisticGenotype
from likeltd.profiles.references import Profile

_QUANTILES = (0.01, 0.5, 0.99)


def _figures(distribution: Distribution) -> dict[str, Any]:
    edges, masses = distribution.histogram(max(1.0, distribution.resolution))
    return {
        "mean": distribution.mean,
        "quantiles": {str(p): distribution.quantile(p) for p in _QUANTILES},
        "impossible": distribution.impossible,
        "occupancy": distribution.occupancy,
        "histogram": {"left_edges": edges.tolist(), "masses": masses.tolist()},
    }


@dataclass(frozen=True, repr=False)
class Overview:
    contributors: tuple[MatchStrength, ...]
    strength: float | None
    person: str | None
    error_rate: Bracket | None
    """Of matching any of the contributors at `strength`."""
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        found = {
            "person": self.person,
            "strength": self.strength,
            "error_rate": self.error_rate and asdict(self.error_rate),
            "notes": list(self.notes),
            "kl": max(one.kl for one in self.contributors),
            **asdict(self.contributors[0].binning),
            "contributors": {
                one.genotype.name: {
                    "kl": one.kl,
                    "non_contributor": _figures(one.non_contributor),
                    "contributor": _figures(one.contributor),
                }
                for one in self.contributors
            },
        }
        return record.document(**found)

    def __repr__(self) -> str:
        rows = [
            (one.genotype.name, label, *(_text.bans(value) for value in (of.mean, *map(of.quantile, _QUANTILES))))
            for one in self.contributors
            for label, of in (("Non-contributor", one.non_contributor), ("Contributor (mean = KL)", one.contributor))
        ]
        text = _text.table(rows, ("Genotype", "Strength in bans of a", "Mean", "1%", "Median", "99%"), left=2)
        if self.error_rate is None:
            return text
        whose = f" ({self.person})" if self.person else ""
        rate = summary.rate_text(self.error_rate, len(self.contributors))
        return f"{text}\n\nMatch strength: {_text.bans(self.strength)} bans{whose}\n{rate}"


def _notes(genotypes: Sequence[ProbabilisticGenotype], person: Profile) -> tuple[str, ...]:
    best = max(genotypes, key=lambda genotype: genotype.strength(person))
    shared = [locus for locus in best.loci if locus in person.genotypes]
    lists = {
        "is untyped, and so was not compared, at": [locus for locus in best.loci if locus not in shared],
        "is typed at loci that the genotypes lack": [locus for locus in person.genotypes if locus not in shared],
        "has one allele, read as a homozygote, at": [locus for locus in shared if locus in person.lone],
        "has a genotype that is unlisted, or of posterior 0, at": [
            locus for locus in shared if best.loci[locus].strength(person.genotypes[locus]) == -math.inf
        ],
    }
    return (*person.notes, *(f"{person.name} {text}: {', '.join(loci)}." for text, loci in lists.items() if loci))


def overview(genotypes: Sequence[ProbabilisticGenotype], at: float | Profile | None, **binning: Any) -> Overview:
    """The error rate is at a strength, or at a person's own, over the loci at which they are typed."""
    person = None
    notes: tuple[str, ...] = ()
    if isinstance(at, Profile):
        notes = _notes(genotypes, at)
        person, loci, at = at.name, at.genotypes, max(genotype.strength(at) for genotype in genotypes)
        genotypes = [genotype.at(loci) for genotype in genotypes]
    strengths = tuple(match_strength(genotype, **binning) for genotype in genotypes)
    return Overview(
        strengths, at, person, None if at is None else any_of(one.error_rate(at) for one in strengths), notes
    )
