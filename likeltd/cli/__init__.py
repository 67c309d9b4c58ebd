"""The command line: a thin layer over the API. Commands import the API only when they run."""

import gc
import io
import os
import sys
from typing import Any

import click

from likeltd._version import __version__
from likeltd.cli.evaluate import demo, evaluate
from likeltd.cli.files import calls, data, init
from likeltd.cli.match import match_strength, search
from likeltd.cli.studies import batch, simulate, validate, verify
from likeltd.cli.workflow import inspect, report, rerun, sensitivity
from likeltd.errors import InputError, LikeltdError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of the work

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except LikeltdError as error:
            click.echo(f"Error: {error}", err=True)
            raise SystemExit(2 if isinstance(error, InputError) else 1) from error


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from likeltd._core import TARGET

        click.echo(f"likeltd {__version__} ({TARGET} kernels)")
        context.exit()


@click.group(
    cls=_Commands,
    commands=[
        demo,
        init,
        data,
        calls,
        inspect,
        evaluate,
        sensitivity,
        report,
        rerun,
        match_strength,
        search,
        simulate,
        batch,
        validate,
        verify,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and the instruction set in use.",
)
def main() -> None:
    """Weigh mixed, low-template forensic DNA evidence.

    Exit status: 0 done, 2 bad input, 1 anything else.
    """


def run() -> None:
    """The program. A small fit takes less time than starting and ending a process, so trim both."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pools would only be started, never used
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects in a code page that lacks most names' letters
        sys.stdout.reconfigure(encoding="utf-8")
    gc.set_threshold(200_000)  # importing SciPy makes many objects and no garbage
    try:
        main(prog_name="likeltd")
    finally:
        gc.freeze()
