"""Evaluate many cases, saving each result as it finishes, so that an interrupted run can be resumed."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from likeltd._values import as_tuple, counted
from likeltd._version import __version__
from likeltd.errors import InputError, LikeltdError
from likeltd.formats import store
from likeltd.formats.case_file import read_settings, with_paths_beside
from likeltd.formats.files import PathLike, check_empty, file_digest, reading, write_bytes, write_text
from likeltd.formats.manifests import read_manifest
from likeltd.formats.tables import as_csv
from likeltd.inference.analysis import Analysis
from likeltd.inference.findings import Progress
from likeltd.studies.completion import completed
from likeltd.studies.parallel import as_finished
from likeltd.studies.simulation import simulate_person

_JOURNAL = "journal.jsonl"


@dataclass(frozen=True)
class Job:
    name: str
    case_file: str | None
    settings: Mapping[str, Any]
    stranger: tuple[int, ...] | None = None
    """If set, the seed of a random person who takes the queried person's place."""
    error_rate: bool = True
    roles: bool = True
    """Whether the roles in the reference files count."""


class Outcome(msgspec.Struct, frozen=True):
    """What the journal keeps of one job."""

    name: str
    fingerprint: str
    status: str
    """A result's status, or `error`."""
    woe: float | None = None
    error_rate: float | None = None
    message: str = ""
    digest: str = ""
    """Of the result file."""


@dataclass(frozen=True, repr=False)
class Batch:
    """How each case of a batch ended. The results themselves are files in `folder`."""

    folder: Path
    outcomes: tuple[Outcome, ...] = ()
    resumed: int = 0
    """How many were already done."""

    @property
    def errors(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "error"]

    def rows(self) -> list[tuple[object, ...]]:
        return [
            ("name", "status", "woe", "error_rate", "file", "message"),
            *(
                (
                    one.name,
                    one.status,
                    one.woe,
                    one.error_rate,
                    "" if one.status == "error" else result_name(one.name),
                    one.message,
                )
                for one in self.outcomes
            ),
        ]

    def __repr__(self) -> str:
        cases = counted(len(self.outcomes), "case")
        statuses = [outcome.status for outcome in self.outcomes]
        counts = ", ".join(f"{statuses.count(status):,} {status}" for status in dict.fromkeys(sorted(statuses)))
        return f"{cases} ({self.resumed:,} already done): {counts}. See {self.folder / 'summary.csv'}"


