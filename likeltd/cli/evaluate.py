"""`likeltd evaluate` and `likeltd demo`."""

from pathlib import Path

import click

from likeltd.cli import options
from likeltd.cli.output import check_outputs, emit, progress_bar
from likeltd.errors import InputError


@click.command()
@options.case_options
@options.hypothesis_options
@options.model_options
@click.option("--parameters", metavar="FILE", help="Do not fit: give the likelihoods at these values.")
@click.option("--method", metavar="gradient|annealing", help="How to maximise. [gradient]")
@click.option("--annealing-steps", metavar="N", type=int, help="For --method annealing. [5000]")
@options.search_options
@options.json_option
def evaluate(case_file: str | None, json_file: str | None, **settings: object) -> None:
    """Compute the weight of evidence.

    Options take the place of the case file's settings.
    """
    from likeltd.inference.summary import result_text

    analysis = options.read_analysis(case_file, settings)
    inputs = [case_file, analysis.settings.parameters, *(source.path for source in analysis.case.sources)]
    check_outputs([json_file], inputs)
    with progress_bar("Fitting", "climbs") as progress:
        result = analysis.evaluate(progress)
    emit(lambda: result_text(result, notes=False), [(json_file, result.to_json)], result.notes, result.warnings)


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
