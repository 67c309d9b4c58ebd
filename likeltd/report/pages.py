"""Reports as single HTML pages. They hold no script, and load nothing from anywhere."""

import base64
import json
import threading
from collections.abc import Callable
from functools import cache, partial, reduce
from io import BytesIO
from operator import getitem
from typing import Any

import jinja2
import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from likeltd import _text
from likeltd._version import __version__
from likeltd.errors import InputError
from likeltd.formats.files import PathLike, write_text
from likeltd.inference.results import Result
from likeltd.report import plots, profile_plot, wording
from likeltd.studies import inspection
from likeltd.studies.completion import completed
from likeltd.studies.inspection import Inspection
from likeltd.studies.trials import Study

_STYLE = {"font.size": 8, "svg.hashsalt": "likeltd", "font.family": "DejaVu Sans"}
_LOCI_IN_A_FIGURE = 12
_DRAWING = threading.Lock()
"""Matplotlib's settings and fonts are shared by all threads."""


def _scientific(text: str) -> Markup:
    digits, _, exponent = text.partition("e")
    return (
        Markup("{}&nbsp;&times;&nbsp;10<sup>{}</sup>").format(digits, int(exponent))
        if exponent
        else Markup("{}").format(text)
    )


_FORMATS: dict[str, Callable[[Any], str]] = {
    "ratio": lambda log10: _scientific(_text.power_of_ten(abs(log10))),
    "bound": lambda value: _scientific(_text.upper_bound(value)),
    "small": lambda value: _scientific(f"{value:.3g}"),
}


def _figure_of(record: dict[str, Any], *path: str | int, style: str = "z.3f") -> Markup:
    """A number from the saved form of a result, marked with where it is there."""
    value: Any = reduce(getitem, path, record)  # type: ignore[arg-type]
    text = "n/a" if value is None else _FORMATS[style](value) if style in _FORMATS else format(value, style)
    return Markup('<span data-path="{}" data-style="{}">{}</span>').format(json.dumps(path), style, text)


def _image(draw: Callable[[Figure], object], width: float, height: float) -> str:
    with _DRAWING, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure, out = Figure((width, height), layout="constrained"), BytesIO()
        draw(figure)
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    return "data:image/svg+xml;base64," + base64.b64encode(out.getvalue()).decode()


def _plot(function: Callable[..., object], *arguments: object, size: tuple[float, float] = (3.4, 2.4)) -> str:
    return _image(lambda figure: function(*arguments, ax=figure.add_subplot()), *size)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("likeltd.report")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.globals.update(plot=_plot, plots=plots, wording=wording, version=__version__)
    return templates


def _profile_images(found: Inspection) -> list[str]:
    """In pieces that each fit on a page."""
    case, people = found.case, found.people
    height = profile_plot.panel_height(case, people)
    step = profile_plot.COLUMNS * max(1, min(_LOCI_IN_A_FIGURE // profile_plot.COLUMNS, int(8 / height)))
    pieces = [case.loci[start : start + step] for start in range(0, len(case.loci), step)]
    return [
        _image(
            partial(profile_plot.profile, case, people, loci), 7, 0.3 + height * -(-len(loci) // profile_plot.COLUMNS)
        )
        for loci in pieces
    ]


def report_html(subject: Result | Inspection | Study) -> str:
    if isinstance(subject, Inspection):
        values: dict[str, Any] = {"found": subject, "images": _profile_images(subject), "key": inspection.KEY}
        return _templates().get_template("inspection.html").render(values)
    if isinstance(subject, Study):
        return _templates().get_template("study.html").render(study=subject)
    record = subject.to_dict()
    return _templates().get_template("result.html").render(result=subject, r=record, n=partial(_figure_of, record))


def write_report(subject: Result | Inspection | Study, path: PathLike) -> None:
    """Save a result, an inspection or a study as one HTML page.

    A result first gets its error rate and likely genotypes, if it lacks them. Nothing is refitted.
    """
    if not isinstance(subject, Result | Inspection | Study):
        raise InputError("A report is of a result, an inspection or a study. To open a saved result, use read_result.")
    subject = completed(subject) if isinstance(subject, Result) else subject
    sources = () if isinstance(subject, Study) else subject.case.sources
    write_text(path, report_html(subject), [source.path for source in sources])
