"""The trials of a validation study, and their statistics."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from likeltd import _text
from likeltd.inference.record import document
from likeltd.studies.calibration import Calibration, calibration

LEVELS = (0, 1, 2, 3)
"""In bans: how misleading a WoE can be."""


@dataclass(frozen=True)
class Trial:
    """One person weighed against one mixture."""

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
    """A validation study's trials, with their statistics."""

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
        statistics = {name: getattr(self, name) for name in ("tables", "calibration", "changes", "flagged")}
        return document(**self.description, levels=LEVELS, composites=self.composites, **statistics)

    def sections(self) -> Iterator[tuple[str, list[str], list[list[str]]]]:
        """The tables as text: a title, the headers and the rows."""
        spread = ["Lowest", "Median", "Highest"]
        for name, groups in self.tables.items():
            rows = [
                ["Donors" if one.is_donor else "Non-donors", one.label, str(one.count)]
                + [*map(_text.bans, (one.lowest, one.median, one.highest))]
                + [f"{count} ({count / one.count:.1%})" for count in one.misleading]
                for one in groups
            ]
            title = "WoE in bans" + f", by {name.lower()}" * (name != "All")
            yield title, ["", name, "Count", *spread, *(f"Misleading > {level}" for level in LEVELS)], rows
        rows = [
            [one.label, str(one.count), str(one.failed), *map(_text.bans, (one.lowest, one.median, one.highest))]
            for one in self.changes
        ]
        yield (
            "Change in the WoE with the seed and the assumed number of contributors",
            ["", "Count", "No result", *spread],
            rows,
        )
        if found := self.calibration:
            figures = [_text.bans(value) for value in vars(found).values()]
            yield "Calibration", ["Cllr", "Least Cllr", "Slope", "± SE", "Intercept", "± SE"], [figures]
        rows = [
            [one.name, "donor" if one.is_donor else "non-donor", one.status, _text.bans(one.woe)]
            for one in self.flagged
        ]
        yield "To look into", ["Trial", "Truth", "Status", "WoE"], rows

    def __repr__(self) -> str:
        tables = [f"{title}\n{_text.table(rows, headers)}" for title, headers, rows in self.sections() if rows]
        return "\n\n".join(
            [f"Model: {self.description['model']}. Population: {self.description['population']}.", *tables]
        )
