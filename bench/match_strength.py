"""Convolution beside SciPy's FFT and NumPy shift-and-add; database search; refits with non-contributors."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import DATA, LIKELTD, Targets, run, seconds
from scipy.signal import fftconvolve
from simulated import simulated_case, write_database

import likeltd
from likeltd.match.convolution import binned, convolve
from likeltd.match.search import score

PROFILES = 10**6


def fft_tree(loci):
    parts = [np.bincount(bins - bins[0], masses) for bins, masses in loci]
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [fftconvolve(a, b) for a, b in pairs] + parts[len(parts) // 2 * 2 :]
    return parts[0]


def shift_and_add(loci):
    total = np.ones(1)
    for bins, masses in loci:
        following = np.zeros(len(total) + bins[-1] - bins[0])
        for shift, mass in zip((bins - bins[0]).tolist(), masses.tolist(), strict=True):
            following[shift : shift + len(total)] += mass * total
        total = following
    return total


def minor_genotype(loci: int) -> likeltd.ProbabilisticGenotype:
    """As in Perlin 2018, the minor contributor of a two-person mixture. A 24th locus repeats the first."""
    fitted = likeltd.fit(likeltd.stain_hypothesis(simulated_case(801, 2, replicates=1), 2, dropin=True))
    minor = min(likeltd.probabilistic_genotypes(fitted), key=lambda one: likeltd.match_strength(one).kl)
    tables = (list(minor.loci.values()) * 2)[:loci]
    return likeltd.ProbabilisticGenotype("minor", {f"L{n}": table for n, table in enumerate(tables)})


def convolution(targets: Targets) -> None:
    for count in (15, 24):
        genotype = minor_genotype(count)
        loci = [binned(one, 0.001, "nearest") for one in likeltd.match_strength(genotype).non_contributor.components[0]]
        assert np.allclose(convolve(loci)[1], fft_tree(loci), rtol=0, atol=1e-15)
        ours, fft, numpy = (seconds(partial(way, loci), 41) for way in (convolve, fft_tree, shift_and_add))
        whole = seconds(lambda genotype=genotype: likeltd.match_strength(genotype).non_contributor.pmf, 41)
        print(
            f"{count} loci, {np.mean([len(bins) for bins, _ in loci]):.0f} occupied bins each: {ours * 1e3:.2f} ms "
            f"({whole * 1e3:.2f} ms with binning); FFT tree {fft * 1e3:.2f} ms; NumPy {numpy * 1e3:.1f} ms"
        )
        targets.at_least(f"times faster than the best peer, {count} loci", min(fft, numpy) / ours, 4)
        if count == 15:
            targets.at_most("ms at 0.001 ban", whole * 1e3, 1)
            fine = seconds(lambda genotype=genotype: likeltd.match_strength(genotype, 1e-6).non_contributor.pmf, 3)
            targets.at_most("seconds at 1e-6 ban", fine, 2)


def search_and_refits(targets: Targets, folder: Path) -> None:
    laboratory = DATA / "likeltd-r" / "laboratory"
    files = laboratory / "laboratory-CSP-discrete.csv", laboratory / "laboratory-reference.csv"
    population = DATA / "likeltd-r" / "DNA17-db.txt.gz"
    case = likeltd.read_case(*files, population, "NDU1")
    filler = simulated_case(803, 1).population  # further columns, so that a profile has 23 loci
    wide = likeltd.Population("All", {at: case.population.table.get(at, own) for at, own in filler.table.items()})
    write_database(folder / "profiles.csv", wide, PROFILES, np.random.default_rng(802))
    command = [*LIKELTD, "search", "--evidence", files[0], "--population", population, "--group", "NDU1"]
    output, time, memory = run(
        [*command, "--database", folder / "profiles.csv", "--contributors", 3, "--dropin", "--json", "-"]
    )
    assert json.loads(output)["profiles"] == PROFILES
    targets.at_most("seconds to search a million-profile CSV", time, 10)
    targets.at_most("MB to search it", memory, 500)

    database = likeltd.read_database(folder / "profiles.csv")
    genotypes = likeltd.probabilistic_genotypes(
        likeltd.fit(likeltd.stain_hypothesis(simulated_case(803, 3), 3, dropin=True))
    )
    rate = PROFILES / seconds(lambda: score(genotypes, database))
    targets.at_least("million loaded profiles scored a second (23 loci, 3 contributors)", rate / 1e6, 10)

    two = simulated_case(804, 2)
    result = likeltd.evaluate(
        *(side(two, 1, dropin=True) for side in (likeltd.prosecution_hypothesis, likeltd.defence_hypothesis))
    )
    targets.at_most(
        "seconds for 1,000 refits (23 loci, 3 replicates)", seconds(lambda: likeltd.with_refits(result, 1000), 1), 30
    )


if __name__ == "__main__":
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        search_and_refits(targets, Path(folder))
    convolution(targets)
    targets.finish()
