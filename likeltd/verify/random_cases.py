"""Seeded random hypotheses over all the options, small enough for the reference to list their genotypes."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from likeltd._reference.problem import STUTTER_STEPS
from likeltd.genetics.relatives import RELATIONSHIPS, Relative
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import AnyParameters, Parameters, PeakParameters
from likeltd.profiles.calling import Calling, call_alleles
from likeltd.profiles.case import Case
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.profiles.samples import Sample

T = TypeVar("T")

_LOCI = ("vWA", "D12S391", "TH01")  # the first two are linked
_ALLELES = ("8", "9", "10", "10.3", "12")


def _one(rng: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def _case(rng: np.random.Generator, unknowns: int) -> Case:
    """The more unknowns, the fewer alleles."""
    loci = _LOCI[: int(rng.integers(1, 4))]
    alleles = rng.choice(_ALLELES, {0: 5, 1: 5, 2: 4, 3: 3}.get(unknowns, 2), replace=False).tolist()
    population = Population("Random", {locus: {a: int(rng.integers(1, 60)) for a in alleles} for locus in loci})
    people = [
        Profile(name, {locus: rng.choice(alleles, 2).tolist() for locus in loci[untyped:]}, role)
        for name, role, untyped in (
            ("Q", "queried", 0),
            ("K", "known", len(loci) > 2 > unknowns),
            ("N", "non-contributor", 0),
        )
    ]
    samples = [
        Sample(
            f"R{n}",
            {
                at: {a: rng.uniform(5, 900) if rng.random() < 0.6 else 5 for a in alleles}
                for at in loci[n > 1 and len(loci) > 1 :]
            },
        )
        for n in range(rng.integers(1, 4))
    ]
    return Case(call_alleles(samples, Calling(60, uncertain_from=20)), people, population, kit="Fusion 6C")


def random_problem(rng: np.random.Generator, model: str, most_unknowns: int) -> tuple[Hypothesis, AnyParameters]:
    unknowns = int(rng.integers(most_unknowns + 1))
    case = _case(rng, unknowns)
    stutter = [kind for kind in STUTTER_STEPS if rng.random() < 0.6]
    options: dict[str, Any] = (
        {"stutter": stutter, "pooling": bool(rng.random() < 0.7)} if model == "peak-height" else {}
    )
    hypothesis = Hypothesis(
        case,
        _one(rng, [("Q",), ("K",), ("Q", "K"), *[()] * bool(unknowns)]),
        unknowns,
        model=model,
        dropin=bool(rng.random() < 0.8),
        relative=Relative("Q", _one(rng, list(RELATIONSHIPS))) if unknowns and rng.random() < 0.5 else None,
        fst=_one(rng, [0, 0.02, 0.1]),
        adj=_one(rng, [0, 1, 2]),
        coancestry=_one(rng, ["queried", "full"]),
        **options,
    )
    people, runs = hypothesis.contributors + hypothesis.unprofiled, len(case.evidence.replicates)
    amounts = rng.uniform(0.1, 3, len(people))
    if model == "peak-height":
        return hypothesis, PeakParameters(
            (amounts / amounts.sum()).tolist(),
            rng.uniform(200, 2000, runs).tolist(),
            rng.uniform(0.25, 0.9),
            rng.uniform(0.6, 1),
            **{f"{kind}_stutter": rng.uniform(0.005, 0.15) for kind in stutter},
        )
    first = hypothesis.alternative or people[0]
    return hypothesis, Parameters(
        contribution=dict(zip(people, amounts.tolist(), strict=True)) | {first: 1},
        degradation=dict(zip(people, rng.uniform(0, 0.02, len(people)).tolist(), strict=True)),
        dropout=rng.uniform(0.001, 0.999, runs).tolist(),
        locus_adjustment={locus: rng.uniform(0.5, 1.5) for locus in case.loci},
        power=rng.uniform(-6, -2),
        dropin_constant=rng.uniform(0.01, 0.9) if hypothesis.dropin else None,
    )
