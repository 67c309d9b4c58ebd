"""Seeded casework-like problems for the benchmarks."""

from pathlib import Path

import numpy as np

import likeltd
from likeltd.models.explanation import fewest_unknowns
from likeltd.studies.simulation import simulate_calls, simulate_peaks, simulate_person, synthetic_population

KITS = ["SGMPlus", "NGMSElect", "GlobalFiler", "Fusion 6C"]


def simulated_case(
    seed: int,
    donors: int,
    *,
    is_donor: bool = True,
    known: int = 0,
    kit: str = "Fusion 6C",
    replicates: int = 3,
    dropin: bool = True,
    model: str = "discrete",
) -> likeltd.Case:
    """Donors differ up to tenfold in amount, from full profiles to mostly dropout."""
    rng = np.random.default_rng(seed)
    panel = likeltd.read_kit(kit)
    population = synthetic_population(panel, rng)
    people = [simulate_person(f"P{n}", population, list(panel.loci), rng) for n in range(donors + 1)]
    names, amounts = [person.name for person in people[:donors]], np.exp(rng.uniform(-1.1, 1.2, donors))
    if model == "discrete":
        values = likeltd.Parameters(
            contribution=dict(zip(names, amounts, strict=True)),
            degradation=dict(zip(names, rng.exponential(0.002, donors), strict=True)),
            dropout=1 / (1 + np.exp(rng.normal(0.5, 0.8, replicates))),
            dropin_constant=rng.uniform(0, 0.3) * dropin,
            locus_adjustment={locus: np.clip(rng.gamma(50, 1 / 50), 0.5, 1.5) for locus in panel.loci},
        )
        evidence = simulate_calls(people[:donors], population, panel, values, rng)
    else:
        heights = likeltd.PeakParameters(
            proportions=amounts / amounts.sum(),
            mean_height=10 ** rng.uniform(2.3, 3.8) * rng.uniform(0.7, 1.3, replicates),
            height_cv=rng.uniform(0.12, 0.45),
            degradation_slope=rng.uniform(0.55, 1),
            back_stutter=rng.uniform(0.03, 0.12),
            forward_stutter=rng.choice([0, 0.01]),
            dropin_probability=0.05 * dropin,
        )
        samples = simulate_peaks(people[:donors], population, panel, heights, 50, rng)
        evidence = likeltd.call_alleles(samples, likeltd.Calling(50))
    queried = people[0 if is_donor else donors].name
    return likeltd.Case(evidence, people, population, queried=queried, known=names[1 : 1 + known], kit=panel)


def varied_hypotheses(seed: int, model: str = "discrete") -> tuple[likeltd.Hypothesis, likeltd.Hypothesis]:
    """2 to 5 contributors in turn, or 2 to 4 with peak heights; Q is a donor in half. The rest varies."""
    rng = np.random.default_rng([seed, 1])
    counts = 4 if model == "discrete" else 3
    donors, known, dropin = 2 + seed % counts, int(rng.random() < 0.25), bool(rng.random() < 0.7)
    case = simulated_case(
        seed,
        donors,
        is_donor=seed // counts % 2 == 0,
        known=known,
        kit=str(rng.choice(KITS)),
        replicates=int(rng.integers(1, 4)),
        dropin=dropin,
        model=model,
    )
    unknowns = donors - 1 - known
    options = {"model": model, "dropin": dropin or fewest_unknowns(case, case.queried + case.known) > unknowns}
    relationship = "sibling" if rng.random() < 0.1 else "unrelated"
    return (
        likeltd.prosecution_hypothesis(case, unknowns, **options),
        likeltd.defence_hypothesis(case, unknowns, relationship=relationship, **options),
    )


def write_database(path: Path, population: likeltd.Population, profiles: int, rng: np.random.Generator) -> None:
    """`profiles` is a multiple of 10,000."""
    with path.open("w") as out:
        print("Sample Name", *(f"{locus},{locus}(2)" for locus in population.table), sep=",", file=out)
        for start in range(0, profiles, 10_000):
            columns = [[f"P{start + n}" for n in range(10_000)]]
            for shares in map(population.frequencies, population.table):
                columns += rng.choice(list(map(str, shares)), (2, 10_000), p=list(shares.values())).tolist()
            out.writelines(",".join(row) + "\n" for row in zip(*columns, strict=True))
