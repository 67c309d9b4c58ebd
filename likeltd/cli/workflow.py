"""The commands around an evaluation: `inspect`, `sensitivity`, `report` and `rerun`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from likeltd.cli import options
from likeltd.cli.output import check_outputs, emit, progress_bar, usual_files

if TYPE_CHECKING:
    from likeltd.inference.analysis import Analysis
    from likeltd.profiles.populations import Population


@click.command()
@options.case_options
@click.option("--fit", is_flag=True, help="Also fit each plausible number of contributors, by default with drop-in.")
@options.relative_options
@options.model_options
@options.search_options
@options.table_outputs
@options.report_option
def inspect(
    case_file: str | None,
    fit: bool,
    json_file: str | None,
    csv_file: str | None,
    report: str | None,
    **settings: object,
) -> None:
    """Look at the alleles before any evaluation, and see how many contributors they need."""
    from likeltd.formats.case_file import stated
    from likeltd.studies.count_fits import with_count_fits
    from likeltd.studies.inspection import Inspection

    analysis = options.read_analysis(case_file, settings)
    check_outputs([json_file, csv_file, report], analysis.inputs)
    found = Inspection(analysis.case)
    if fit:
        relative = stated(analysis.settings, "relationship", "relative_of")
        with progress_bar("Fitting", "climbs") as progress:
            search = stated(analysis.settings, "seed", "backend", "threads")
            found = with_count_fits(found, analysis.options(), relative, progress=progress, **search)
    files = usual_files(found, json_file, csv_file, report)
    emit(found.__repr__, files, found.notes, analysis.case.evidence.all_warnings(), always_warn=True)


def _other_populations(analysis: Analysis, others: tuple[str, ...]) -> list[Population]:
    """Those that are named, or else the table's other groups."""
    from likeltd.formats import store
    from likeltd.formats.readers import read_population

    settings = analysis.settings
    if others:
        return [read_population(table, group or None) for table, _, group in (text.partition("::") for text in others)]
    table = store.locate(str(settings.population))
    groups = [group for group in store.table_groups(table) if group != analysis.population.name]
    return [read_population(table, group, settings.population_size) for group in groups]


@click.command()
@options.case_options
@click.option(
    "--also", metavar="TABLE|TABLE::GROUP", multiple=True, help="Another population. [the table's other groups]"
)
@options.hypothesis_options
@options.model_options
@options.search_options
@options.table_outputs
def sensitivity(
    case_file: str | None, also: tuple[str, ...], json_file: str | None, csv_file: str | None, **settings: object
) -> None:
    """Show how the WoE changes with the population, Fst, relatives, unknowns and the model."""
    from likeltd.studies.sensitivity import sensitivity as vary

    analysis = options.read_analysis(case_file, settings)
    populations = _other_populations(analysis, also) if analysis.hypotheses else []
    check_outputs([json_file, csv_file], [*analysis.inputs, *(one.source.path for one in populations if one.source)])
    with progress_bar("Fitting", "climbs") as progress:
        base = analysis.evaluate(progress)
    with progress_bar("Varying", "analyses") as progress:
        found = vary(base, populations, workers=analysis.settings.threads, progress=progress)
    emit(found.__repr__, usual_files(found, json_file, csv_file), base.notes, base.warnings, always_warn=True)


@click.command()
@click.argument("result_file", metavar="RESULT.json")
@click.argument("report_file", metavar="REPORT.html")
def report(result_file: str, report_file: str) -> None:
    """Draw the report of a saved result, without refitting."""
    from likeltd.inference.restoring import read_result
    from likeltd.studies.completion import completed

    result = completed(read_result(result_file))
    check_outputs([report_file], [result_file, *(source.path for source in result.case.sources)])
    emit(lambda: f"Writing {report_file}", usual_files(result, None, None, report_file))


@click.command()
@click.argument("result_file", metavar="RESULT.json")
@click.option("--backend", metavar="fast|reference", help="For the likelihoods at the saved parameters. [as saved]")
@click.option("--threads", metavar="N", type=int, help="Never changes a result. [all cores]")
def rerun(result_file: str, backend: str | None, threads: int | None) -> None:
    """Recompute a saved result and compare. The exit status is 0 only if it agrees."""
    from likeltd.studies.rerun import rerun as recompute

    with progress_bar("Fitting", "climbs") as progress:
        found = recompute(result_file, backend=backend, threads=threads, progress=progress)
    emit(found.__repr__, [], found.notes)
    if not found.agrees:
        raise SystemExit(1)
