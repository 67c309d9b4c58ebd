"""A validation study: mixtures of known make-up, each weighed for its donors and for people who are not in it."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from likeltd import limits
from likeltd._values import whole_number
from likeltd.errors import InputError
from likeltd.formats.case_file import read_settings
from likeltd.formats.files import PathLike
from likeltd.formats.manifests import Entry, read_manifest
from likeltd.formats.tables import parse_number
from likeltd.inference import summary
from likeltd.inference.findings import Search
from likeltd.inference.fitting import Progress
from likeltd.inference.record import FORMAT_VERSION, plain
from likeltd.profiles.origin import located
from likeltd.studies.batches import Batch, Job, absolute, check_apart, run_jobs, saved_record
from likeltd.studies.calibration import Calibration, calibration

LEVELS = (0, 1, 2, 3)
"""In bans: how misleading a WoE can be."""


@dataclass(frozen=True)
class Trial:
    mixture: str
    person: str
    is_donor: bool
    contributors: int
    """The true number."""
    amount: float | None
    """The donor's template. For a non-donor, that of the mixture's smallest donor."""
    assumed: int
    repeat: int
    """0 for the main seed."""
    woe: float = math.nan
    status: str = ""
    message: str = ""

    @property
    def main(self) -> bool:
        return self.assumed == self.contributors and not self.repeat

    @property
    def name(self) -> str:
        change = f" assuming {self.assumed}" * (self.assumed != self.contributors) + f" repeat {self.repeat}" * bool(
            self.repeat
        )
        return f"{self.mixture} {self.person}{change}"


@dataclass(frozen=True)
class Group:
    """The WoEs of some donors, or of some non-donors."""

    label: str
    is_donor: bool
    count: int
    lowest: float
    median: float
    highest: float
    misleading: tuple[int, ...]
    """How many point the wrong way by more than each of LEVELS."""


@dataclass(frozen=True)
class Change:
    """How far the WoE moves from that of the main trial."""

    label: str
    count: int
    failed: int
    lowest: float
    median: float
    highest: float


def _group(label: str, trials: list[Trial]) -> Group:
    woes, sign = [trial.woe for trial in trials], -1 if trials[0].is_donor else 1
    misleading = tuple(sum(sign * woe > level for woe in woes) for level in LEVELS)
    return Group(label, trials[0].is_donor, len(woes), min(woes), median(woes), max(woes), misleading)


@dataclass(frozen=True, repr=False)
class Study:
    trials: tuple[Trial, ...]
    composites: dict[str, dict[int, float]]
    """Non-contributor and contributor strength: the mean mass of each one-ban bin, by its left edge."""
    description: dict[str, Any]
    """The model, the population and the settings of the first mixture."""

    @property
    def main(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.main and trial.status != "error"]

    def woes(self, is_donor: bool) -> list[float]:
        return [trial.woe for trial in self.main if trial.is_donor == is_donor]

    def groups(self, key: Callable[[Trial], float | None], label: str) -> list[Group]:
        found: dict[tuple[bool, float], list[Trial]] = defaultdict(list)
        for trial in self.main:
            if (value := key(trial)) is not None:
                found[not trial.is_donor, value].append(trial)
        return [_group(label.format(value), found[kind, value]) for kind, value in sorted(found)]

    @property
    def tables(self) -> dict[str, list[Group]]:
        amounts = {trial.amount for trial in self.main}
        few = len(amounts) <= 8
        return {
            "All": self.groups(lambda trial: 0, "all"),
            "Contributors": self.groups(lambda trial: trial.contributors, "{}"),
            "Template": self.groups(
                lambda trial: trial.amount and (trial.amount if few else 2.0 ** math.floor(math.log2(trial.amount))),
                "{:g}" if few else "from {:g}",
            ),
        }

    @property
    def calibration(self) -> Calibration | None:
        return calibration(self.woes(True), self.woes(False)) if self.woes(True) and self.woes(False) else None

    @property
    def changes(self) -> list[Change]:
        before = {(trial.mixture, trial.person): trial.woe for trial in self.main}
        found = defaultdict(list)
        for trial in self.trials:
            if not trial.main and (trial.mixture, trial.person) in before:
                wrong = "One too many" if trial.assumed > trial.contributors else "One too few"
                wrong += ", donor" if trial.is_donor else ", non-donor"
                old = before[trial.mixture, trial.person]
                found["Another seed" if trial.repeat else wrong].append(0.0 if trial.woe == old else trial.woe - old)
        changes = []
        for label, moves in sorted(found.items()):
            done = [move for move in moves if not math.isnan(move)]
            spread = (min(done), median(done), max(done)) if done else (math.nan,) * 3
            changes.append(Change(label, len(moves), len(moves) - len(done), *spread))
        return changes

    @property
    def flagged(self) -> list[Trial]:
        """Donors under -1 ban, non-donors over 2 bans, and anything that failed or did not converge."""
        return [
            trial
            for trial in self.trials
            if trial.status == "not converged"
            or (trial.main and (trial.status == "error" or (trial.woe < -1 if trial.is_donor else trial.woe > 2)))
        ]

    def rows(self) -> list[tuple[object, ...]]:
        return [tuple(vars(self.trials[0])), *(tuple(vars(trial).values()) for trial in self.trials)]

    def to_dict(self) -> dict[str, Any]:
        found = {"format_version": FORMAT_VERSION, **self.description, "levels": LEVELS, "composites": self.composites}
        return dict(
            plain(found | {name: getattr(self, name) for name in ("tables", "calibration", "changes", "flagged")})
        )

    def sections(self) -> Iterator[tuple[str, list[str], list[list[str]]]]:
        """The tables as text: a title, the headers and the rows."""
        spread = ["Lowest", "Median", "Highest"]
        for name, groups in self.tables.items():
            rows = [
                ["Donors" if one.is_donor else "Non-donors", one.label, str(one.count)]
                + [*map(summary.bans, (one.lowest, one.median, one.highest))]
                + [f"{count} ({count / one.count:.1%})" for count in one.misleading]
                for one in groups
            ]
            title = "WoE in bans" + f", by {name.lower()}" * (name != "All")
            yield title, ["", name, "Count", *spread, *(f"Misleading > {level}" for level in LEVELS)], rows
        rows = [
            [one.label, str(one.count), str(one.failed), *map(summary.bans, (one.lowest, one.median, one.highest))]
            for one in self.changes
        ]
        yield (
            "Change in the WoE with the seed and the assumed number of contributors",
            ["", "Count", "No result", *spread],
            rows,
        )
        if found := self.calibration:
            figures = [summary.bans(value) for value in vars(found).values()]
            yield "Calibration", ["Cllr", "Least Cllr", "Slope", "± SE", "Intercept", "± SE"], [figures]
        rows = [
            [one.name, "donor" if one.is_donor else "non-donor", one.status, summary.bans(one.woe)]
            for one in self.flagged
        ]
        yield "To look into", ["Trial", "Truth", "Status", "WoE"], rows

    def __repr__(self) -> str:
        tables = [f"{title}\n{summary.table(rows, headers)}" for title, headers, rows in self.sections() if rows]
        return "\n\n".join(
            [f"Model: {self.description['model']}. Population: {self.description['population']}.", *tables]
        )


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
        "population": first["population"]["name"] + " (synthetic: not for casework)" * first["population"]["synthetic"],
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
