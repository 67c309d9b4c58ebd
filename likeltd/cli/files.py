"""`likeltd calls`, `likeltd data` and `likeltd init`: the commands that prepare a case's files."""

from pathlib import Path

import click

from likeltd.cli import options
from likeltd.cli.output import check_outputs, emit
from likeltd.errors import InputError


@click.command()
@options.evidence_options
@click.option("--output", metavar="FILE", help="Write the calls in R likeLTD's format, to edit and read back.")
def calls(case_file: str | None, output: str | None, **settings: object) -> None:
    """List every peak that is not called present, with the reason."""
    from likeltd._text import table
    from likeltd.formats.r_calls import calls_csv

    analysis = options.read_analysis(case_file, settings)
    evidence = analysis.evidence
    check_outputs([output], [case_file, analysis.settings.evidence, analysis.settings.kit, *analysis.reference_files])
    rows = [
        (
            one.replicate,
            one.locus,
            ascii(one.allele)[1:-1],
            one.call,
            f"{one.reason} {one.detail}",
            f"{one.height or 0:g}",
        )
        for one in evidence.remarks
    ]
    headers = "Replicate", "Locus", "Allele", "Call", "Reason", "Height"
    emit(
        lambda: table(rows, headers, left=5) if rows else "Every peak is called present.",
        [(output, lambda: calls_csv(evidence))],
        [f"Replicates: {', '.join(run.name for run in evidence.replicates)}.", *evidence.notes],
        evidence.all_warnings(),
        always_warn=True,
    )


@click.command()
@click.argument("case_file", metavar="[CASE.toml]", type=click.Path(path_type=Path), default="case.toml")
def init(case_file: Path) -> None:
    """Write a commented case file to fill in."""
    from likeltd.formats.files import write_bytes

    if case_file.exists():
        raise InputError(f"{case_file} exists. Name another file.")
    write_bytes(case_file, Path(__file__).with_name("case_template.toml").read_bytes())
    click.echo(f"Wrote {case_file}. Fill it in, then run: likeltd evaluate {case_file}")


@click.group(invoke_without_command=True)
@click.pass_context
def data(context: click.Context) -> None:
    """Keep population tables under a name, for --population NAME."""
    if context.invoked_subcommand is None:
        context.invoke(list_tables)


@data.command("list")
def list_tables() -> None:
    """Show the tables and their groups."""
    from likeltd._text import table
    from likeltd.formats import store

    kept = store.stored()
    rows = [
        (name, "here", ", ".join(store.table_groups(kept[name])) or "-")
        if name in kept
        else (name, "not downloaded", "")
        for name in {**store.PUBLISHED, **kept}
    ]
    click.echo(f"{table(rows, ('Name', 'State', 'Groups'), left=3)}\n\nKept in {store.folder()}")


@data.command()
@click.argument("name")
@click.argument("file")
def add(name: str, file: str) -> None:
    """Keep a copy of the population table FILE under NAME."""
    from likeltd.formats import store

    click.echo(f"Kept as {store.add(name, file)}")


@data.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--from", "address", metavar="URL", help="A folder that mirrors the files. They are checked as usual.")
def download(names: tuple[str, ...], address: str | None) -> None:
    """Fetch R likeLTD's tables (GPL-3), and check their SHA-256.

    NAME is DNA17, SGMplus, Identifiler, NISTglobalfiler or NISTidentifiler.
    """
    from likeltd.formats import store

    for name in names:
        click.echo(f"Kept as {store.download(name, address or store.ADDRESS)}")
