"""How much the weight of evidence depends on what was assumed. One thing is changed at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from likeltd import _text
from likeltd._reference.problem import STUTTER_STEPS
from likeltd.errors import InputError, LikeltdError
from likeltd.genetics.relatives import RELATIONSHIPS, Relative
from likeltd.inference import record
from likeltd.inference.evaluation import evaluate
from likeltd.inference.findings import Progress, Search
from likeltd.inference.results import Result
from likeltd.models.hypotheses import Hypothesis, with_fixed
from likeltd.profiles.populations import Population
from likeltd.studies.parallel import as_finished, workers_for

Change: TypeAlias = Callable[[Hypothesis], Hypothesis]

FSTS = (0.0, 0.01, 0.02, 0.03, 0.05)


@dataclass(frozen=True)
class Variation:
    """The WoE after one change."""

    topic: str
    change: str
    woe: float | None
    status: str
    """A result's status, or why there is none."""


@dataclass(frozen=True, repr=False)
class Sensitivity:
    """The WoE under each of several changes to one analysis."""

    base: Result
    variations: tuple[Variation, ...]
    """The first is the analysis as it was stated."""

    def lowest(self, topic: str | None = None) -> Variation | None:
        """Of all, or among one topic's variations and the stated analysis."""
        found = [
            one
            for one in self.variations
            if one.woe is not None and (topic in (None, one.topic) or one is self.variations[0])
        ]
        return min(found, key=lambda one: one.woe or 0, default=None)

    def rows(self) -> list[tuple[object, ...]]:
        def mark(one: Variation) -> str:
            return (
                "LOWEST"
                if one is self.lowest()
                else "lowest in topic" * (one is self.lowest(one.topic) and one is not self.variations[0])
            )

        rows = [
            (one.topic, one.change, one.woe, mark(one), "" if one.status == "ok" else one.status)
            for one in self.variations
        ]
        return [("Topic", "Change", "WoE (bans)", "Mark", "Status"), *rows]

    def to_dict(self) -> dict[str, Any]:
        return record.document(variations=self.variations, lowest=self.lowest(), base=self.base.to_dict())

    def __repr__(self) -> str:
        headers, *rows = self.rows()
        short = [(*row[:4], "no result" if row[2] is None else row[4]) for row in rows]
        reasons = [f"{one.change}: {one.status}" for one in self.variations if one.woe is None]
        sections = [
            f"{self.base.prosecution.hypothesis}, against {self.base.defence.hypothesis}\n"
            f"Population: {self.base.case.population.label}",
            _text.figures(headers, short, left=2),
            _text.paragraphs("No result", reasons),
        ]
        return "\n\n".join(filter(None, sections))


def _penalise(side: Hypothesis, **values: float) -> Hypothesis:
    return replace(side, penalties=replace(side.penalties, **values))


def _model_changes(stated: Hypothesis) -> dict[str, Change]:
    changes: dict[str, Change] = {
        f"drop-in {'off' if stated.dropin else 'on'}": partial(replace, dropin=not stated.dropin)
    }
    if stated.model == "discrete":  # Table S10 of Balding 2013
        return changes | {
            "no degradation": partial(with_fixed, degradation=0),
            "no penalty on degradation": partial(_penalise, degradation_rate=0),
            "no locus adjustment": partial(with_fixed, locus_adjustment=1),
            "locus adjustment SD 0.32": partial(_penalise, locus_shape=10),
            **{f"power {power}": partial(with_fixed, power=power) for power in (-4.73, -3.97)},
        }
    changes |= {
        "no degradation": partial(with_fixed, degradation_slope=1),
        "no pooling": partial(replace, pooling=False),
    }
    if stated.dropin:
        changes |= {f"drop-in probability {c}": partial(with_fixed, dropin_probability=c) for c in (0.01, 0.2)}
    if not stated.case.evidence.stutter_filtered:
        sets = [tuple(STUTTER_STEPS)[:count] for count in (1, 2, 3)]
        changes |= {
            f"stutter {', '.join(kinds)}": partial(replace, stutter=kinds) for kinds in sets if kinds != stated.stutter
        }
    return changes


def _with_population(side: Hypothesis, population: Population) -> Hypothesis:
    return replace(side, case=side.case.with_population(population))


def _with_more(side: Hypothesis, more: int) -> Hypothesis:
    return replace(side, unknowns=side.unknowns + more)


def _with_relative(side: Hypothesis, relative: Relative) -> Hypothesis:
    return side if relative.of in side.contributors else replace(side, relative=relative)


def _changes(base: Result, populations: Iterable[Population]) -> Iterator[tuple[str, str, Change]]:
    ours, theirs = base.prosecution.hypothesis, base.defence.hypothesis
    for population in populations:
        yield "Population", population.label, partial(_with_population, population=population)
    for fst in FSTS:
        if fst != ours.fst:
            yield "Coancestry", f"Fst {fst:g}", partial(replace, fst=fst)
    other = "full" if ours.coancestry == "queried" else "queried"
    yield "Coancestry", f"{other} form", partial(replace, coancestry=other)
    for name in RELATIONSHIPS:
        if name not in ("child", theirs.relative.relationship if theirs.relative else "unrelated") and theirs.unknowns:
            yield "Relative", name, partial(_with_relative, relative=Relative(base.disputed[0], name))
    for more in (-1, 1) if ours.unknowns else (1,):
        yield "Unknowns", f"one {'more' if more > 0 else 'fewer'}", partial(_with_more, more=more)
    for name, change in _model_changes(ours).items():
        yield "Model", name, change


def _vary(
    sides: tuple[Hypothesis, ...], search: Search, job: tuple[int, tuple[str, str, Change]]
) -> tuple[int, Variation]:
    number, (topic, name, change) = job
    try:
        result = evaluate(*map(change, sides), threads=1, **vars(search))
    except LikeltdError as error:
        return number, Variation(topic, name, None, str(error))
    return number, Variation(topic, name, result.woe, result.status)


def sensitivity(
    base: Result,
    populations: Iterable[Population] = (),
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Sensitivity:
    """Refit under other `populations`, Fst, relatives, numbers of unknowns and changes to the model."""
    if len(base.disputed) != 1 or base.defence.convergence is None:
        raise InputError("A sensitivity analysis needs a fitted result with exactly one disputed person.")
    jobs = list(enumerate(_changes(base, populations)))
    work = partial(_vary, (base.prosecution.hypothesis, base.defence.hypothesis), base.search)
    found = {}
    for number, variation in as_finished(work, jobs, workers_for(base.seconds * len(jobs), workers)):
        found[number] = variation
        if progress:
            progress(len(found), len(jobs))
    return Sensitivity(
        base, (Variation("As stated", "", base.woe, base.status), *(found[number] for number in sorted(found)))
    )
