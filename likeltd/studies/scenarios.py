"""Write simulated people and stains as files that likeltd reads, with manifests for a batch and a study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from likeltd import limits
from likeltd._values import listing, number, whole_number
from likeltd.errors import InputError
from likeltd.formats import writers
from likeltd.formats.files import PathLike, check_empty, write_bytes
from likeltd.formats.manifests import SEPARATOR
from likeltd.formats.r_calls import calls_csv
from likeltd.formats.tables import as_csv
from likeltd.models.parameters import AnyParameters, PeakParameters
from likeltd.profiles.kits import Kit
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.studies import simulation

USUAL_PARAMETERS: dict[str, dict[str, float]] = {
    "discrete": {"dropout": 0.1, "degradation": 0.002, "dropin_constant": 0.05},
    "peak-height": {
        "mean_height": 1000,
        "height_cv": 0.25,
        "degradation_slope": 0.85,
        "back_stutter": 0.07,
        "dropin_probability": 0.05,
    },
}


def write_simulation(
    folder: PathLike,
    kit: Kit,
    amounts: Sequence[float],
    parameters: AnyParameters,
    *,
    population: Population | None = None,
    stains: int = 1,
    relationships: Sequence[str] = (),
    threshold: float = 50.0,
    seed: int = 1,
) -> list[Path]:
    """Write simulated stains and references to a folder, with a case file and manifests.

    Each stain has its own donors, with these relative `amounts`, and a non-donor; relatives are the first donor's.

    `parameters` chooses the model. In the discrete one, its dropout is the first donor's. Without a
    `population`, a synthetic one is made.
    """
    folder, rng = Path(folder), np.random.default_rng(whole_number(seed, "seed"))
    limits.check(whole_number(stains, "stains", 1), limits.SIMULATED_STAINS, "stains")
    limits.check(whole_number(len(amounts), "The number of donors", 1), limits.CONTRIBUTORS, "donors")
    shares = np.array([number(amount, "An amount", 1e-9, 1e9) for amount in amounts])
    check_empty(folder)
    population = population or simulation.synthetic_population(kit, rng)
    if missing := [locus for locus in kit.loci if locus not in population.table]:
        raise InputError(f"The population {population.name} lacks {listing(missing)}, which the {kit.name} kit has.")
    table = "synthetic-population.csv" if population.synthetic else "population.csv"
    files = {table: writers.population_csv(population, kit.loci), "kit.csv": writers.kit_csv(kit)}
    shared: dict[str, object] = {"population": table, "kit": "kit.csv", "dropin": "true"}
    if isinstance(parameters, PeakParameters):
        shared |= {"model": "peak-height", "threshold": number(threshold, "The threshold", 1, 1e6)}
    cases, mixtures = [], []
    for index in range(1, stains + 1):
        name, evidence, references = f"stain{index}", f"stain{index}.csv", f"stain{index}-references.csv"
        donors = [
            simulation.simulate_person(f"Donor{n + 1}", population, list(kit.loci), rng) for n in range(len(shares))
        ]
        people: list[Profile] = [*donors, simulation.simulate_person("Stranger", population, list(kit.loci), rng)]
        people += [
            simulation.simulate_relative(kind, donors[0], kind, population, rng)
            for kind in dict.fromkeys(relationships)
        ]
        if isinstance(parameters, PeakParameters):
            values = replace(parameters, proportions=(shares / shares.sum()).tolist())
            files[evidence] = writers.samples_csv(
                simulation.simulate_peaks(donors, population, kit, values, threshold, rng)
            )
        else:
            contribution = {donor.name: share / shares[0] for donor, share in zip(donors, shares, strict=True)}
            calls = simulation.simulate_calls(
                donors, population, kit, replace(parameters, contribution=contribution), rng
            )
            files[evidence] = calls_csv(calls)
        files[references] = writers.references_csv(people)
        own = {"name": name, "evidence": evidence, "sample": "*", "references": references, **shared}
        cases.append(own | {"queried": donors[0].name, "unknowns": len(donors) - 1})
        truth = [donor.name for donor in donors], [f"{amount:g}" for amount in amounts]
        mixtures.append(own | dict(zip(("donors", "amounts"), map(SEPARATOR.join, truth), strict=True)))
    for name, rows in (("cases.csv", cases), ("mixtures.csv", mixtures)):
        files[name] = as_csv([rows[0], *(row.values() for row in rows)])
    settings = {
        key: f'"{value}"' if isinstance(value, str) and key != "dropin" else value for key, value in cases[0].items()
    }
    lines = [f"# Simulated with seed {seed}: the people and the stain are made up."]
    files["case.toml"] = (
        "\n".join(lines + [f"{key} = {value}" for key, value in settings.items() if key != "name"]) + "\n"
    )
    for name, text in files.items():
        write_bytes(folder / name, text.encode(), make_folder=True)
    return [folder / name for name in files]
