"""Parameter values as users give and read them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import scipy

from likeltd._values import FrozenMap, assign, listing, number
from likeltd.errors import InputError
from likeltd.profiles.loci import by_locus

ByName: TypeAlias = Mapping[str, float] | float | None
ByReplicate: TypeAlias = Sequence[float] | float | None

ADJUSTMENT_RANGE = (0.5, 1.5)
POWER_RANGE = (-6.0, -2.0)
DEGRADATION_RANGE = (0.0, 1.0)
DROPIN_RANGE = (0.0, 10.0)
CV_RANGE = (0.02, 5.0)
SLOPE_RANGE = (0.01, 2.0)
STUTTER_LIMITS = {"back": 0.5, "forward": 0.25, "double": 0.2}
SMALLEST_SHARE = 1e-100
"""A proportion times a stutter ratio must stay well above the smallest double."""


def ends_reached(name: str, value: float, span: tuple[float, float], tolerance: float) -> list[str]:
    return [f"{name}: {end:g}" for end in span if abs(value - end) < tolerance]


def _checked(given: Any, what: str, low: float, high: float) -> Any:
    """One number, a sequence of them, or None."""
    if isinstance(given, Iterable):
        return tuple(number(value, what, low, high) for value in given)
    return None if given is None else number(given, what, low, high)


def checked_by_name(given: ByName, what: str, low: float, high: float) -> ByName:
    if isinstance(given, Mapping):
        return FrozenMap((name, number(value, f"The {what} of {name}", low, high)) for name, value in given.items())
    return None if given is None else number(given, what, low, high)


def for_each(given: ByName, names: Sequence[str], what: str) -> list[float | None]:
    """The value for each name: one number stands for all, and None for "not given"."""
    if not isinstance(given, Mapping):
        return [given] * len(names)
    if stray := [name for name in given if name not in names]:
        raise InputError(f"A {what} is given for {listing(stray)}, but this hypothesis has: {listing(names)}.")
    return [given.get(name) for name in names]


def for_replicates(given: ByReplicate, count: int, what: str) -> list[float | None]:
    if not isinstance(given, Sequence):
        return [given] * count
    if len(given) != count:
        raise InputError(f"Give one {what} for each of the {count} replicates, not {len(given)}.")
    return list(given)


def given_values(parameters: Any) -> dict[str, Any]:
    """The fields that are set, as plain dictionaries and lists."""
    values = {field.name: getattr(parameters, field.name) for field in fields(parameters)}
    return {
        name: dict(value) if isinstance(value, Mapping) else list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value is not None
    }


@dataclass(frozen=True, repr=False)
class Parameters:
    """Values for some or all of the discrete model's parameters. One number stands for everyone, or all loci.

    In the symbols of Balding 2013: `contribution` is rho and `degradation` is gamma, by contributor;
    `dropout` is the reference contributor's D(1), by replicate; `locus_adjustment` is alpha; `power` is beta;
    `dropin_constant` is c. `dropout_log_odds` says the same as `dropout`, and keeps its precision next to 1.
    """

    contribution: ByName = None
    degradation: ByName = None
    dropout: ByReplicate = None
    locus_adjustment: ByName = None
    power: float | None = None
    dropin_constant: float | None = None
    dropout_log_odds: ByReplicate = None

    def __post_init__(self) -> None:
        adjustment = checked_by_name(self.locus_adjustment, "locus_adjustment", *ADJUSTMENT_RANGE)
        assign(
            self,
            contribution=checked_by_name(self.contribution, "contribution", 0, 1e40),
            degradation=checked_by_name(self.degradation, "degradation", *DEGRADATION_RANGE),
            locus_adjustment=by_locus(adjustment.items()) if isinstance(adjustment, Mapping) else adjustment,
        )
        for name, span in {"power": POWER_RANGE, "dropin_constant": DROPIN_RANGE}.items():
            if getattr(self, name) is not None:
                assign(self, **{name: number(getattr(self, name), name, *span)})
        for name, span in {"dropout": (0.0, 1.0), "dropout_log_odds": (-600.0, 600.0)}.items():
            assign(self, **{name: _checked(getattr(self, name), name, *span)})

    def log_odds(self, replicates: int) -> list[float | None]:
        """The log odds of dropout in each replicate, from whichever field gives them."""
        chances = for_replicates(self.dropout, replicates, "dropout")
        odds = for_replicates(self.dropout_log_odds, replicates, "dropout_log_odds")
        for index, (chance, given) in enumerate(zip(chances, odds, strict=True)):
            if chance is not None and given is None:
                odds[index] = float(scipy.special.logit(chance))
            elif chance is not None and given is not None and not math.isclose(chance, scipy.special.expit(given)):
                raise InputError("dropout and dropout_log_odds disagree. Give just one of them.")
        return odds

    def __repr__(self) -> str:
        return _shown(self)


@dataclass(frozen=True, repr=False)
class PeakParameters:
    """Values for some or all of the peak-height model's parameters.

    `proportions` are by name, or in order with the profiled contributors first. `mean_height` is one number,
    or one for each replicate. The two for drop-in are settings, and are never fitted.
    """

    proportions: Mapping[str, float] | Sequence[float] | None = None
    mean_height: ByReplicate = None
    height_cv: float | None = None
    degradation_slope: float | None = None
    back_stutter: float | None = None
    forward_stutter: float | None = None
    double_stutter: float | None = None
    dropin_probability: float | None = None
    dropin_decay: float | None = None

    def __post_init__(self) -> None:
        check = checked_by_name if isinstance(self.proportions, Mapping) else _checked
        assign(self, proportions=check(self.proportions, "proportion", 0, 1))  # type: ignore[arg-type]
        assign(self, mean_height=_checked(self.mean_height, "mean_height", 1e-3, 1e15))
        spans = {f"{kind}_stutter": (0.0, most) for kind, most in STUTTER_LIMITS.items()}
        spans |= {"height_cv": (0.0199, 5.01), "degradation_slope": (0.0099, 2.01)}
        spans |= {"dropin_probability": (0.0, 0.9), "dropin_decay": (1e-6, 10.0)}
        for name, span in spans.items():
            if getattr(self, name) is not None:
                assign(self, **{name: number(getattr(self, name), name, *span)})
        shares = self.proportions.values() if isinstance(self.proportions, Mapping) else self.proportions
        given = [*(shares if isinstance(shares, Iterable) else [shares]), *map(self.stutter, STUTTER_LIMITS)]
        if any(0 < value < SMALLEST_SHARE for value in filter(None, given)):
            raise InputError(f"A proportion or stutter ratio must be 0, or at least {SMALLEST_SHARE:g}.")

    def stutter(self, kind: str) -> float | None:
        ratio: float | None = getattr(self, f"{kind}_stutter")
        return ratio

    def __repr__(self) -> str:
        return _shown(self)


AnyParameters: TypeAlias = Parameters | PeakParameters
PARAMETERS: dict[str, type[AnyParameters]] = {"discrete": Parameters, "peak-height": PeakParameters}
"""By the model's name."""


def _shown(parameters: AnyParameters) -> str:
    values = ", ".join(f"{name}={value!r}" for name, value in given_values(parameters).items())
    return f"{type(parameters).__name__}({values})"


def parameters_for(model: str, values: Mapping[str, Any]) -> AnyParameters:
    kind = PARAMETERS[model]
    if foreign := values.keys() - {field.name for field in fields(kind)}:
        raise InputError(f"The {model} model has no parameter called {listing(sorted(foreign))}.")
    return kind(**values)
