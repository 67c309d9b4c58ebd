"""A peak-height problem as the kernel's arrays."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import log, log1p

import numpy as np

from likeltd import _core, limits
from likeltd._core.automaton import joint, person
from likeltd._core.layout import Floats, Indices, Packing, PeakBlock, walk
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
    sources: dict[Designation | None, list[tuple[int, str]]] = defaultdict(list)
    for index, allele in enumerate(locus.alleles):
        sources[allele].append((index, "own" if allele else "pooled"))
        if allele:
            for kind in stutter:
                sources[allele[0] + STUTTER_STEPS[kind], allele[1]].append((index, kind))
    own = {allele: index for index, allele in enumerate(locus.alleles)}
    return [Position(own.get(place), tuple(found)) for place, found in sources.items()]


@lru_cache(maxsize=64)
def entry_map(people: int, width: int, lags: tuple[int, ...]) -> Indices:
    """For each entry of a step's table, which factor it takes from a position with sources this far back."""
    few = person(len(lags))
    patterns = few.entries.tolist()
    one = np.array([patterns.index([entry[-1 - lag] for lag in lags]) for entry in person(width).entries.tolist()])
    return joint(one, few.size, people).astype(np.intc)


@cache
def _patterns() -> Floats:
    patterns = np.zeros((_MOST_SOURCES, person(_MOST_SOURCES).size, _MOST_SOURCES))
    for count in range(1, _MOST_SOURCES + 1):
        patterns[count - 1, : person(count).size, :count] = person(count).entries
    return patterns


class CompiledPeaks:
    """The kernel's read-only arrays, which all threads share."""

    def __init__(self, problem: PeakProblem) -> None:
        self.problem = problem
        self.window = window(problem.stutter)
        self.positions = [positions(locus, problem.stutter) for locus in problem.loci]
        self.chains, lines = plan_chains([locus.genetics for locus in problem.loci], problem.lines)
        # Every locus of every replicate also has the factor 1 - C.
        tested = [
            sum(run is not None for at in line.loci for run in problem.loci[at].heights) for line in problem.lines
        ]
        no_dropin = np.repeat(tested, np.diff(lines.bounds)) * log1p(-problem.dropin_probability)
        self.lines = replace(lines, log_weight=lines.log_weight + no_dropin)
        packings = pack_blocks(self.chains, [len(locus.alleles) for locus in problem.loci])
        pairs = list(zip(self.chains, packings, strict=True))
        sizes = [person(self.window).size ** len(block[0].descent.summed) for block in self.chains]
        self.entries = sum(packing.row.size * size for packing, size in zip(packings, sizes, strict=True))
        stored = sum(
            (1 + int(np.count_nonzero(self._heights(chain.locus, position) == 0)))
            * person(len(position.sources)).size ** len(chain.descent.summed)
            for block in self.chains
            for chain in block
            for position in self.positions[chain.locus]
        )
        self.bytes = 8 * (2 * self.entries + stored)
        limits.check(self.bytes, limits.TABLE_BYTES, "bytes of tables for these loci, peaks, stutters and unknowns")
        self.order: list[list[tuple[Chain, Position]]] = []
        """Each block's positions, as the kernel numbers them."""
        self.blocks = [self._block(*pair) for pair in pairs]

    def _heights(self, locus: int, position: Position) -> Floats:
        own = position.allele
        return np.array(
            [np.nan if run is None else 0.0 if own is None else run[own] for run in self.problem.loci[locus].heights]
        )

    def _log_dropin(self, locus: PeakLocus, frequency: float, heights: Floats) -> float:
        chance, decay = self.problem.dropin_probability, self.problem.dropin_decay
        peaks = [height for height in heights.tolist() if height > 0]
        if peaks and not chance:
            return -np.inf
        return sum(
            log(chance / (1 - chance) * frequency * decay) - decay * (height - locus.threshold) for height in peaks
        )

    def _block(self, chains: list[Chain], packing: Packing) -> PeakBlock:
        problem, summed = self.problem, chains[0].descent.summed
        steps, lanes = np.nonzero(packing.last >= 0)
        ends = sorted(zip(packing.last[steps, lanes].tolist(), steps.tolist(), lanes.tolist(), strict=True))
        placed = [
            (end + 1 - len(problem.loci[chain.locus].alleles) + position.row, lane, number, chain, position)
            for chain, (number, end, lane) in zip(chains, ends, strict=True)
            for position in self.positions[chain.locus]
        ]
        placed.sort(key=lambda place: place[0])
        self.order.append([(chain, position) for *_, chain, position in placed])
        lags = sorted({position.lags for *_, position in placed})
        frequencies = {chain.locus: dropin_frequencies(problem.loci[chain.locus].genetics) for chain in chains}
        sources = np.zeros((len(placed), _MOST_SOURCES, 2))
        copies = np.zeros((len(placed), problem.contributors, _MOST_SOURCES))
        heights, bounds, places = [], [], []
        for index, (step, lane, number, chain, position) in enumerate(placed):
            locus = problem.loci[chain.locus]
            places.append((step, lane, number, lags.index(position.lags), len(position.sources)))
            heights.append(self._heights(chain.locus, position))
            frequency = float(frequencies[chain.locus][position.allele or 0])
            bounds.append((locus.threshold, self._log_dropin(locus, frequency, heights[-1])))
            for slot, (allele, kind) in enumerate(position.sources):
                sources[index, slot] = _KINDS.index(kind), (locus.lengths[allele] - 125) / 100
                copies[index, :, slot] = [pair.count(allele) if pair else 0 for pair in chain.descent.genotypes]
        priors = [allele_priors(problem.loci[chain.locus].genetics, chain.descent) for chain in chains]
        return PeakBlock(
            packing=packing,
            walk=walk(len(summed), self.window),
            summed=np.array(summed, np.intc),
            current=entry_map(len(summed), self.window, (0,)),
            prior=packing.spread(np.concatenate(priors)),
            places=np.array(places, np.intc),
            maps=np.stack([entry_map(len(summed), self.window, own) for own in lags]),
            patterns=_patterns(),
            sources=sources,
            copies=copies,
            heights=np.array(heights),
            limits=np.array(bounds),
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


def position_factors(problem: PeakProblem, vector: Floats) -> list[Factors]:
    """For a problem of one locus, summed over all who are unprofiled there."""
    compiled = CompiledPeaks(problem)
    kernel = compiled.likelihood()
    kernel.evaluate(vector)
    return [
        Factors(
            position, *kernel.position(0, index), entry_map(len(chain.descent.summed), compiled.window, position.lags)
        )
        for index, (chain, position) in enumerate(compiled.order[0])
    ]
