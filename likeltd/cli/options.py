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


def _keyed(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    """`35` or `blue=35`, and `back=0.15,0.05`, as a table."""
    values: dict[str, Any] = {}
    for text in given:
        key, _, numbers = text.rpartition("=")
        try:
            parts = [float(part) for part in numbers.split(",")]
        except ValueError as error:
            raise click.BadParameter(f"{numbers!r} is not a number.") from error
        if (key := key.strip() or "default") in values:
            raise click.BadParameter(f"{key} is given twice.")
        if len(parts) > 1 and option.name not in ("stutter_rule", "set"):
            raise click.BadParameter(f"{numbers!r} must be one number, with a full stop for any decimals.")
        values[key] = parts[0] if len(parts) == 1 else parts
    return values or None


def _only(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> str | None:
    if len(given) > 1:
        raise click.BadParameter("give it once. A stain's replicates go in one file.")
    return given[0] if given else None


def by_key(name: str, metavar: str, text: str) -> Callable[[F], F]:
    return click.option(name, metavar=metavar, multiple=True, callback=_keyed, help=f"{text} Repeatable.")


calling_options = together(
    click.option("--kit", metavar="NAME|FILE", help="Fragment lengths and dyes."),
    _many("--exclude-locus", "NAME", "Leave this locus out."),
    by_key("--threshold", "RFU", "Required with peak heights. Also blue=35 or SE33=50."),
    by_key("--uncertain-from", "RFU", "Peaks from here up to the threshold are uncertain."),
    by_key("--stutter-rule", "KIND=SHARE", "Such as back=0.15, or back=0.15,0.05 for absent under 5%."),
    click.option("--stutter-filtered", is_flag=True, default=None, help="The export has had its stutter removed."),
    click.option("--drop-off-ladder", is_flag=True, default=None, help="Leave out OL peaks, and list them."),
)
evidence_options = together(
    click.argument("case_file", metavar="[CASE.toml]", required=False),
    click.option("--evidence", metavar="FILE", multiple=True, callback=_only, help="The crime scene profile."),
    _many("--sample", "PATTERN", "Which of its samples are this stain's replicates, such as `*_3D3`."),
    calling_options,
)
population_options = together(
    click.option("--population", metavar="FILE|NAME", help="Allele counts or frequencies. No default."),
    click.option("--group", metavar="NAME", help="Which group of the population table."),
    click.option("--population-size", metavar="N", type=int, help="Alleles sampled, for a table of frequencies."),
    click.option("--min-frequency", metavar="P", type=float, help="For frequencies of unknown size. [0.001]"),
)
stain_options = together(
    evidence_options,
    _many("--references", "FILE", "Reference profiles."),
    _many("--known", "NAME", "Someone who contributes under both hypotheses."),
    _many("--non-contributor", "NAME", "Someone who is typed, and contributes under neither."),
    population_options,
)
case_options = together(stain_options, _many("--queried", "NAME", "The person whose contribution is disputed."))
model_options = together(
    click.option("--model", metavar="discrete|peak-height", help="Required with peak heights."),
    click.option("--dropin/--no-dropin", default=None, help="Model drop-in. [off if discrete, on with peak heights]"),
    click.option("--degradation/--no-degradation", default=None, help="Model degradation. [on]"),
    click.option("--fst", metavar="F", type=float, help="Coancestry coefficient. [0.02]"),
    click.option(
        "--coancestry",
        metavar="queried|full",
        help="Balding 2013, or Balding-Nichols. [queried if discrete, else full]",
    ),
    click.option("--adj", metavar="N", type=float, help="Sampling adjustment. [1]"),
    click.option("--power", metavar="BETA", type=float, help="Fix the dropout model's power. [fitted]"),
    click.option(
        "--stutter", metavar="KINDS", help="Peak-height model: of back,forward,double, or none. [back,forward]"
    ),
    click.option("--dropin-probability", metavar="C", type=float, help="Peak-height model. [0.05]"),
    click.option("--dropin-decay", metavar="RATE", type=float, help="Of drop-in heights, per RFU. [0.01]"),
    click.option("--shared-height", is_flag=True, default=None, help="Give the replicates one mean height."),
    click.option("--pooling/--no-pooling", default=None, help="Pool the alleles that have no peak. [on]"),
)
relative_options = together(
    click.option(
        "--relationship",
        metavar="NAME",
        help="X to Q: unrelated, parent, child, sibling, half-sibling, uncle, half-uncle, grandparent or cousin.",
    ),
    click.option("--relative-of", metavar="NAME", help="Whose relative X is. [the queried person]"),
    click.option("--linkage/--no-linkage", default=None, help="Model linked loci for a relative. [on]"),
)
hypothesis_options = together(
    click.option("--unknowns", metavar="N", type=int, help="Unprofiled contributors besides Q or X. Required."),
    relative_options,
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
table_outputs = together(json_option, click.option("--csv", "csv_file", metavar="FILE", help="Save the main table."))
report_option = click.option("--report", metavar="FILE.html", help="Write a self-contained page that prints well.")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value not in (None, ())}


def read_analysis(case_file: str | None, options: Mapping[str, object]) -> Analysis:
    """The case file's settings, with the options that were given in their place."""
    from likeltd.inference.analysis import read_case_file

    return read_case_file(case_file, **given(options))
