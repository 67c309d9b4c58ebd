"""Time every command and public function, on a usual case and at ten times its loci, alleles, replicates or profiles.

Each figure is one call in a fresh process, with that process's peak memory. A command's time is the whole process;
a function's leaves out importing likeltd and SciPy.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
import time
from functools import partial as call
from inspect import isfunction
from pathlib import Path

from common import LIKELTD, Targets, run
from sweep_inputs import MODELS, SIZES, Inputs, write_inputs

import likeltd as lt
from likeltd.cli import main as commands
from likeltd.inference.climbing import load_optimiser

POPULATION, REFERENCES = "synthetic-population.csv", "stain1-references.csv"
PATIENCE = 90
"""A call that takes more seconds than this is stopped, and shown as inf."""


def distributions(genotypes):
    return [lt.match_strength(one).non_contributor for one in genotypes]


def with_two_known():
    return lt.read_case_file("case.toml", known=["Donor2", "Donor3"]).case


def simulated_stain(c: Inputs):
    given = c.people[:3], c.case.population, c.case.kit, c.values
    return (
        call(lt.simulate_calls, *given, c.rng) if c.model == "discrete" else call(lt.simulate_peaks, *given, 50, c.rng)
    )


# Each prepares a call. The name lists the public functions that it times.
FUNCTIONS = {
    "read_kit": lambda c: call(lt.read_kit, "kit.csv"),
    "read_evidence, call_alleles": lambda c: call(lt.read_evidence, "stain1.csv", "*", c.calling, kit="kit.csv"),
    "read_references": lambda c: call(lt.read_references, REFERENCES),
    "read_population": lambda c: call(lt.read_population, POPULATION),
    "read_case": lambda c: call(
        lt.read_case, "stain1.csv", REFERENCES, POPULATION, kit="kit.csv", samples="*", threshold=c.calling.threshold
    ),
    "read_case_file": lambda c: call(lambda read: read("case.toml").hypotheses, lt.read_case_file),
    "read_database": lambda c: call(lt.read_database, "database.csv"),
    "read_genotypes": lambda c: call(lt.read_genotypes, "genotypes.csv"),
    "read_result": lambda c: call(lt.read_result, "result.json"),
    "read_parameters": lambda c: call(lt.read_parameters, "result.json", c.model),
    "Result.save": lambda c: call(c.saved.save, "out/result.json"),
    "write_csv": lambda c: call(lt.write_csv, c.saved, "out/table.csv"),
    "write_calls": lambda c: call(lt.write_calls, c.case.evidence, "out/calls.csv"),
    "write_genotypes": lambda c: call(lt.write_genotypes, c.genotypes, "out/genotypes.csv"),
    "prosecution_hypothesis": lambda c: call(lt.prosecution_hypothesis, c.case, 2, **c.options),
    "defence_hypothesis": lambda c: call(lt.defence_hypothesis, c.case, 2, **c.options),
    "stain_hypothesis": lambda c: call(lt.stain_hypothesis, c.case, 3, **c.options),
    "inspect": lambda c: call(repr, lt.inspect(c.case)),
    "with_count_fits": lambda c: call(lt.with_count_fits, lt.inspect(with_two_known()), c.options),
    "likelihood": lambda c: call(lt.likelihood, c.sides[1], c.saved.defence.parameters),
    "fit": lambda c: call(lt.fit, c.sides[1]),
    "evaluate": lambda c: call(lt.evaluate, *c.sides),
    "check_fit": lambda c: c.model == "peak-height" and call(lt.check_fit, c.saved.defence),
    "probabilistic_genotypes": lambda c: call(lt.probabilistic_genotypes, c.saved.defence),
    "best_combination": lambda c: call(lt.best_combination, c.saved.defence),
    "error_rate, with_error_rate": lambda c: call(lt.with_error_rate, c.result),
    "completed": lambda c: call(lt.completed, c.result),
    "match_strength": lambda c: call(lambda make, one: make(one).error_rate(5), lt.match_strength, c.genotypes[-1]),
    "composite": lambda c: call(lambda parts: lt.composite(parts).pmf, distributions(c.genotypes)),
    "with_prior": lambda c: call(lt.with_prior, c.genotypes[0], fst=0.03, typed=c.people[0]),
    "search": lambda c: call(lt.search, lt.stain_hypothesis(c.case, 3, **c.options), lt.read_database("database.csv")),
    "with_refits": lambda c: call(lt.with_refits, c.saved, 10),
    "sensitivity": lambda c: call(lt.sensitivity, c.saved),
    "rerun": lambda c: call(lt.rerun, "result.json"),
    "write_report": lambda c: call(lt.write_report, c.saved, "out/report.html"),
    "synthetic_population": lambda c: call(lt.synthetic_population, c.case.kit, c.rng),
    "simulate_person": lambda c: call(lt.simulate_person, "P", c.case.population, c.case.loci, c.rng),
    "simulate_relative": lambda c: call(lt.simulate_relative, "S", c.people[0], "sibling", c.case.population, c.rng),
    "simulate_calls, simulate_peaks": simulated_stain,
    "write_simulation": lambda c: call(
        lt.write_simulation,
        "out/made",
        c.case.kit,
        [3, 2, 1],
        c.values,
        population=c.case.population,
        stains=len(c.people),
    ),
    "run_batch": lambda c: call(lt.run_batch, "cases.csv", "out/batch"),
    "validate": lambda c: call(lt.validate, "mixture.csv", "out/study", non_donors=2, repeats=0, miscounts=False),
    "calibration": lambda c: call(lt.calibration, *c.rng.normal([[1], [-1]], 1, (2, 100 * len(c.people))).tolist()),
}
COMMANDS = [
    "--help",
    "demo out/demo",
    "init out/case.toml",
    f"data add Ours {POPULATION}",
    "calls case.toml --output out/calls.csv",
    "inspect case.toml",
    "inspect case.toml --report out/look.html",
    "evaluate case.toml",
    "evaluate case.toml --json out/result.json --report out/report.html",
    "sensitivity case.toml",
    "report result.json out/report.html",
    "rerun result.json",
    "match-strength --genotypes genotypes.csv --at 5",
    "search case.toml --database database.csv --contributors 3",
    f"simulate out/made --kit kit.csv --population {POPULATION} --stains 10",
    "batch cases.csv --output out/batch",
    "validate mixture.csv --output out/study --non-donors 2 --repeats 0 --no-miscounts",
]


def time_function(name: str, model: str, size: str) -> None:
    if work := FUNCTIONS[name](Inputs(model, SIZES[size])):
        load_optimiser()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.alarm(PATIENCE)
        started = time.perf_counter()
        try:
            work()
        except KeyboardInterrupt:
            print("inf")
        else:
            print(time.perf_counter() - started)


def measure(feature: str, model: str, size: str) -> tuple[float, float] | None:
    """Seconds and megabytes, in the folder that holds the inputs."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    if feature not in FUNCTIONS:
        return run([*LIKELTD, *shlex.split(feature)[1:]])[1:]
    output, _, memory = run([sys.executable, __file__, "--call", feature, model, size])
    return (float(output), memory) if output else None


