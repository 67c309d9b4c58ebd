"""A validation study: mixtures of known make-up, each weighed for its donors and for people who are not in it."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from likeltd import limits
from likeltd._values import whole_number
from likeltd.errors import InputError
from likeltd.formats.case_file import read_settings
from likeltd.formats.files import PathLike
from likeltd.formats.manifests import Entry, read_manifest
from likeltd.formats.tables import parse_number
from likeltd.inference.findings import Progress, Search
from likeltd.profiles.origin import located
from likeltd.profiles.populations import labelled
from likeltd.studies.batches import Batch, Job, absolute, check_apart, run_jobs, saved_record
from likeltd.studies.trials import Study, Trial


def _plan(
    entry: Entry, settings: dict[str, Any], non_donors: int, repeats: int, miscounts: bool
) -> Iterator[tuple[Trial, Job]]:
    given = read_settings(entry.case_file, settings)
    donors, amounts = entry.extra["donors"], [parse_number(text, "amount", ",") for text in entry.extra["amounts"]]
    if (
        not donors
        or len(set(donors)) < len(donors)
        or len(amounts) not in (0, len(donors))
        or min(amounts, default=1) <= 0
    ):
        raise InputError("list the donors once each, separated by |, and give a positive amount for each or for none.")
    if given.queried or given.known or given.unknowns is not None or given.prosecution or given.defence:
        raise InputError(
            "a study sets the hypotheses itself. Leave queried, known, unknowns, prosecution and defence out of "
            "the row and its case file."
        )
    count, seed = len(donors), Search.seed if given.seed is None else given.seed
    people = [
        Trial(entry.name, name, True, count, amounts[n] if amounts else None, count, 0) for n, name in enumerate(donors)
    ]
    smallest = min(reversed(people), key=lambda trial: trial.amount or 0)
    strangers = [replace(smallest, person=f"stranger {n + 1}", is_donor=False) for n in range(non_donors)]
    trials = [*people, *strangers, *(replace(smallest, repeat=n + 1) for n in range(repeats))]
    wrong = [count - 1, count + 1] if miscounts else []
    trials += [replace(one, assumed=assumed) for one in [smallest, *strangers[:1]] for assumed in wrong if assumed]
    for trial in trials:
        own = {
            "queried": trial.person if trial.is_donor else donors[0],
            "unknowns": trial.assumed - 1,
            "seed": seed + trial.repeat,
        }
        stranger = None if trial.is_donor else (seed, zlib.crc32(f"{entry.name} {trial.person}".encode()))
        yield (
            trial,
            Job(trial.name, entry.case_file, settings | own, stranger, error_rate=trial == smallest, roles=False),
        )


def _composites(records: Iterable[dict[str, Any]]) -> dict[str, dict[int, float]]:
    shapes = [one for record in records for one in (record["error_rate"] or {}).get("distributions", ())]
    found: dict[str, dict[int, float]] = {"non_contributor": defaultdict(float), "contributor": defaultdict(float)}
    for side, masses in found.items():
        for shape in shapes:
            for edge, mass in enumerate(shape[side]["masses"], shape[side]["first"]):
                masses[edge] += mass / len(shapes)
    return {side: dict(sorted(masses.items())) for side, masses in found.items()}


def _study(planned: list[tuple[Trial, Job]], batch: Batch) -> Study:
    trials = []
    for (trial, _), outcome in zip(planned, batch.outcomes, strict=True):
        woe = outcome.woe if outcome.woe is not None else math.nan if outcome.status == "error" else -math.inf
        trials.append(replace(trial, woe=woe, status=outcome.status, message=outcome.message))
    done = [job for (_, job), trial in zip(planned, trials, strict=True) if trial.status != "error"]
    if not done:
        raise InputError(f"No mixture could be evaluated. {trials[0].name}: {trials[0].message}")
    first = saved_record(batch, done[0].name)
    description = {
        "likeltd_version": first["likeltd_version"],
        "model": first["settings"]["model"],
        "population": labelled(**first["population"]),
        "settings": first["settings"],
        "mixtures": len({trial.mixture for trial in trials}),
    }
    return Study(
        tuple(trials), _composites(saved_record(batch, job.name) for job in done if job.error_rate), description
    )


def validate(
    manifest: PathLike,
    folder: PathLike,
    *,
    non_donors: int = 5,
    repeats: int = 2,
    miscounts: bool = True,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **defaults: object,
) -> Study:
    """Weigh every donor of each mixture, and `non_donors` people drawn from the population.

    The smallest donor is weighed again with `repeats` other seeds. With `miscounts`, that donor and one
    non-donor are also weighed assuming one contributor more and one fewer. It runs, and resumes, as a batch.
    """
    counts = whole_number(non_donors, "non_donors"), whole_number(repeats, "repeats")
    limits.check(sum(counts), limits.CASES, "trials")
    check_apart(manifest, folder)
    shared = absolute(defaults)
    planned: list[tuple[Trial, Job]] = []
    for entry in read_manifest(manifest, ("donors", "amounts")):
        with located(f"{manifest}: {entry.name}"):
            planned += _plan(entry, shared | entry.settings, *counts, miscounts)
        limits.check(len(planned), limits.CASES, "trials")
    return _study(
        planned, run_jobs((job for _, job in planned), folder, workers=workers, executor=executor, progress=progress)
    )
