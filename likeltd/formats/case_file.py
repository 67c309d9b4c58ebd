"""Case files: the settings of `likeltd evaluate` in TOML, and parameter files in TOML or JSON."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from likeltd.errors import InputError
from likeltd.formats.files import PathLike, open_text, read_bytes
from likeltd.profiles.origin import Source, located

T = TypeVar("T")


class Section(msgspec.Struct, forbid_unknown_fields=True, frozen=True, kw_only=True):
    pass


class ParameterValues(Section, frozen=True, omit_defaults=True):
    contribution: dict[str, float] | float | None = None
    degradation: dict[str, float] | float | None = None
    dropout: list[float] | float | None = None
    dropout_log_odds: list[float] | float | None = None
    locus_adjustment: dict[str, float] | float | None = None
    power: float | None = None
    dropin_constant: float | None = None
    proportions: dict[str, float] | list[float] | None = None
    mean_height: list[float] | float | None = None
    height_cv: float | None = None
    degradation_slope: float | None = None
    back_stutter: float | None = None
    forward_stutter: float | None = None
    double_stutter: float | None = None
    dropin_probability: float | None = None
    dropin_decay: float | None = None


class PenaltyValues(Section, frozen=True):
    locus_shape: float | None = None
    degradation_rate: float | None = None
    dropin_rate: float | None = None
    power_mean: float | None = None
    power_sd: float | None = None


class RelativeSection(Section, frozen=True):
    of: str
    relationship: str | tuple[float, float]


class LinkedPair(Section, frozen=True):
    loci: tuple[str, str]
    recombination: float


class Side(Section, frozen=True):
    unknowns: int
    contributors: str | tuple[str, ...] = ()
    dropin: bool | None = None
    relative: RelativeSection | None = None
    fixed: ParameterValues = ParameterValues()


class Settings(Section, frozen=True):
    """Each key is the option of the same name. None leaves the choice to the API's default."""

    evidence: str | None = None
    sample: str | tuple[str, ...] = ()
    threshold: float | dict[str, float] | None = None
    uncertain_from: float | dict[str, float] | None = None
    stutter_rule: dict[str, float | tuple[float, float]] = {}
    stutter_filtered: bool = False
    drop_off_ladder: bool = False
    model: str | None = None
    references: str | tuple[str, ...] = ()
    population: str | None = None
    group: str | None = None
    population_size: int | None = None
    kit: str | None = None
    queried: str | tuple[str, ...] = ()
    known: str | tuple[str, ...] = ()
    non_contributor: str | tuple[str, ...] = ()
    exclude_locus: str | tuple[str, ...] = ()
    unknowns: int | None = None
    dropin: bool | None = None
    dropin_probability: float | None = None
    dropin_decay: float | None = None
    degradation: bool = True
    stutter: str | tuple[str, ...] | None = None
    shared_height: bool | None = None
    pooling: bool | None = None
    relationship: str | tuple[float, float] | None = None
    relative_of: str | None = None
    fst: float | None = None
    adj: float | None = None
    min_frequency: float | None = None
    coancestry: str | None = None
    linkage: bool | tuple[LinkedPair, ...] = True
    power: float | None = None
    penalties: PenaltyValues = PenaltyValues()
    fixed: ParameterValues = ParameterValues()
    prosecution: Side | None = None
    defence: Side | None = None
    parameters: str | None = None
    seed: int | None = None
    backend: str | None = None
    method: str | None = None
    annealing_steps: int | None = None
    threads: int | None = None


_PATHS = ("evidence", "references", "population", "kit", "parameters")


def stated(section: Section, *keys: str) -> dict[str, Any]:
    """The values that are set, among these keys or among all."""
    return {key: value for key in keys or section.__struct_fields__ if (value := getattr(section, key)) is not None}


def checked(values: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`").replace(" | null", "").replace("`bool`,", "true or false,")
        if unknown := re.match(r"Object contains unknown field `(.*?)`", message):
            keys = {key for section in Section.__subclasses__() for key in section.__struct_fields__}
            near = difflib.get_close_matches(unknown[1], keys - {unknown[1]}, 1)
            message = message.replace("Object contains unknown field", "there is no setting called")
            message += f". Did you mean `{near[0]}`?" if near else ""
        raise InputError(message + "." * (not message.endswith("?"))) from error


def _document(path: PathLike) -> tuple[dict[str, Any], Source]:
    data, source = read_bytes(path)
    try:
        document = (json.loads if Path(path).suffix.lower() == ".json" else tomllib.loads)(open_text(data).read())
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot be read: {error}.") from error
    return checked(document, dict[str, Any]), source


def _beside(case_file: Path, key: str, name: str) -> str:
    """A kit or a population can be a name instead of a file."""
    path = case_file.parent / name
    is_name = key in ("kit", "population") and not path.suffix and Path(name).name == name and not path.is_file()
    return name if is_name else str(path)


def with_paths_beside(file: Path, values: dict[str, Any]) -> dict[str, Any]:
    """The same settings, with their paths taken as relative to this file."""
    return values | {
        key: _beside(file, key, given) if isinstance(given, str) else [_beside(file, key, name) for name in given]
        for key in _PATHS
        if (given := _as_text(values.get(key))) is not None
    }


def _as_text(value: Any) -> Any:
    """From Python, a file can be named by a Path."""
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def read_settings(path: PathLike | None, overrides: Mapping[str, object]) -> Settings:
    """The settings in a case file, with paths relative to it, and with `overrides` in their place."""
    values: dict[str, Any] = {}
    if path is not None:
        with located(str(path)):
            document = _document(path)[0]
            values = {key.replace("-", "_"): value for key, value in document.items()}
            if len(values) < len(document):
                raise InputError("a setting is given twice, once with a hyphen and once with an underscore.")
            checked(values, Settings)
        values = with_paths_beside(Path(path), values)
    return checked(values | {key: _as_text(value) for key, value in overrides.items()}, Settings)


def read_parameter_values(path: PathLike) -> list[ParameterValues]:
    """For the prosecution and the defence, from a file with a table for each, or from a saved result."""
    with located(str(path)):
        document = _document(path)[0]
        values = []
        for side in ("prosecution", "defence"):
            if not isinstance(given := document.get(side), dict):
                raise InputError(f"there is no table of parameters called `{side}`.")
            with located(side):
                values.append(checked(given.get("parameters", given), ParameterValues))
    return values
