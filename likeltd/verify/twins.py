"""Each kernel against its slow twin, on one random case. Each function returns the largest error that it saw."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from math import lgamma, log

import numpy as np
from numpy.typing import ArrayLike

from likeltd import _core
from likeltd._core.automaton import Walk, patterns, table_copies
from likeltd._core.layout import Floats, pack, rows_of
from likeltd._reference import peaks
from likeltd._reference.convolution import convolve
from likeltd._reference.genotype_sum import genotype_sum as listed_sum
from likeltd._reference.problem import Genetics
from likeltd.genetics.priors import allele_priors, descents
from likeltd.models.catalogue import model_at, surfaces
from likeltd.verify.random_cases import random_problem


def gap(found: ArrayLike, wanted: ArrayLike, floor: float = 1.0) -> float:
    """The largest difference, relative to the wanted value or to `floor` if that is larger. NaN is infinitely wrong."""
    found, wanted = np.broadcast_arrays(np.asarray(found, float), np.asarray(wanted, float))
    differing = found != wanted
    with np.errstate(invalid="ignore"):
        gaps = np.abs(found - wanted)[differing] / np.maximum(np.abs(wanted[differing]), floor)
    return float(np.nan_to_num(gaps, nan=np.inf, posinf=np.inf).max(initial=0))


def genotype_sum(rng: np.random.Generator) -> float:
    """Arbitrary factors over sixty orders of magnitude: each chain's sum, and every posterior."""
    people, sizes = int(rng.integers(4)), rng.integers(1, 4, 11).tolist()
    loci = [Genetics(tuple(rng.dirichlet(np.ones(size))), 0.1, "full", (), (), (None,) * people) for size in sizes]
    tables = [10 ** rng.uniform(-30, 30, (size, 3**people)) for size in sizes]
    factors = [table * allele_priors(locus, descents(locus, 0)[0]) for table, locus in zip(tables, loci, strict=True)]
    packing = pack(sizes, _core.kernels.lanes)
    log_sums, posteriors = _core.kernels.genotype_sum(packing, packing.spread(np.concatenate(factors)))
    entries = [tuple(row) for row in table_copies(people).tolist()]
    totals, shares = [], []
    for locus, table in zip(loci, tables, strict=True):
        by_copies = dict(zip(product(range(len(table)), entries), table.ravel().tolist(), strict=True))
        total, parts = listed_sum(locus, 0, lambda allele, copies, known=by_copies: known[allele, copies])  # type: ignore[misc]
        totals.append(total)
        shares += [parts.get(key, 0) / total for key in by_copies]
    return max(gap(np.exp(log_sums), totals, 1e-300), gap(packing.gather(posteriors).ravel(), shares, 1e-300))


def walk_sum(rng: np.random.Generator) -> float:
    """The same for factors that depend on up to four neighbouring alleles."""
    people, memories = int(rng.integers(4)), [0]
    for _ in range(6 - people):
        memories.append(min(memories[-1] + 1, int(rng.integers(5)), 3))
    walk = Walk(people, tuple(memories))
    factors = 10 ** rng.uniform(-30, 30, walk.bounds[-1])
    # Each genotype's entry at each allele, for one person.
    genotypes = [copies for copies in patterns(len(memories)) if sum(copies) == 2]
    tables = [patterns(memory + 1) for memory in memories]
    own = [[table.index(g[row - memories[row] : row + 1]) for row, table in enumerate(tables)] for g in genotypes]
    radix, parts = np.array(list(map(len, tables))), np.zeros(len(factors))
    for choice in product(own, repeat=people):
        entries = walk.bounds[:-1] + sum(one * radix**person for person, one in enumerate(choice))
        parts[entries] += factors[entries].prod()
    total = parts[walk.table(0)].sum()
    log_sum, posteriors = _core.kernels.walk_sum(rows_of([walk]), factors)
    return max(gap(np.exp(log_sum), total, 1e-300), gap(posteriors, parts / total, 1e-280))


def likelihood(model: str, most_unknowns: int, rng: np.random.Generator) -> float:
    """The difference in each line's natural log likelihood, which is its relative error."""
    problem, found = random_problem(rng, model, most_unknowns), []
    for backend in ("fast", "reference"):
        built = model_at(*problem, backend)
        evaluator = built.likelihood()
        evaluator.evaluate(built.complete_vector())
        found.append(np.array([*evaluator.log_likelihoods, evaluator.log_penalty]))
    finite = np.isfinite(found[1])
    return max(gap(found[0][finite] - found[1][finite], 0), gap(found[0][~finite], found[1][~finite]))


def differences(function: Callable[[Floats], float], x: Floats, step: float | Floats) -> Floats:
    """Central differences, with one step for all coordinates or one for each."""
    return np.array([(function(x + move) - function(x - move)) / (2 * move.sum()) for move in step * np.eye(len(x))])


def gradient(model: str, rng: np.random.Generator) -> float:
    """The gradient that the optimiser sees, change of variables included, against finite differences."""
    surface = surfaces(replace(random_problem(rng, model, 3)[0], dropin=True))[0]
    objective, x = surface.objective(), next(iter(surface.designed_starts()))
    x = x + rng.uniform(0.01, 0.3, len(x)) * (surface.upper > surface.lower)
    exact, unused = np.empty_like(x), np.empty_like(x)
    objective(x, exact)
    return gap(exact, differences(lambda at: objective(at, unused), x, 1e-5))


def gamma_terms(rng: np.random.Generator) -> float:
    shapes, x = 10 ** rng.uniform(-12, 3.5, 20), 10 ** rng.uniform(-4, 2.5)
    wanted = [(lgamma(shape), peaks.log_below(shape, x)) for shape in shapes.tolist()]
    return gap(_core.kernels.gamma_terms(shapes, x)[:, [0, 2]], wanted)


def convolution(rng: np.random.Generator) -> float:
    source, weights = 10 ** rng.uniform(-40, 0, int(rng.integers(1, 300))), 10 ** rng.uniform(-9, 0, 9)
    shifts = np.sort(rng.choice(100, len(weights), replace=False))
    wanted = convolve([dict(enumerate(source.tolist())), dict(zip(shifts.tolist(), weights.tolist(), strict=True))])
    found = np.empty(len(source) + 100)
    _core.kernels.shift_and_add(np.pad(source, 100), 100 - shifts, weights, found)
    return gap(found, [wanted.get(index, 0) for index in range(len(found))], 1e-300)


def scoring(rng: np.random.Generator) -> float:
    tables, codes = rng.normal(0, log(10), (3, 7, 30)), rng.integers(30, size=(40, 7), dtype=np.uint16)
    found = np.empty(len(codes))
    _core.kernels.best_scores(codes, tables, found)
    return gap(found, [max(sum(table[at][code] for at, code in enumerate(row)) for table in tables) for row in codes])
