"""Make a saved result again, and compare."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from likeltd import _text
from likeltd.errors import InputError
from likeltd.formats.files import PathLike, file_digest
from likeltd.inference.evaluation import evaluate, weigh
from likeltd.inference.findings import Progress
from likeltd.inference.record import plain
from likeltd.inference.restoring import read_record, restored
from likeltd.inference.results import Result
from likeltd.profiles.origin import located
from likeltd.studies.completion import completed
from likeltd.studies.non_contributors import with_refits

SAME_PARAMETERS = 1e-6
REFITTED = 1e-3
"""In bans. A refit on another CPU can end at a slightly different point."""


@dataclass(frozen=True)
class Comparison:
    """One figure, as saved and as recomputed."""

    what: str
    saved: float | str | None
    now: float | str | None
    tolerance: float

    @property
    def agrees(self) -> bool:
        if isinstance(self.saved, float) and isinstance(self.now, float):
            return abs(self.saved - self.now) <= self.tolerance
        return self.saved == self.now


@dataclass(frozen=True, repr=False)
class Rerun:
    """A saved result beside the same analysis done again."""

    result: Result
    """The new one."""
    comparisons: tuple[Comparison, ...]
    notes: tuple[str, ...]

    @property
    def agrees(self) -> bool:
        return all(one.agrees for one in self.comparisons)

    def __repr__(self) -> str:
        wrong = [one for one in self.comparisons if not one.agrees]
        rows = [
            (
                one.what,
                *(f"{x:.6f}" if isinstance(x, float) else "-" if x is None else str(x) for x in (one.saved, one.now)),
            )
            for one in wrong[:30]
        ]
        if wrong:
            shown = _text.table(rows, ("Figure", "Saved", "Now"))
            return f"{shown}\n\nDOES NOT AGREE in {len(wrong)} of {len(self.comparisons)} figures."
        return f"Agrees in all {len(self.comparisons)} figures. Weight of evidence: {_text.bans(self.result.woe)} bans."


def _totals(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield "WoE", record["woe"]
    yield "inverse match probability", record["log10_inverse_match_probability"]
    yield from ((f"{side} log likelihood", record[side]["log10_likelihood"]) for side in ("prosecution", "defence"))


def _leaves(name: str, value: object) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _leaves(f"{name} {key}", part)
    else:
        yield name, value


def _genotypes(locus: str, likely: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Equally likely genotypes can come in either order, so only a clear favourite is compared by name."""
    yield f"best combination at {locus}", likely["probability"]
    for name, ranked in likely["alone"].items():
        chances = [chance for _, chance in ranked]
        yield from _leaves(f"{name} at {locus}, probability of genotype", chances)
        if chances and chances[0] > 1.01 * max(chances[1:], default=0):
            yield f"{name} at {locus}, most likely genotype", ranked[0][0]


def _details(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from _totals(record)
    yield from ((f"{name} {key}", value) for name, line in record["loci"].items() for key, value in line.items())
    for key in ("disputed", "population"):
        yield from _leaves(key, record[key])
    for side in ("prosecution", "defence"):
        yield from _leaves(f"{side} dropout of", record[side]["contributor_dropout"])
        yield f"{side} check of fit", (record[side]["fit_check"] or {}).get("uniformity")
    if rate := record["error_rate"]:
        yield "contributors in the error rate", rate["contributors"]
        yield from _leaves("mean strength of contributor", [shape["kl"] for shape in rate["distributions"]])
        yield "match strength", rate["strength"]
        for key in ("estimate", "lower", "upper"):
            yield f"log10 error rate, {key}", math.log10(rate[key]) if rate[key] > 0 else None
    for locus, likely in record["genotypes"].items():
        yield from _genotypes(locus, likely)


def _compare(
    label: str, saved: Iterator[tuple[str, Any]], now: Iterator[tuple[str, Any]], tolerance: float
) -> list[Comparison]:
    old, new = dict(saved), dict(now)
    return [Comparison(f"{label}{what}", old.get(what), new.get(what), tolerance) for what in old | new]


def _at_saved_parameters(saved: Result, backend: str) -> Result:
    theirs = saved.defence.parameters
    if theirs is None:
        raise InputError("the defence's parameters are missing.")
    sides = saved.prosecution.hypothesis, saved.defence.hypothesis
    again = weigh(*sides, (saved.prosecution.parameters, theirs), replace(saved.search, backend=backend), 1, None)
    binning = {"resolution": saved.error_rate.resolution, "floor": saved.error_rate.floor} if saved.error_rate else {}
    return completed(again, error_rate=bool(binning), genotypes=bool(saved.genotypes), **binning)


def _comparisons(label: str, record: dict[str, Any], saved: Result, new: Result, backend: str) -> list[Comparison]:
    given = _at_saved_parameters(saved, backend).to_dict()
    found = _compare(f"{label}at the saved parameters: ", _details(record), _details(given), SAME_PARAMETERS)
    found += _compare(f"{label}refitted: ", _totals(record), _totals(new.to_dict()), REFITTED)
    found += [Comparison(f"{label}status", record["status"], new.status, 0)]
    found += [Comparison(f"{label}people weighed alone", str(len(saved.individuals)), str(len(new.individuals)), 0)]
    for own, before, after in zip(record["individuals"], saved.individuals, new.individuals, strict=False):
        for key in ("others_known", "others_absent"):
            found += _comparisons(
                f"{before.name}, {key}, ", own[key], getattr(before, key), getattr(after, key), backend
            )
    if saved.refits and new.refits:
        woes = zip(plain(saved.refits.woes), plain(new.refits.woes), strict=True)
        found += [Comparison(f"non-contributor {n + 1}", old, now, 0.01) for n, (old, now) in enumerate(woes)]
    return found


def rerun(
    path: PathLike, *, backend: str | None = None, threads: int | None = None, progress: Progress | None = None
) -> Rerun:
    """Recompute every figure at the saved parameters, on `backend` if one is named, and fit again as before."""
    record = read_record(path)
    with located(str(path)):
        saved = restored(record)
        ours, theirs = saved.prosecution, saved.defence
        given = None if theirs.convergence or theirs.parameters is None else (ours.parameters, theirs.parameters)
        new = evaluate(
            ours.hypothesis,
            theirs.hypothesis,
            parameters=given,
            threads=threads,
            progress=progress,
            **vars(saved.search),
        )
        if saved.refits:
            new = with_refits(new, len(saved.refits.woes), workers=threads, progress=progress)
        comparisons = _comparisons("", plain(record), saved, new, backend or saved.search.backend)
    notes = [f"It was saved by likeltd {saved.version}; this is {new.version}."] * (saved.version != new.version)
    for source in record.inputs:
        if (digest := file_digest(source.path)) != source.sha256:
            state = "has changed since" if digest else "is not found from this folder"
            notes.append(f"{source.path} {state}. The rerun uses the copy in the result.")
    return Rerun(new, tuple(comparisons), tuple(notes))
