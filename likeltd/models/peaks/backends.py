"""A peak-height problem as the kernel's arrays."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from math import log, log1p

import numpy as np

from likeltd import _core, limits
from likeltd._core.automaton import Walk, entry_map, patterns
from likeltd._core.layout import Floats, Indices, Packing, PeakBlock, Positions, numbered, rows_of
from likeltd._core.threads import useful_threads
from likeltd._reference.problem import STUTTER_STEPS, Designation, PeakLocus, PeakProblem
from likeltd.genetics.priors import allele_priors, dropin_frequencies
from likeltd.models.chains import Chain, pack_blocks, plan_chains

_KINDS = (*STUTTER_STEPS, "own", "pooled")
_MOST_SOURCES = 4


def window(stutter: tuple[str, ...]) -> int:
    """How many neighbouring alleles one position's shape can depend on."""
    steps = [0, *(STUTTER_STEPS[kind] for kind in stutter)]
    return max(steps) - min(steps) + 1


@dataclass(frozen=True)
class Position:
    """A place where a peak is or could be."""

    allele: int | None
    """Its own allele, if anyone can carry one there."""
    sources: tuple[tuple[int, str], ...]
    """The alleles that give it shape, in order, and how."""

    @property
    def row(self) -> int:
        return self.sources[-1][0]

    @property
    def lags(self) -> tuple[int, ...]:
        return tuple(self.row - allele for allele, _ in self.sources)


def positions(locus: PeakLocus, stutter: tuple[str, ...]) -> list[Position]:
    """In the order of their last sources."""
    sources: dict[Designation | None, list[tuple[int, str]]] = defaultdict(list)
    for index, allele in enumerate(locus.alleles):
        sources[allele].append((index, "own" if allele else "pooled"))
        if allele:
            for kind in stutter:
                sources[allele[0] + STUTTER_STEPS[kind], allele[1]].append((index, kind))
    own = {allele: index for index, allele in enumerate(locus.alleles)}
    places = [Position(own.get(place), tuple(found)) for place, found in sources.items()]
    return sorted(places, key=lambda position: position.row)


def memories(found: list[Position]) -> tuple[int, ...]:
    """For each allele of a locus, how many of those before it share a position with it or with a later one."""
    needed = [0] * (max(position.row for position in found) + 1)
    for position in found:
        first = position.sources[0][0]
        for row in range(first + 1, position.row + 1):
            needed[row] = max(needed[row], row - first)
    return tuple(needed)


def _runs(own: tuple[int, ...]) -> list[tuple[int, ...]]:
    """A locus's memories, cut wherever nothing is remembered."""
    starts = [row for row, memory in enumerate(own) if not memory]
    return [own[start:end] for start, end in pairwise([*starts, len(own)])]


@cache
def _patterns() -> Floats:
    table = np.zeros((_MOST_SOURCES, len(patterns(_MOST_SOURCES)), _MOST_SOURCES))
    for count in range(1, _MOST_SOURCES + 1):
        table[count - 1, : len(patterns(count)), :count] = patterns(count)
    return table


def _heights(locus: PeakLocus, found: list[Position]) -> Floats:
    """[positions, replicates]: 0 for no peak, and NaN where the locus was not tested."""
    runs = np.array([[np.nan] * (len(locus.alleles) + 1) if run is None else [*run, 0.0] for run in locus.heights])
    heights: Floats = runs.T[[-1 if position.allele is None else position.allele for position in found]]
    return np.ascontiguousarray(heights)


