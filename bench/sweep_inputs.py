"""The files that `sweep.py` times everything on: a usual case, and the same with ten times as much of one thing."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from simulated import write_database

import likeltd
from likeltd.formats.writers import references_csv
from likeltd.profiles.kits import KitLocus


@dataclass(frozen=True)
class Size:
    loci: int = 20
    alleles: int = 12
    replicates: int = 3
    profiles: int = 10
    """In the reference file. The database has 2,000 times as many, and a batch as many cases."""
    donors: int = 3


SIZES = {
    "usual": Size(),
    "loci": Size(loci=200),
    "alleles": Size(alleles=120),
    "replicates": Size(replicates=30),
    "profiles": Size(profiles=100),
}
MODELS = ("discrete", "peak-height")


def _population(size: Size, rng: np.random.Generator) -> tuple[likeltd.Kit, likeltd.Population]:
    """A locus of many alleles has them a base apart, as SE33 has."""
    kit = likeltd.Kit("Sweep", {f"D1S{n + 100}": KitLocus("blue", 4, rng.uniform(40, 280)) for n in range(size.loci)})
    spacing = 4 if size.alleles < 30 else 1
    alleles = [likeltd.Allele(*divmod(32 + spacing * n, 4)) for n in range(size.alleles)]
    bell = np.exp(-0.5 * np.linspace(-2.4, 2.4, size.alleles) ** 2)
    counts = {
        at: dict(zip(alleles, 1 + rng.multinomial(2000, rng.dirichlet(5 * bell)), strict=True)) for at in kit.loci
    }
    return kit, likeltd.Population("Synthetic", counts, synthetic=True)


def true_parameters(model: str, size: Size) -> likeltd.Parameters | likeltd.PeakParameters:
    if model == "discrete":
        return likeltd.Parameters(dropout=[0.15] * size.replicates, degradation=0.002, dropin_constant=0.05)
    return likeltd.PeakParameters(None, [900] * size.replicates, 0.25, 0.8, 0.07, dropin_probability=0.05)


def write_stains(folder: Path, model: str, size: Size, seed: int) -> None:
    rng = np.random.default_rng(seed)
    kit, population = _population(size, rng)
    amounts = 100 * 0.65 ** np.arange(size.donors)
    values = true_parameters(model, size)
    likeltd.write_simulation(folder, kit, amounts, values, population=population, stains=size.profiles, seed=seed)


def write_inputs(folder: Path, model: str, size: Size, seed: int) -> None:
    write_stains(folder, model, size, seed)
    analysis, rng = likeltd.read_case_file(folder / "case.toml"), np.random.default_rng([seed, 1])
    population, kit = analysis.population, analysis.kit
    people = likeltd.read_references(folder / "stain1-references.csv")
    people += [
        likeltd.simulate_person(f"P{n}", population, list(kit.loci), rng) for n in range(len(people), size.profiles)
    ]
    (folder / "stain1-references.csv").write_text(references_csv(people))
    write_database(folder / "database.csv", population, 2000 * size.profiles, rng)
    header, first, *_ = (folder / "mixtures.csv").read_text().splitlines(keepends=True)
    (folder / "mixture.csv").write_text(header + first)
    result = likeltd.completed(analysis.evaluate())
    result.save(folder / "result.json")
    likeltd.write_genotypes(likeltd.probabilistic_genotypes(result.defence), folder / "genotypes.csv")


class Inputs:
    """The objects in the current folder's files. Each is made when it is first wanted, outside the timing."""

    def __init__(self, model: str, size: Size) -> None:
        self.model, self.rng = model, np.random.default_rng(1)
        self.values = true_parameters(model, size)
        self.calling = likeltd.Calling(50 if model == "peak-height" else None)

    @cached_property
    def saved(self) -> likeltd.Result:
        return likeltd.read_result("result.json")

    @cached_property
    def result(self) -> likeltd.Result:
        """As `evaluate` returns it."""
        return replace(self.saved, error_rate=None, genotypes={})

    @cached_property
    def case(self) -> likeltd.Case:
        return self.saved.case

    @cached_property
    def sides(self) -> tuple[likeltd.Hypothesis, likeltd.Hypothesis]:
        return self.saved.prosecution.hypothesis, self.saved.defence.hypothesis

    @cached_property
    def people(self) -> list[likeltd.Profile]:
        return likeltd.read_references("stain1-references.csv")

    @cached_property
    def genotypes(self) -> list[likeltd.ProbabilisticGenotype]:
        return likeltd.read_genotypes("genotypes.csv")

    @cached_property
    def options(self) -> dict[str, object]:
        return {"model": self.model, "dropin": True}
