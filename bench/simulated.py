"""Seeded casework-like problems for the benchmarks."""

import numpy as np

from likeltd.models.explanation import fewest_unknowns
from likeltd.models.hypotheses import Hypothesis, defence_hypothesis, prosecution_hypothesis
from likeltd.profiles.case import Case
from likeltd.profiles.kits import named_kit
from likeltd.studies.simulation import simulate_person, simulate_stain, synthetic_population


def simulated_case(
    seed: int,
    donors: int,
    *,
    is_donor: bool = True,
    known: int = 0,
    kit: str = "Fusion 6C",
    replicates: int = 3,
    dropin: bool = True,
) -> Case:
    """Donors differ up to tenfold in amount, from full profiles to mostly dropout."""
    rng = np.random.default_rng(seed)
    panel = named_kit(kit)
    population = synthetic_population(panel, rng)
    people = [simulate_person(f"P{n}", population, list(panel.loci), rng) for n in range(donors + 1)]
    evidence = simulate_stain(
        people[:donors],
        population,
        panel,
        rng,
        contribution=np.exp(rng.uniform(-1.1, 1.2, donors)),
        degradation=rng.exponential(0.002, donors),
        dropout=1 / (1 + np.exp(rng.normal(0.5, 0.8, replicates))),
        dropin_constant=rng.uniform(0, 0.3) * dropin,
        locus_adjustment={locus: rng.gamma(50, 1 / 50) for locus in panel.loci},
    )
    queried = people[0 if is_donor else donors].name
    return Case(
        evidence,
        people,
        population,
        queried=queried,
        known=[p.name for p in people[1 : 1 + known]],
        kit=panel,
    )


def varied_hypotheses(seed: int) -> tuple[Hypothesis, Hypothesis]:
    """2 to 5 contributors in turn; Q is a donor in half. Kit, replicates, drop-in and relatives vary."""
    rng = np.random.default_rng([seed, 1])
    donors, known, dropin = 2 + seed % 4, int(rng.random() < 0.25), bool(rng.random() < 0.7)
    case = simulated_case(
        seed,
        donors,
        is_donor=seed // 4 % 2 == 0,
        known=known,
        kit=str(rng.choice(["SGMPlus", "NGMSElect", "GlobalFiler", "Fusion 6C"])),
        replicates=int(rng.integers(1, 4)),
        dropin=dropin,
    )
    unknowns = donors - 1 - known
    dropin = dropin or fewest_unknowns(case, case.queried + case.known) > unknowns
    relationship = "sibling" if rng.random() < 0.1 else "unrelated"
    return (
        prosecution_hypothesis(case, unknowns, dropin=dropin),
        defence_hypothesis(case, unknowns, dropin=dropin, relationship=relationship),
    )