def result_name(name: str) -> str:
    """A file name that cannot leave its folder. A name that had to change gets a hash, so no two collide."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:80]
    return f"results/{safe}{'' if safe == name else '.' + hashlib.sha256(name.encode()).hexdigest()[:8]}.json"


def _evaluate(work: tuple[Job, str]) -> tuple[Outcome, bytes | None]:
    """Runs on a worker, which needs to see the input files but not the output folder."""
    job, fingerprint = work
    try:
        analysis = Analysis(read_settings(job.case_file, {**job.settings, "threads": 1}))
        if not job.roles:
            analysis = replace(analysis, instead=tuple(person.without_role() for person in analysis.people))
        if job.stranger is not None:
            case = analysis.case
            person = simulate_person(case.queried[0], case.population, case.loci, np.random.default_rng(job.stranger))
            analysis = replace(analysis, instead=(person,))
        result = analysis.evaluate()
        result = completed(result, error_rate=job.error_rate, genotypes=False)
    except Exception as error:  # whatever went wrong with one case, the others go on
        message = str(error) if isinstance(error, LikeltdError) else f"Unexpected {error!r}"
        return Outcome(job.name, fingerprint, "error", message=message), None
    rate = result.error_rate.probability.upper if result.error_rate else None
    message = " ".join(filter(None, [result.exclusion, *result.warnings]))
    woe, data = None if result.exclusion else result.woe, result.to_json().encode()
    return Outcome(job.name, fingerprint, result.status, woe, rate, message, hashlib.sha256(data).hexdigest()), data


class _Fingerprints:
    """A job is done again if its settings, its files or the version have changed."""

    def __init__(self) -> None:
        self._digest = cache(self._file_digest)

    @staticmethod
    def _file_digest(name: str) -> str:
        with suppress(InputError):
            return file_digest(store.locate(name))
        return ""

    def __call__(self, job: Job) -> str:
        try:
            settings = read_settings(job.case_file, job.settings)
        except InputError:
            return ""  # the worker reports it
        files = [
            settings.evidence,
            *as_tuple(settings.references),
            settings.population,
            settings.kit,
            settings.parameters,
        ]
        parts = [__version__, msgspec.structs.replace(settings, threads=None), job.stranger, job.error_rate, job.roles]
        return hashlib.sha256(msgspec.json.encode([*parts, *map(self._digest, filter(None, files))])).hexdigest()


def _journal(folder: Path) -> dict[str, Outcome]:
    """The latest outcome of each job. A line that a kill cut short is passed over."""
    outcomes = {}
    with reading(), (folder / _JOURNAL).open("rb") as lines:
        for line in lines:
            with suppress(msgspec.DecodeError):
                outcome = msgspec.json.decode(line, type=Outcome)
                outcomes[outcome.name] = outcome
    return outcomes


def run_jobs(
    jobs: Iterable[Job],
    folder: PathLike,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Batch:
    folder, jobs = Path(folder), list(jobs)
    if not (folder / _JOURNAL).exists():
        check_empty(folder, ", or one of an earlier run")
        write_bytes(folder / _JOURNAL, b"", make_folder=True)
    outcomes, fingerprint = _journal(folder), _Fingerprints()
    resumed = done = 0

    def pending() -> Iterator[tuple[Job, str]]:
        nonlocal resumed
        for job in jobs:
            old, new = outcomes.get(job.name), fingerprint(job)
            saved = file_digest(folder / result_name(job.name))
            if old and saved and (old.fingerprint, old.digest) == (new, saved):
                resumed += 1
            else:
                yield job, new

    try:
        with (folder / _JOURNAL).open("ab", buffering=0) as journal:
            for outcome, data in as_finished(_evaluate, pending(), workers, executor):
                if data is None:
                    (folder / result_name(outcome.name)).unlink(missing_ok=True)  # it was for other inputs
                else:
                    write_bytes(folder / result_name(outcome.name), data, make_folder=True)
                journal.write(b"\n" + msgspec.json.encode(outcome))
                outcomes[outcome.name] = outcome
                done += 1
                if progress:
                    progress(done + resumed, len(jobs))
    except BrokenExecutor as error:
        raise LikeltdError("A worker was killed, perhaps for lack of memory. Run again to resume.") from error
    batch = Batch(folder, tuple(outcomes[job.name] for job in jobs), resumed)
    write_text(folder / "summary.csv", as_csv(batch.rows()))
    return batch


def saved_record(batch: Batch, name: str) -> dict[str, Any]:
    with reading():
        record: dict[str, Any] = json.loads((batch.folder / result_name(name)).read_bytes())
    return record


def check_apart(manifest: PathLike, folder: PathLike) -> None:
    if Path(folder).resolve() in Path(manifest).resolve().parents:
        raise InputError(f"The manifest is inside the output folder {folder}, where it could be overwritten.")


def absolute(defaults: Mapping[str, object]) -> dict[str, Any]:
    """Workers may have another current folder."""
    read_settings(None, defaults)
    return with_paths_beside(Path.cwd() / "here", dict(defaults))


def run_batch(
    manifest: PathLike,
    folder: PathLike,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **defaults: object,
) -> Batch:
    """Evaluate each row of the manifest, on local processes or on any `executor` with that many `workers`.

    `defaults` are settings for every case. A row's own settings take their place.
    """
    check_apart(manifest, folder)
    shared = absolute(defaults)
    jobs = (Job(entry.name, entry.case_file, shared | entry.settings) for entry in read_manifest(manifest))
    return run_jobs(jobs, folder, workers=workers, executor=executor, progress=progress)
