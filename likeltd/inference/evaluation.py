"""The weight of evidence: the ratio of two hypotheses' largest penalised likelihoods."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

from likeltd._values import listing
from likeltd.errors import HypothesisError, InputError
from likeltd.genetics.frequencies import frequency_notes
from likeltd.genetics.relatives import RECOMBINATION
from likeltd.inference.climbing import load_optimiser
from likeltd.inference.findings import Progress, Search
from likeltd.inference.fit_check import check_fit
from likeltd.inference.fitting import fit_together
from likeltd.inference.likelihoods import impossible, likelihood
from likeltd.inference.results import Individual, Likelihood, Result
from likeltd.inference.summary import check_text
from likeltd.models.catalogue import shortfalls
from likeltd.models.disputes import check_comparable, disputed, individual_hypotheses, with_disputed_queried
from likeltd.models.explanation import describe
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.ladders import log10_inverse_match_probability
from likeltd.models.parameters import AnyParameters, given_values


def evaluate(
    prosecution: Hypothesis,
    defence: Hypothesis,
    *,
    parameters: tuple[AnyParameters | None, AnyParameters] | None = None,
    seed: int = Search.seed,
    backend: str = Search.backend,
    method: str = Search.method,
    annealing_steps: int = Search.annealing_steps,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Fit both hypotheses and weigh them. Given `parameters` for each, nothing is fitted.

    `backend` is `fast` or `reference`; `method` is `gradient` or `annealing`. `threads` defaults to all
    the cores. `progress` is called with the numbers of climbs done and planned so far.

    Raises HypothesisError if the defence hypothesis cannot explain the alleles. If only the prosecution's
    cannot, the result has the status `excluded`.
    """
    search = Search(seed, backend, method, annealing_steps)
    check_comparable(prosecution, defence)
    prosecution, defence = with_disputed_queried(prosecution, defence)
    people = disputed(prosecution, defence)
    load_optimiser()
    started = time.perf_counter()
    result = weigh(prosecution, defence, parameters, search, threads, progress)
    if len(people) < 2:
        return result
    found = []
    warnings = list(result.warnings)
    for name in people:
        pairs = individual_hypotheses(prosecution, defence, name)
        known, absent = (weigh(*pair, None, search, threads, progress) for pair in pairs)
        found.append(Individual(name, known, absent))
        warnings += [f"For {name} alone: {warning}" for side in (known, absent) for warning in _fit_warnings(side)]
    seconds = time.perf_counter() - started
    return replace(result, individuals=tuple(found), warnings=tuple(warnings), seconds=seconds)


def weigh(
    prosecution: Hypothesis,
    defence: Hypothesis,
    parameters: tuple[AnyParameters | None, AnyParameters] | None,
    search: Search,
    threads: int | None,
    progress: Progress | None,
) -> Result:
    """Just these two hypotheses, already checked, with no separate figures for several disputed people."""
    started = time.perf_counter()
    exclusion = _exclusion(prosecution, defence)
    if parameters:
        if not (parameters[0] or exclusion):
            raise InputError("Give parameters for the prosecution hypothesis too.")
        ours = (
            likelihood(prosecution, parameters[0], backend=search.backend) if parameters[0] else impossible(prosecution)
        )
        theirs = likelihood(defence, parameters[1], backend=search.backend)
        if places := _impossible_loci(theirs):
            raise HypothesisError(f"At the parameters given, the defence hypothesis is impossible at {places}.")
        if not exclusion and (places := _impossible_loci(ours)):
            exclusion = f"at the parameters given, {prosecution} is impossible at {places}."
    elif exclusion:
        ours, [theirs] = impossible(prosecution), fit_together([defence], search, threads, progress)
    else:
        ours, theirs = fit_together([prosecution, defence], search, threads, progress)
    seconds = time.perf_counter() - started
    ours, theirs = (
        replace(side, check=check_fit(side))
        if side.hypothesis.model == "peak-height" and side.log10_likelihood > -math.inf
        else side
        for side in (ours, theirs)
    )

    people = disputed(prosecution, defence)
    limit = log10_inverse_match_probability(defence, people[0]) if len(people) == 1 and defence.unknowns else None
    result = Result(ours, theirs, search, seconds, limit, exclusion, notes=tuple(_notes(prosecution, defence)))
    return replace(result, warnings=(*_fit_warnings(result), *prosecution.case.evidence.all_warnings()))


def _impossible_loci(side: Likelihood) -> str:
    return listing(name for name, value in side.loci.items() if value == -math.inf)


def _exclusion(prosecution: Hypothesis, defence: Hypothesis) -> str | None:
    ours, theirs = shortfalls(prosecution), shortfalls(defence)
    if ours and theirs:
        raise HypothesisError(
            f"Neither hypothesis fits. Prosecution: {describe(prosecution, ours)} Defence: {describe(defence, theirs)}"
        )
    if theirs:
        raise HypothesisError(f"The defence hypothesis does not fit. {describe(defence, theirs)}")
    return describe(prosecution, ours) if ours else None


def stain_notes(hypothesis: Hypothesis) -> Iterator[str]:
    """Everything that was left out or assumed in going from the files to this hypothesis."""
    case = hypothesis.case
    yield from case.evidence.calling_notes(with_calls=hypothesis.model == "discrete")
    yield from case.notes
    yield from frequency_notes(case, hypothesis.adj, hypothesis.min_frequency)
    if all(map(case.lengths.covers, case.loci)):
        yield f"Fragment lengths are from {case.lengths.source}."


def _notes(prosecution: Hypothesis, defence: Hypothesis) -> Iterator[str]:
    yield from stain_notes(prosecution)
    for name, side in (("prosecution", prosecution), ("defence", defence)):
        if values := given_values(side.fixed):
            shown = ", ".join(f"{key} = {value}" for key, value in values.items())
            yield f"Fixed under the {name} hypothesis: {shown}."
    idle = [" and ".join(pair) for pair in prosecution.linkage if not set(pair) <= set(prosecution.case.loci)]
    if idle and prosecution.linkage != RECOMBINATION:
        yield f"Linked pairs that the case does not have, and that had no effect: {listing(idle)}."
    linked = any(set(pair) <= set(prosecution.case.loci) for pair in prosecution.linkage)
    relatives = [side.relative for side in (prosecution, defence) if side.relative]
    if linked and any(not isinstance(relative.relationship, str) for relative in relatives):
        yield "Linkage is not modelled for a relationship that is given only as (k1, k2)."


def _fit_warnings(result: Result) -> Iterator[str]:
    # Under full coancestry the other unknowns feel X's alleles too, so there the bound is not exact.
    margin = 0.01 if result.defence.hypothesis.coancestry == "queried" else 0.5
    if (limit := result.log10_inverse_match_probability) is not None and result.woe > limit + margin:
        yield (
            "The WoE is above the inverse match probability. The hypotheses differ in more than this person, or "
            "the defence's parameters are not at their best, so the figure is not evidence about the person alone."
        )
    sides = (("prosecution", result.prosecution, "low"), ("defence", result.defence, "high"))
    for name, side, direction in sides:
        if side.convergence and not side.converged:
            remedy = "the default method" if result.search.method == "annealing" else "other seeds"
            yield (
                f"The {name} fit has not converged: {side.convergence.agreeing} of {side.convergence.starts} "
                f"starts reached the best maximum found, so the WoE may be too {direction}. Do not report it "
                f"before checking it with {remedy}."
            )
        if side.check and not side.check.adequate and (name == "defence" or result.woe > 0):
            yield f"Under the {name} hypothesis, {check_text(side.check)}"