class CompiledPeaks:
    """The kernel's read-only arrays, which all threads share."""

    def __init__(self, problem: PeakProblem) -> None:
        self.problem = problem
        self.positions = [positions(locus, problem.stutter) for locus in problem.loci]
        self.memories = list(map(memories, self.positions))
        self.chains, lines = plan_chains([locus.genetics for locus in problem.loci], problem.lines)
        # Every locus of every replicate also has the factor 1 - C.
        tested = [
            sum(run is not None for at in line.loci for run in problem.loci[at].heights) for line in problem.lines
        ]
        no_dropin = np.repeat(tested, np.diff(lines.bounds)) * log1p(-problem.dropin_probability)
        self.lines = replace(lines, log_weight=lines.log_weight + no_dropin)
        self.heights = list(map(_heights, problem.loci, self.positions))
        sizes = [(chain.locus, len(chain.descent.summed)) for block in self.chains for chain in block]
        entries = sum(len(patterns(n + 1)) ** people for locus, people in sizes for n in self.memories[locus])
        stored = sum(
            (1 + missing) * len(patterns(len(position.sources))) ** people
            for locus, people in sizes
            for position, missing in zip(self.positions[locus], (self.heights[locus] == 0).sum(1).tolist(), strict=True)
        )
        table_bytes = 8 * (4 * entries + stored)
        limits.check(table_bytes, limits.TABLE_BYTES, "bytes of tables for these loci, peaks, stutters and unknowns")
        self.useful_threads = useful_threads(stored, table_bytes)
        packings = pack_blocks(self.chains, [own.count(0) for own in self.memories])
        self.blocks = list(map(self._block, self.chains, packings))

    def _log_dropin(self, locus: PeakLocus, frequency: float, heights: Floats) -> float:
        chance, decay = self.problem.dropin_probability, self.problem.dropin_decay
        peaks = [height for height in heights.tolist() if height > 0]
        if peaks and not chance:
            return -np.inf
        return sum(
            log(chance / (1 - chance) * frequency * decay) - decay * (height - locus.threshold) for height in peaks
        )

    def _block(self, chains: list[Chain], packing: Packing) -> PeakBlock:
        summed = chains[0].descent.summed
        runs = [_runs(self.memories[chain.locus]) for chain in chains]
        numbers = np.sort(packing.last[packing.last >= 0])
        return PeakBlock(
            packing=packing,
            summed=np.array(summed, np.intc),
            chain=np.repeat(numbers, list(map(len, runs))),
            run_bounds=np.cumsum([0, *(len(run) for own in runs for run in own)], dtype=np.intc),
            rows=rows_of([Walk(len(summed), run) for own in runs for run in own]),
            prior=np.concatenate([allele_priors(self.problem.loci[at.locus].genetics, at.descent) for at in chains]),
            positions=self._positions(chains),
        )

    def _positions(self, chains: list[Chain]) -> Positions:
        count = sum(len(self.positions[chain.locus]) for chain in chains)
        sources = np.zeros((count, _MOST_SOURCES, 2))
        copies = np.zeros((count, self.problem.contributors, _MOST_SOURCES))
        rows: list[int] = []
        shapes, dropins = [], []
        for chain in chains:
            locus, first = self.problem.loci[chain.locus], rows[-1] + 1 if rows else 0
            frequencies = dropin_frequencies(locus.genetics).tolist()
            for position, heights in zip(self.positions[chain.locus], self.heights[chain.locus], strict=True):
                for slot, (allele, kind) in enumerate(position.sources):
                    sources[len(rows), slot] = _KINDS.index(kind), (locus.lengths[allele] - 125) / 100
                    copies[len(rows), :, slot] = [pair.count(allele) if pair else 0 for pair in chain.descent.genotypes]
                rows.append(first + position.row)
                shapes.append((self.memories[chain.locus][position.row] + 1, position.lags))
                dropins.append((locus.threshold, self._log_dropin(locus, frequencies[position.allele or 0], heights)))
        distinct, numbers = numbered(shapes)
        return Positions(
            bounds=np.searchsorted(rows, np.arange(rows[-1] + 2)).astype(np.intc),
            counts=np.array([len(lags) for _, lags in shapes], np.intc),
            maps=[entry_map(len(chains[0].descent.summed), *shape) for shape in distinct],
            map_numbers=numbers,
            patterns=_patterns(),
            sources=sources,
            copies=copies,
            heights=np.concatenate([self.heights[chain.locus] for chain in chains]),
            limits=np.array(dropins),
        )

    def likelihood(self) -> "_core.kernels.PeakLikelihood":
        return _core.kernels.PeakLikelihood(self.blocks, self.lines, self.problem.contributors, self.problem.replicates)


@dataclass(frozen=True)
class Factors:
    """One position's factors at given parameters."""

    position: Position
    shapes: Floats
    logs: Floats
    map: Indices


def position_factors(problem: PeakProblem, vector: Floats) -> tuple[Walk, list[Factors]]:
    """For a problem of one locus, summed over all who are unprofiled there."""
    compiled = CompiledPeaks(problem)
    kernel, [block] = compiled.likelihood(), compiled.blocks
    kernel.evaluate(vector)
    maps = [block.positions.maps[number] for number in block.positions.map_numbers]
    found = [Factors(position, *kernel.position(0, n), maps[n]) for n, position in enumerate(compiled.positions[0])]
    return Walk(len(block.summed), compiled.memories[0]), found
