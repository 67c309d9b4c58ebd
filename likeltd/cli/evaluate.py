"""`likeltd evaluate` and `likeltd demo`."""

from functools import partial
from pathlib import Path

import click

from likeltd.cli import options
from likeltd.cli.output import check_outputs, emit, progress_bar, usual_files
from likeltd.errors import InputError


@click.command()
@options.case_options
@options.hypothesis_options
@options.model_options
@click.option("--parameters", metavar="FILE", help="Do not fit: give the likelihoods at these values.")
@click.option("--method", metavar="gradient|annealing", help="How to maximise. [gradient]")
@click.option("--annealing-steps", metavar="N", type=int, help="For --method annealing. [5000]")
@options.search_options
@click.option(
    "--error-rate/--no-error-rate", default=True, help="How often a non-contributor matches as strongly. [on]"
)
@options.binning_options
@click.option("--refits", metavar="N", type=int, help="Also refit with N random non-contributors in Q's place.")
@click.option("--save-genotypes", metavar="FILE", help="Write the defence's probabilistic genotypes as CSV.")
@click.option("--likely-genotypes", is_flag=True, help="Show the defence's most likely genotypes.")
@options.table_outputs
@options.report_option
def evaluate(
    case_file: str | None,
    error_rate: bool,
    resolution: float,
    floor: float | None,
    refits: int | None,
    save_genotypes: str | None,
    likely_genotypes: bool,
    json_file: str | None,
    csv_file: str | None,
    report: str | None,
    **settings: object,
) -> None:
    """Compute the weight of evidence.

    Options take the place of the case file's settings.
    """
    from likeltd.formats.genotype_tables import genotypes_csv
    from likeltd.inference.posteriors import probabilistic_genotypes
    from likeltd.inference.summary import genotypes_text, result_text
    from likeltd.studies.completion import completed
    from likeltd.studies.non_contributors import with_refits

    analysis = options.read_analysis(case_file, settings)
    check_outputs([json_file, csv_file, report, save_genotypes], analysis.inputs)
    with progress_bar("Fitting", "climbs") as progress:
        result = analysis.evaluate(progress)
    genotypes = bool(likely_genotypes or json_file or report)
    result = completed(result, error_rate=error_rate, genotypes=genotypes, resolution=resolution, floor=floor)
    if refits is not None:
        with progress_bar("Refitting", "people") as progress:
            result = with_refits(result, refits, workers=analysis.settings.threads, progress=progress)

    files = usual_files(result, json_file, csv_file, report)
    files.append((save_genotypes, lambda: genotypes_csv(probabilistic_genotypes(result.defence))))
    shown = [genotypes_text] * likely_genotypes + [partial(result_text, notes=False)]
    emit(lambda: "\n\n".join(part(result) for part in shown), files, result.notes, result.warnings)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="likeltd-demo")
@click.pass_context
def demo(context: click.Context, folder: Path) -> None:
    """Write a small example case to FOLDER and evaluate it.

    Its people and its population are synthetic. FOLDER is likeltd-demo unless you name one.
    """
    from likeltd.formats.files import write_text

    files = {folder / file.name: file.read_bytes() for file in Path(__file__).with_name("demo").iterdir()}
    try:
        if changed := [path for path, data in files.items() if path.exists() and path.read_bytes() != data]:
            raise InputError(f"{changed[0]} exists and is not the demo's. Name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use the folder {folder}: {error.strerror}.") from error
    for path, data in files.items():
        write_text(path, data.decode())
    click.echo(f"Wrote a synthetic case. To run it again: likeltd evaluate {folder / 'case.toml'}", err=True)
    context.invoke(evaluate, case_file=str(folder / "case.toml"))
