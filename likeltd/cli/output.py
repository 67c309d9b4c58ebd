"""Progress and notes go to standard error; results go to standard output or to files."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from likeltd.errors import InputError

PROGRESS_DELAY = 1.0
"""Seconds before a progress bar appears."""


@contextmanager
def progress_bar(label: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the work done and planned. The bar shows only on a terminal."""
    started = time.monotonic()
    bars: list[Any] = []

    def update(done: int, planned: int) -> None:
        if not bars and time.monotonic() - started >= PROGRESS_DELAY and sys.stderr.isatty():
            from tqdm import tqdm

            bars.append(tqdm(desc=label, unit=f" {unit}", initial=done, total=planned, leave=False))
        for bar in bars:
            bar.total = planned
            bar.update(done - bar.n)

    try:
        yield update
    finally:
        for bar in bars:
            bar.close()


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse outputs that clash, before any work is done."""
    from pathlib import Path

    from likeltd.formats.files import check_output

    wanted = [path for path in outputs if path is not None]
    if len({Path(path).resolve() for path in wanted}) < len(wanted):
        raise InputError("Two outputs have the same name. Give each its own.")
    given = [path for path in inputs if path]
    for path in wanted:
        if path != "-":
            check_output(path, given)


def usual_files(
    subject: Any, json_file: str | None, csv_file: str | None, report: str | None = None
) -> list[tuple[str | None, Callable[[], str]]]:
    """For `emit`: the JSON, the CSV and the report of anything that has them."""
    from likeltd.formats.tables import as_csv
    from likeltd.inference.record import to_json

    def page() -> str:
        from likeltd.report.pages import report_html

        return report_html(subject)

    return [(json_file, lambda: to_json(subject.to_dict())), (csv_file, lambda: as_csv(subject.rows())), (report, page)]


def emit(
    text: Callable[[], str],
    files: Iterable[tuple[str | None, Callable[[], str]]],
    notes: Iterable[str] = (),
    warnings: Iterable[str] = (),
    always_warn: bool = False,
) -> None:
    """Write each file that is wanted. `text` is printed unless one of them takes standard output.

    Unless `always_warn`, the text is taken to hold the warnings, which a terminal then need not show twice.
    """
    from likeltd.formats.files import write_text

    for note in notes:
        click.echo(f"Note: {note}", err=True)
    wanted = {path: content for path, content in files if path is not None}
    piped = wanted.pop("-", None)
    click.echo(piped() if piped else text(), nl=not piped)
    if always_warn or piped or not sys.stdout.isatty():
        for warning in warnings:
            click.echo(f"WARNING: {warning}", err=True)
    for path, content in wanted.items():
        write_text(path, content())
