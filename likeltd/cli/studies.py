"""`likeltd simulate`, `likeltd batch`, `likeltd validate` and `likeltd verify`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from likeltd.cli import options
from likeltd.cli.output import check_outputs, emit, progress_bar
from likeltd.errors import InputError


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


@click.command()
@click.argument("folder")
@click.option("--kit", metavar="NAME|FILE", default="GlobalFiler", help="Its loci are simulated. [GlobalFiler]")
@click.option("--population", metavar="FILE|NAME", help="To draw people from. [a synthetic one]")
@click.option("--group", metavar="NAME", help="Which group of the population table.")
@click.option("--amounts", metavar="A,B,...", type=_numbers, default="100,50", help="One for each donor. [100,50]")
@click.option("--stains", metavar="N", type=int, default=1, help="Each has its own donors. [1]")
@click.option("--replicates", metavar="N", type=click.IntRange(1, 64), help="[2]")
@click.option(
    "--relative", metavar="NAME", multiple=True, help="Also write this relative of the first donor. Repeatable."
)
@click.option("--model", type=click.Choice(["discrete", "peak-height"]), default="discrete", help="[discrete]")
@click.option("--threshold", metavar="RFU", type=float, help="Peak-height model. [50]")
@options.by_key("--set", "NAME=VALUE", "A parameter, such as dropout=0.3 or mean_height=800,500.")
@click.option("--seed", metavar="N", type=int, default=1, help="[1]")
def simulate(
    folder: str,
    kit: str,
    population: str | None,
    group: str | None,
    amounts: list[float],
    replicates: int | None,
    model: str,
    **rest: Any,
) -> None:
    """Write simulated people and stains to FOLDER, with a case file and manifests."""
    from likeltd.formats.kit_tables import read_kit
    from likeltd.formats.readers import read_population
    from likeltd.models.parameters import parameters_for
    from likeltd.studies.scenarios import USUAL_PARAMETERS, write_simulation

    values: dict[str, Any] = USUAL_PARAMETERS[model] | (rest.pop("set") or {})
    if values.keys() & {"contribution", "proportions"}:
        raise InputError("Give the donors' shares with --amounts.")
    key = "dropout" if model == "discrete" else "mean_height"
    values[key] = values[key] if isinstance(values[key], list) else [values[key]] * (replicates or 2)
    if replicates not in (None, len(values[key])):
        raise InputError(f"{key} has {len(values[key])} values, for {replicates} replicates.")
    if rest["threshold"] is not None and model == "discrete":
        raise InputError("--threshold needs --model peak-height.")
    table = read_population(population, group) if population else None
    relatives = rest.pop("relative")
    write_simulation(
        folder,
        read_kit(kit),
        amounts,
        parameters_for(model, values),
        population=table,
        relationships=relatives,
        **options.given(rest),
    )
    origin = "" if table else " The population is synthetic."
    click.echo(f"Wrote {folder}.{origin} Try one of:")
    for words in (
        "evaluate {}/case.toml",
        "batch {}/cases.csv --output results",
        "validate {}/mixtures.csv --output study",
    ):
        click.echo("  likeltd " + words.format(folder))


_running = options.together(
    click.argument("manifest"),
    click.option("--output", metavar="FOLDER", required=True, help="For the results. Name it again to resume."),
    click.option("--workers", metavar="N", type=int, help="Local processes. Never changes a result. [all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, whose workers can read the files."),
    options.calling_options,
    options.population_options,
    options.model_options,
    click.option("--seed", metavar="N", type=int, help="For everything random. [1]"),
)


@contextmanager
def _workers(workers: int | None, scheduler: str | None) -> Iterator[dict[str, Any]]:
    from likeltd.studies.parallel import dask_cluster

    with progress_bar("Evaluating", "cases") as progress:
        if scheduler is None:
            yield {"workers": workers, "progress": progress}
        else:
            with dask_cluster(scheduler) as (executor, slots):
                yield {"workers": workers or slots, "executor": executor, "progress": progress}


@click.command()
@_running
@options.hypothesis_options
def batch(manifest: str, output: str, workers: int | None, scheduler: str | None, **settings: object) -> None:
    """Evaluate every case in MANIFEST, a table whose columns are `name` and the keys of a case file.

    Options are settings for every case. The exit status is 1 if any case failed.
    """
    from likeltd.studies.batches import run_batch

    with _workers(workers, scheduler) as how:
        found = run_batch(manifest, output, **how, **options.given(settings))
    emit(found.__repr__, [], [f"{one.name}: {one.message}" for one in found.errors[:20]])
    if found.errors:
        raise SystemExit(1)


@click.command()
@_running
@click.option("--non-donors", metavar="N", type=int, default=5, help="Random people for each mixture. [5]")
@click.option("--repeats", metavar="N", type=int, default=2, help="Further seeds for its smallest donor. [2]")
@click.option("--miscounts/--no-miscounts", default=True, help="Also assume one contributor more, and one fewer. [on]")
def validate(manifest: str, output: str, workers: int | None, scheduler: str | None, **settings: Any) -> None:
    """Study the mixtures in MANIFEST, whose columns `donors` and `amounts` give their true make-up.

    It writes report.html, study.json and trials.csv to the output folder. The exit status is 1 if
    any donor or non-donor could not be weighed.
    """
    from likeltd.formats.tables import as_csv
    from likeltd.inference.record import to_json
    from likeltd.report.pages import report_html
    from likeltd.studies.validation import validate as run_study

    with _workers(workers, scheduler) as how:
        study = run_study(manifest, output, **how, **options.given(settings))
    files = {
        "report.html": lambda: report_html(study),
        "study.json": lambda: to_json(study.to_dict()),
        "trials.csv": lambda: as_csv(study.rows()),
    }
    errors = [f"{trial.name}: {trial.message}" for trial in study.flagged if trial.status == "error"]
    notes = [*errors[:20], f"The report is {Path(output, 'report.html')}."]
    emit(study.__repr__, [(str(Path(output, name)), content) for name, content in files.items()], notes)
    if errors:
        raise SystemExit(1)


@click.command()
@click.option("--long", is_flag=True, help="Twenty times as many random cases.")
@click.option("--seed", metavar="N", type=int, default=1, help="[1]")
@click.option("--json", "json_file", metavar="FILE", help="Where to save the record. [likeltd-verify-DATE.json]")
def verify(long: bool, seed: int, json_file: str | None) -> None:
    """Check this installation: the kernels against the reference, and both against known answers.

    The exit status is 1 if any check fails.
    """
    from likeltd.inference.record import to_json
    from likeltd.verify.suite import verify as run_checks

    check_outputs([json_file], [])
    with progress_bar("Checking", "checks") as progress:
        found = run_checks(long=long, seed=seed, progress=progress)
    json_file = json_file or f"likeltd-verify-{found.date.replace(':', '')}.json"
    notes = [f"The record is saved as {json_file}."] * (json_file != "-")
    emit(found.__repr__, [(json_file, lambda: to_json(found.to_dict()))], notes)
    if not found.passed:
        raise SystemExit(1)
