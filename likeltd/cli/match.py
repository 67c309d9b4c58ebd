"""`likeltd match-strength` and `likeltd search`."""

from typing import Any

import click

from likeltd.cli import options
from likeltd.cli.output import check_outputs, emit, progress_bar, usual_files
from likeltd.errors import InputError


@click.command("match-strength")
@click.option("--genotypes", metavar="FILE", required=True, help="CSV of locus, allele1, allele2, prior, posterior.")
@click.option("--contributor", metavar="NAME", multiple=True, help="Only this one of the file's. Repeatable.")
@options.binning_options
@click.option("--bins", metavar="centred|left", default="centred", help="Where a bin's value lies. [centred]")
@click.option("--at", metavar="BANS", type=float, help="Give the error rate at this strength.")
@click.option("--references", metavar="FILE", help="Give it at the strength of the --queried profile in this file.")
@click.option("--queried", metavar="NAME", help="Needed if that file has several people, and none is queried.")
@options.json_option
def match_strength(
    genotypes: str,
    contributor: tuple[str, ...],
    at: float | None,
    references: str | None,
    queried: str | None,
    json_file: str | None,
    **binning: Any,
) -> None:
    """Compute match-strength distributions from probabilistic genotypes."""
    from likeltd._values import listing, number, one_of
    from likeltd.formats.genotype_tables import read_genotypes
    from likeltd.formats.readers import read_references
    from likeltd.match.overview import overview

    check_outputs([json_file], [genotypes, references])
    people = {genotype.name: genotype for genotype in read_genotypes(genotypes)}
    chosen = [people[one_of(name, people, "--contributor")] for name in dict.fromkeys(contributor or people)]
    if (references and at is not None) or (queried and not references):
        raise InputError("Give either --at, or --references with --queried.")
    if references:
        profiles = read_references(references)
        marked = [one for one in profiles if one.role == "queried"] or profiles
        if len(wanted := [one for one in profiles if one.name == queried] if queried else marked) != 1:
            raise InputError(f"Choose one reference with --queried: {listing(one.name for one in profiles)}.")
        found = overview(chosen, wanted[0], **binning)
    else:
        found = overview(chosen, None if at is None else number(at, "--at"), **binning)
    emit(found.__repr__, usual_files(found, json_file, None), found.notes)


@click.command()
@options.stain_options
@click.option("--database", metavar="FILE", required=True, help="The profiles to search.")
@click.option("--contributors", metavar="N", type=int, required=True, help="In all, known people included.")
@click.option("--top", metavar="N", type=int, default=20, help="How many hits to list. [20]")
@click.option("--refit", metavar="N", type=int, default=5, help="How many of them to refit to a WoE. [5]")
@options.model_options
@options.search_options
@options.table_outputs
def search(
    case_file: str | None,
    database: str,
    contributors: int,
    top: int,
    refit: int,
    json_file: str | None,
    csv_file: str | None,
    **settings: object,
) -> None:
    """Rank a database of profiles against each contributor to a stain."""
    from likeltd.formats.case_file import stated
    from likeltd.formats.databases import read_database
    from likeltd.match.search import search as run_search
    from likeltd.models.hypotheses import stain_hypothesis

    analysis = options.read_analysis(case_file, settings)
    check_outputs([json_file, csv_file], [database, *analysis.inputs])
    hypothesis = stain_hypothesis(analysis.case, contributors, **analysis.options())
    profiles = read_database(database)
    with progress_bar("Fitting", "climbs") as progress:
        how = stated(analysis.settings, "seed", "backend", "threads")
        found = run_search(hypothesis, profiles, top=top, refit=refit, progress=progress, **how)
    emit(found.__repr__, usual_files(found, json_file, csv_file), found.notes, found.warnings)
