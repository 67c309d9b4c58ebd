"""Matplotlib figures. Each function draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from matplotlib.axes import Axes

from likeltd._core.layout import Floats
from likeltd._reference.problem import Penalties
from likeltd.errors import InputError, NumericalError
from likeltd.inference.likelihoods import likelihood
from likeltd.inference.results import Likelihood, Result
from likeltd.models.hypotheses import defence_hypothesis, prosecution_hypothesis
from likeltd.models.parameters import AnyParameters, Parameters, given_values
from likeltd.profiles.case import Case
from likeltd.profiles.evidence import Evidence, Replicate
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile
from likeltd.studies.calibration import recalibrated
from likeltd.studies.trials import Study

if TYPE_CHECKING:
    from likeltd.match.distributions import Distribution

FOR, AGAINST = "#1f5fa8", "#c8501e"
"""Blue for contributors and for the prosecution; orange for non-contributors and for the defence."""


def literal(text: str) -> str:
    """Keeps Matplotlib from reading a name as mathematics."""
    return text.replace("$", r"\$")


def _axes(ax: Axes | None, **labels: Any) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(**labels)
    return ax


def locus_woe(result: Result, ax: Axes | None = None) -> Axes:
    """Each locus's share of the WoE."""
    ax = _axes(ax, xlabel="WoE (bans)")
    woes = np.nan_to_num(list(result.loci.values()), nan=0, neginf=0)
    ax.barh(list(map(literal, result.loci)), woes, color=np.where(woes < 0, AGAINST, FOR))
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_ylim(len(woes) - 0.4, -0.6)
    return ax


def histograms(non_contributor: Mapping[int, float], contributor: Mapping[int, float], ax: Axes | None = None) -> Axes:
    """Two match-strength distributions, as masses by the left edges of one-ban bins (Perlin 2018, Figure 13)."""
    ax = _axes(ax, xlabel="Match strength (bans)", ylabel="Probability")
    for masses, colour, label in (
        (non_contributor, AGAINST, "Non-contributor"),
        (contributor, FOR, "True contributor"),
    ):
        if seen := [edge for edge, mass in masses.items() if mass > 1e-5]:
            edges = range(min(seen), max(seen) + 2)
            ax.stairs(
                [masses.get(edge, 0) for edge in edges[:-1]], edges, fill=True, alpha=0.6, color=colour, label=label
            )
    ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def composite_histograms(non_contributor: "Distribution", contributor: "Distribution", ax: Axes | None = None) -> Axes:
    """Two match-strength distributions in one-ban bins."""
    pairs = [one.histogram(1.0) for one in (non_contributor, contributor)]
    first, second = (dict(zip(map(round, edges), masses, strict=True)) for edges, masses in pairs)
    return histograms(first, second, ax)