def untimed() -> set[str]:
    """`verify` takes no input, and reports.py times it."""
    timed = {word for feature in [*FUNCTIONS, *COMMANDS, "verify"] for word in re.split("[, ]+", feature)}
    return {*commands.commands, *(name for name in lt.__all__ if isfunction(getattr(lt, name)))} - timed


def main(folder: Path, given: argparse.Namespace) -> None:
    targets = Targets()
    os.environ["LIKELTD_POPULATIONS"] = "out/populations"
    features = [name for name in [*FUNCTIONS, *(f"likeltd {line}" for line in COMMANDS)] if re.search(given.only, name)]
    for model in given.models:
        for size in given.sizes:
            run([sys.executable, __file__, "--write", folder / model / size, model, size, given.seed])
        print(f"\n{model}: seconds (MB)\n{'':48}", *(f"{size:>15}" for size in given.sizes))
        for feature in features:
            row = {}
            for size in given.sizes:
                os.chdir(folder / model / size)
                row[size] = measure(feature, model, size)
            if all(row.values()):
                print(f"{feature[:48]:48}", *(f"{seconds:8.3f} ({memory:4.0f})" for seconds, memory in row.values()))
    targets.at_most(f"commands and functions left out {sorted(untimed())}", len(untimed()), 0)
    targets.finish()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--call", *words]:
            time_function(*words)
        case ["--write", place, model, size, seed]:
            write_inputs(Path(place), model, SIZES[size], int(seed))
        case _:
            parser = argparse.ArgumentParser(description=__doc__)
            parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
            parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
            parser.add_argument("--only", default="", help="the features that match this regular expression")
            parser.add_argument("--seed", type=int, default=2027)
            with tempfile.TemporaryDirectory() as scratch:
                main(Path(scratch), parser.parse_args())
