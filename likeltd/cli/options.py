"""The options that commands share. Each is named as the case file's key of the same meaning."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from likeltd.inference.analysis import Analysis

F = TypeVar("F", bound=Callable[..., Any])


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _many(name: str, metavar: str, text: str) -> Callable[[F], F]:
    return click.option(name, metavar=metavar, multiple=True, help=f"{text} Repeatable.")


stain_options = together(
    click.argument("case_file", metavar="[CASE.toml]", required=False),
    click.option("--evidence", metavar="FILE", help="The crime scene profile."),
    _many("--references", "FILE", "Reference profiles."),
    _many("--known", "NAME", "Someone who contributes under both hypotheses."),
    _many("--non-contributor", "NAME", "Someone who is typed, and contributes under neither."),
    click.option("--population", metavar="FILE", help="Allele counts or frequencies. No default."),
    click.option("--group", metavar="NAME", help="Which group of the population table."),
    click.option("--population-size", metavar="N", type=int, help="Alleles sampled, for a table of frequencies."),
    click.option("--min-frequency", metavar="P", type=float, help="For frequencies of unknown size. [0.001]"),
    click.option("--kit", metavar="NAME", help="Fragment lengths, in place of the population table's."),
    _many("--exclude-locus", "NAME", "Leave this locus out."),
)
case_options = together(stain_options, _many("--queried", "NAME", "The person whose contribution is disputed."))
model_options = together(
    click.option("--dropin/--no-dropin", default=None, help="Model drop-in. [off]"),
    click.option("--fst", metavar="F", type=float, help="Coancestry coefficient. [0.02]"),
    click.option("--coancestry", metavar="queried|full", help="Balding 2013, or Balding-Nichols. [queried]"),
    click.option("--adj", metavar="N", type=float, help="Sampling adjustment. [1]"),
    click.option("--power", metavar="BETA", type=float, help="Fix the dropout model's power. [fitted]"),
)
hypothesis_options = together(
    click.option("--unknowns", metavar="N", type=int, help="Unprofiled contributors besides Q or X. Required."),
    click.option(
        "--relationship",
        metavar="NAME",
        help="X to Q: unrelated, parent, child, sibling, half-sibling, uncle, half-uncle, grandparent or cousin.",
    ),
    click.option("--relative-of", metavar="NAME", help="Whose relative X is. [the queried person]"),
    click.option("--linkage/--no-linkage", default=None, help="Model linked loci for a relative. [on]"),
)
search_options = together(
    click.option("--backend", metavar="fast|reference", help="Compiled kernels, or the readable Python. [fast]"),
    click.option("--threads", metavar="N", type=int, help="Never changes a result. [all cores]"),
    click.option("--seed", metavar="N", type=int, help="For everything random. [1]"),
)


def _floor(text: str) -> float | None:
    return None if str(text).lower() in ("none", "-inf") else float(text)


binning_options = together(
    click.option("--resolution", metavar="BANS", type=float, default=0.001, help="The width of a bin. [0.001]"),
    click.option("--floor", metavar="BANS|none", type=_floor, default="-2", help="Of a locus's strength. [-2]"),
)
json_option = click.option("--json", "json_file", metavar="FILE", help="Save the result; - is standard output.")


def read_analysis(case_file: str | None, options: Mapping[str, object]) -> Analysis:
    """The case file's settings, with the options that were given in their place."""
    from likeltd.inference.analysis import read_case_file

    return read_case_file(case_file, **{key: value for key, value in options.items() if value not in (None, ())})