def error_rate(result: Result, ax: Axes | None = None) -> Axes:
    """The distributions of the contributor whom the disputed person matches best, and where that person falls."""
    if (rate := result.error_rate) is None:
        raise InputError("This result has no error rate. Add one with likeltd.with_error_rate.")
    shape = next(one for one in rate.distributions if one.name == rate.contributor)
    first, second = (dict(enumerate(one.masses, one.first)) for one in (shape.non_contributor, shape.contributor))
    ax = histograms(first, second, ax)
    if np.isfinite(rate.strength):
        ax.axvline(rate.strength, color="black", linestyle="--", label="The disputed person")
        ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def cdf(distribution: "Distribution", ax: Axes | None = None) -> Axes:
    """Perlin 2018, Figures 1 and 2."""
    ax = _axes(ax, xlabel="Match strength (bans)", ylabel="Cumulative probability")
    xs = distribution.strengths[:: max(len(distribution.pmf) // 5000, 1)]
    ax.step(xs, distribution.cdf(xs), where="pre", color=FOR)
    return ax


def pmf(distribution: "Distribution", ax: Axes | None = None) -> Axes:
    """The probability of each bin of a match-strength distribution."""
    ax = _axes(ax, xlabel="Match strength (bans)", ylabel=f"Probability in a bin of {distribution.resolution:g} ban")
    ax.plot(distribution.strengths, distribution.pmf, drawstyle="steps-mid", linewidth=0.6, color=FOR)
    return ax


def peak_heights(fitted: Likelihood, ax: Axes | None = None) -> Axes:
    """Each peak's height against what the other peaks lead one to expect."""
    if fitted.check is None:
        raise InputError("This needs one side of a peak-height result.")
    ax = _axes(ax, xlabel="Expected height (RFU)", ylabel="Observed height (RFU)", xscale="log", yscale="log")
    for peaks, style in (
        (fitted.check.peaks, {"c": FOR, "s": 6}),
        (fitted.check.outliers, {"c": AGAINST, "marker": "x"}),
    ):
        ax.scatter([peak.expected for peak in peaks], [peak.height for peak in peaks], **style)
    ax.axline((100, 100), (1000, 1000), color="grey", linewidth=0.6)
    ax.minorticks_off()
    return ax


def lr_against_dropout(frequency: float = 0.1, ax: Axes | None = None) -> Axes:
    """Balding 2013, Figure 2: Q is AB, both alleles have this frequency, and [B] is uncertain."""
    ax = _axes(ax, xlabel="Dropout probability D", ylabel="Likelihood ratio", yscale="log", ylim=(0.1, 100))
    population = Population("Figure 2", {"TH01": {6: frequency, 7: frequency, 8: 1 - 2 * frequency}})
    calls, dropouts = {"AB": ("6 7", ""), "A[B]": ("6", "7"), "A": ("6", "")}, np.linspace(0.005, 0.995, 60)
    for (name, first), colour in zip(calls.items(), ("black", AGAINST, FOR), strict=True):
        for runs, style in (([first], "-"), ([first, calls["A[B]"]], "--")):
            evidence = Evidence(
                Replicate(str(n), {"TH01": sure}, {"TH01": unsure}) for n, (sure, unsure) in enumerate(runs)
            )
            case = Case(evidence, [Profile("Q", {"TH01": "6 7"}, "queried")], population)
            sides = prosecution_hypothesis(case, 0, fst=0), defence_hypothesis(case, 0, fst=0)
            logs = [
                [likelihood(side, Parameters(dropout=d, degradation=0)).loci["TH01"] for d in dropouts]
                for side in sides
            ]
            ax.plot(
                dropouts,
                10 ** np.subtract(logs[0], logs[1]),
                style,
                color=colour,
                label=name + " + A[B]" * (len(runs) > 1),
            )
    ax.legend(frameon=False, ncols=3)
    return ax


def dropout_against_dose(
    doses: Iterable[float] = (0.5, 0.8, 1, 1.2, 2), power: float = Penalties.power_mean, ax: Axes | None = None
) -> Axes:
    """Balding 2013, Figure 3."""
    ax = _axes(ax, xlabel="Dropout of a unit dose, D(1)", ylabel="Dropout of dose k, D(k)")
    unit = np.linspace(0, 1, 201)
    for dose in doses:
        ax.plot(unit, scipy.special.expit(power * np.log(dose) + scipy.special.logit(unit)), label=f"k = {dose:g}")
    ax.legend(frameon=False)
    return ax


def _with_value(parameters: AnyParameters, name: str, value: float) -> AnyParameters:
    kind, _, key = name.partition(":")
    values = given_values(parameters)
    old = values.get(kind)
    if key and isinstance(old, list) and key.isdigit() and 1 <= int(key) <= len(old):
        old[int(key) - 1] = value
    elif key and isinstance(old, dict) and key in old:
        if kind == "proportions":  # the others keep their ratios
            old.update({other: share * (1 - value) / (1 - old[key]) for other, share in old.items() if other != key})
        old[key] = value
    elif isinstance(old, float) and not key:
        values[kind] = value
    else:
        raise InputError(f"There is no parameter {name!r}. Write, for example, power, dropout:1 or degradation:X.")
    if kind == "dropout":
        values.pop("dropout_log_odds", None)
    return type(parameters)(**values)


def likelihood_surface(
    fitted: Likelihood, x: str, xs: Sequence[float], y: str, ys: Sequence[float], ax: Axes | None = None
) -> Axes:
    """Over two parameters, such as `dropout:1` and `contribution:U1`, with the others as they were fitted."""
    if (parameters := fitted.parameters) is None:
        raise InputError("This hypothesis was not fitted.")

    def height(across: float, up: float) -> float:
        try:
            return likelihood(
                fitted.hypothesis, _with_value(_with_value(parameters, x, across), y, up)
            ).log10_likelihood
        except NumericalError:
            return np.nan

    heights = np.array([[height(across, up) for across in xs] for up in ys]) - fitted.log10_likelihood
    ax = _axes(ax, xlabel=literal(x), ylabel=literal(y))
    filled = ax.contourf(xs, ys, heights, [-8, -4, -2, -1, -0.5, -0.1, 0.01], extend="min", cmap="Blues")
    ax.figure.colorbar(filled, ax=ax, label="log10 likelihood, less the maximum")
    return ax


def _finite(woes: Iterable[float]) -> Floats:
    return np.array([woe for woe in woes if np.isfinite(woe)])


def tippett(donors: Sequence[float], others: Sequence[float], ax: Axes | None = None) -> Axes:
    """The share of the donors' and of the non-donors' WoEs that reach each value."""
    ax = _axes(ax, xlabel="WoE (bans)", ylabel="Share at or above")
    for woes, colour, label in ((donors, FOR, "Donors"), (others, AGAINST, "Non-donors")):
        ordered = np.sort(_finite(woes))
        ax.step(ordered, np.arange(len(ordered), 0, -1) / max(len(woes), 1), where="pre", color=colour, label=label)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.legend(frameon=False)
    return ax


def calibration(donors: Sequence[float], others: Sequence[float], ax: Axes | None = None) -> Axes:
    """The WoE that the study supports against the WoE reported, where donors and non-donors overlap."""
    ax = _axes(ax, xlabel="WoE reported (bans)", ylabel="WoE supported (bans)", xlim=(-4, 4), ylim=(-4, 4))
    ax.axline((0, 0), slope=1, color="grey", linewidth=0.6)
    if len(donors) and len(others):
        reported, supported = recalibrated(donors, others)
        ax.plot(reported, supported.clip(-9, 9), drawstyle="steps-mid", color=FOR)
    return ax


def woe_against(study: Study, what: str = "amount", ax: Axes | None = None) -> Axes:
    """`what` is `amount` or `contributors`."""
    ax = _axes(ax, xlabel="Template amount" if what == "amount" else "Contributors", ylabel="WoE (bans)")
    rng = np.random.default_rng(0)
    for is_donor, colour, label in ((True, FOR, "Donors"), (False, AGAINST, "Non-donors")):
        trials = [one for one in study.main if one.is_donor == is_donor and getattr(one, what) and np.isfinite(one.woe)]
        places, spread = np.array([getattr(one, what) for one in trials], float), rng.uniform(-1, 1, len(trials))
        places = places * 1.05**spread if what == "amount" else places + 0.2 * spread
        ax.scatter(places, [one.woe for one in trials], s=7, color=colour, alpha=0.6, linewidths=0, label=label)
    ticks = sorted({getattr(one, what) for one in study.main} - {None})
    if what == "amount" and ticks:
        ax.set_xscale("log")
        ax.minorticks_off()
    if 0 < len(ticks) <= 8:
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.axhline(0, color="black", linewidth=0.6)
    ax.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax
