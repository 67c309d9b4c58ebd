"""Run every check on every instruction set that this CPU has, and keep a record."""

import math
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from likeltd import _core, _text
from likeltd._values import whole_number
from likeltd._version import __version__
from likeltd.inference import record
from likeltd.inference.findings import Progress
from likeltd.verify import known_answers, twins

LONG = 20


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[np.random.Generator], float]
    cases: int
    """1 for a check with nothing random in it."""
    tolerance: float


KERNELS = [
    Check("Genotype sum against listed genotypes", twins.genotype_sum, 12, 1e-10),
    Check("Sum with stutter against listed genotypes", twins.walk_sum, 30, 1e-10),
    Check("Discrete likelihood against the reference", partial(twins.likelihood, "discrete", 5), 120, 1e-10),
    Check("Peak-height likelihood against the reference", partial(twins.likelihood, "peak-height", 4), 100, 1e-10),
    Check("Discrete gradient against finite differences", partial(twins.gradient, "discrete"), 40, 1e-6),
    Check("Peak-height gradient against finite differences", partial(twins.gradient, "peak-height"), 40, 1e-6),
    Check("Gamma function and tail against the reference", twins.gamma_terms, 20, 1e-11),
    Check("Convolution against the reference", twins.convolution, 20, 1e-13),
    Check("Database scores against plain sums", twins.scoring, 5, 1e-13),
]


def formulas(backend: str) -> list[Check]:
    return [
        Check(name, partial(function, backend), cases, tolerance)
        for name, function, cases, tolerance in (
            ("Balding 2013, Eqs. 1 and 2 and their replicate forms", known_answers.equations_1_and_2, 15, 1e-10),
            ("Mixture without dropout", known_answers.mixture_without_dropout, 10, 1e-10),
            ("Genotype priors sum to 1", known_answers.priors_sum_to_one, 3, 1e-12),
            ("Gamma densities of a known heterozygote", known_answers.gamma_peaks, 10, 1e-10),
            ("Fitted full match against the product rule (bans)", known_answers.product_rule, 1, 1e-6),
            ("Balding 2013, Table S3 (last printed digits)", known_answers.table_s3, 1, 1),
            ("Fitted sibling against its formula", known_answers.sibling_formula, 1, 1e-6),
            ("Balding 2013, Table S4", known_answers.table_s4, 1, 0.015),
        )
    ]


@dataclass(frozen=True)
class Outcome:
    check: str
    code: str
    """The instruction set, or `reference`."""
    cases: int
    largest_error: float
    tolerance: float
    passed: bool
    problem: str | None = None


@dataclass(frozen=True, repr=False)
class Verification:
    date: str
    versions: dict[str, str]
    system: str
    cpu: str
    seed: int
    seconds: float
    outcomes: tuple[Outcome, ...]

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes)

    def to_dict(self) -> dict[str, Any]:
        return record.document(passed=self.passed, **vars(self))

    def __repr__(self) -> str:
        codes = list(dict.fromkeys(outcome.code for outcome in self.outcomes))
        rows: dict[str, list[str]] = {}
        for one in self.outcomes:
            row = rows.setdefault(one.check, [one.check, str(one.cases), f"{one.tolerance:g}", *[""] * len(codes)])
            row[3 + codes.index(one.code)] = f"{one.largest_error:.1e}" + " FAILED" * (not one.passed)
        failed = [one for one in self.outcomes if not one.passed]
        sections = [
            f"{self.date}; {', '.join(map(' '.join, self.versions.items()))}\n"
            f"{self.system}; {self.cpu}; seed {self.seed}",
            f"The largest error of each check\n{_text.table(rows.values(), ['Check', 'Cases', 'Allowed', *codes])}",
            _text.paragraphs("Problems", (f"{one.check} ({one.code}): {one.problem}" for one in failed if one.problem)),
            f"FAILED: {len(failed)} of {len(self.outcomes)} checks."
            if failed
            else f"All {len(self.outcomes)} checks passed.",
        ]
        return "\n\n".join(filter(None, sections))


def run_check(check: Check, code: str, seed: int = 1, scale: float = 1) -> Outcome:
    cases, rng = 1 if check.cases == 1 else math.ceil(check.cases * scale), np.random.default_rng(seed)
    try:
        with _core.using(_core.TARGET if code == "reference" else code):
            largest = float(np.max([check.run(rng) for _ in range(cases)]))
    except Exception as error:  # a check that cannot run has failed
        return Outcome(check.name, code, cases, math.inf, check.tolerance, False, repr(error))
    return Outcome(check.name, code, cases, largest, check.tolerance, largest <= check.tolerance)


def planned() -> Iterator[tuple[Check, str]]:
    binning = (
        [Check("Perlin 2018, Table 1", known_answers.perlin_table_1, 1, 1e-12)] if find_spec("likeltd.match") else []
    )
    for target in _core.TARGETS:
        yield from ((check, target) for check in [*KERNELS, *formulas("fast"), *binning])
    yield from ((check, "reference") for check in formulas("reference"))


def _cpu() -> str:
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return platform.processor() or platform.machine()


def verify(*, long: bool = False, seed: int = 1, progress: Progress | None = None) -> Verification:
    """It switches between the instruction sets, so run nothing else in the same process meanwhile."""
    started, seed, checks, outcomes = time.perf_counter(), whole_number(seed, "seed"), list(planned()), []
    for check, code in checks:
        outcomes.append(run_check(check, code, seed, LONG if long else 1))
        if progress:
            progress(len(outcomes), len(checks))
    versions = {
        "likeltd": __version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "scipy")},
    }
    date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return Verification(
        date, versions, platform.platform(), _cpu(), seed, time.perf_counter() - started, tuple(outcomes)
    )
