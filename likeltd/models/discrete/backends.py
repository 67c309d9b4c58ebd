"""A discrete problem as the kernel's arrays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likeltd import _core, limits
from likeltd._core.layout import DoseBlock, Floats
from likeltd._core.threads import useful_threads
from likeltd._reference.problem import DiscreteProblem, Line
from likeltd.genetics.priors import allele_priors, dropin_frequencies
from likeltd.models.chains import Chain, pack_blocks, plan_chains

_TABLES = 5
"""How many tables the kernel holds for each allele."""


class CompiledProblem:
    """The kernel's read-only arrays, which all threads share. Without `priors`, every genotype weighs 1."""

    def __init__(self, problem: DiscreteProblem, priors: bool = True) -> None:
        self.problem = problem
        self._priors = priors
        self.chains, self.lines = plan_chains([locus.genetics for locus in problem.loci], problem.lines)
        packings = pack_blocks(self.chains, [len(locus.lengths) for locus in problem.loci])
        pairs = list(zip(self.chains, packings, strict=True))
        entries = sum(packing.row.size * 3 ** len(block[0].descent.summed) for block, packing in pairs)
        table_bytes = 8 * _TABLES * entries
        limits.check(table_bytes, limits.TABLE_BYTES, "bytes of tables for these loci, alleles and unknowns")
        self.useful_threads = useful_threads(entries, table_bytes)
        self.blocks = [
            DoseBlock(
                packing,
                np.array(block[0].descent.summed, np.intc),
                *(packing.spread(np.concatenate(rows)) for rows in zip(*map(self._rows, block), strict=True)),
            )
            for block, packing in pairs
        ]

    def _rows(self, chain: Chain) -> Sequence[np.ndarray]:
        """One row for each allele, of each array of a DoseBlock from `locus` on."""
        locus = self.problem.loci[chain.locus]
        calls = np.array(locus.calls)
        copies = np.zeros((len(calls), self.problem.contributors))
        for person, genotype in enumerate(chain.descent.genotypes):
            for allele in genotype or ():
                copies[allele, person] += 1
        return (
            np.full(len(calls), chain.locus, np.intc),
            np.array(locus.lengths),
            dropin_frequencies(locus.genetics),
            (calls == "present").astype(float),
            (calls == "absent").astype(float),
            copies,
            allele_priors(locus.genetics, chain.descent)
            if self._priors
            else np.ones((len(calls), 3 ** len(chain.descent.summed))),
        )

    def likelihood(self) -> "_core.kernels.DropoutLikelihood":
        problem = self.problem
        return _core.kernels.DropoutLikelihood(
            self.blocks,
            self.lines,
            problem.contributors,
            problem.replicates,
            len(problem.loci),
            problem.scaled_dropin,
            problem.penalties,
        )


def factor_tables(problem: DiscreteProblem, vector: Floats) -> list[Floats]:
    """For each locus, [alleles, 3^unprofiled] at these parameters, without the priors."""
    unrelated = tuple(Line((locus,), (((0,), 1.0),)) for locus in range(len(problem.loci)))
    compiled = CompiledProblem(replace(problem, lines=unrelated), priors=False)
    kernel = compiled.likelihood()
    kernel.evaluate(vector)
    tables: dict[int, Floats] = {}
    for index, (chains, block) in enumerate(zip(compiled.chains, compiled.blocks, strict=True)):
        ends = np.cumsum([len(problem.loci[chain.locus].lengths) for chain in chains])
        rows = np.split(block.packing.gather(kernel.factors(index)), ends[:-1])
        tables |= {chain.locus: table for chain, table in zip(chains, rows, strict=True)}
    return [tables[locus] for locus in range(len(problem.loci))]
