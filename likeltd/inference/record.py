"""A result as strict JSON. These structures are the format: docs/result.schema.json is made from them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Struct

from likeltd._reference.problem import Penalties
from likeltd.formats.case_file import LinkedPair, ParameterValues, RelativeSection
from likeltd.formats.case_records import CaseRecord, case_record
from likeltd.inference.findings import Convergence, LikelyGenotypes, PeakCheck, StrengthShape
from likeltd.models.parameters import AnyParameters, given_values
from likeltd.profiles.evidence import Remark
from likeltd.profiles.origin import Source

if TYPE_CHECKING:
    from likeltd.inference.results import Likelihood, Result

FORMAT_VERSION: Literal[1] = 1


class HypothesisRecord(Struct):
    """`unknowns` counts every unprofiled contributor."""

    description: str
    contributors: tuple[str, ...]
    unknowns: int
    dropin: bool
    relative: RelativeSection | None
    stutter: tuple[str, ...]
    shared_height: bool
    fixed: ParameterValues


class FitCheckRecord(Struct):
    """The peak-height model's check of fit. `uniformity` is a p-value."""

    adequate: bool
    uniformity: float
    outliers: tuple[PeakCheck, ...]
    peaks: tuple[PeakCheck, ...]


class SideRecord(Struct, kw_only=True):
    """One hypothesis. `log10_likelihood` includes the penalty; `converged` is null if nothing was fitted."""

    hypothesis: HypothesisRecord
    log10_likelihood: float | None
    log10_penalty: float | None
    loci: dict[str, float | None]
    converged: bool | None = None
    starts: int = 0
    agreeing: int = 0
    evaluations: int = 0
    at_limit: tuple[str, ...] = ()
    parameters: ParameterValues
    contributor_dropout: dict[str, tuple[float, ...]]
    fit_check: FitCheckRecord | None


class LineRecord(Struct):
    """A locus, or a linked pair: its WoE and its log10 likelihoods, without penalties."""

    woe: float | None
    prosecution: float | None
    defence: float | None


class ErrorRateRecord(Struct):
    """The chance that a non-contributor reaches `strength`, at the defence's parameters. Report `upper`."""

    estimate: float
    lower: float
    upper: float
    strength: float | None
    contributor: str
    contributors: int
    mismatches: tuple[str, ...]
    resolution: float
    floor: float | None
    distributions: Annotated[tuple[StrengthShape, ...], msgspec.Meta(min_length=1)]


class RefitsRecord(Struct):
    """The WoEs of random non-contributors; null is an exclusion."""

    woes: tuple[float | None, ...]
    count: int
    reaching: int
    median: float | None
    largest: float | None
    not_converged: int


class IndividualRecord(Struct):
    """One of several disputed people, with the others as contributors and as non-contributors."""

    name: str
    others_known: ResultRecord
    others_absent: ResultRecord


class SettingsRecord(Struct):
    model: str
    fst: float
    adj: float
    min_frequency: float
    coancestry: str
    pooling: bool
    linkage: tuple[LinkedPair, ...]
    penalties: Penalties
    seed: int
    backend: str
    method: str
    annealing_steps: int


class PopulationLabel(Struct):
    name: str
    synthetic: bool


class ResultRecord(Struct):
    """A likeltd result. Logs are to base 10. A value that is infinite or undefined is null, and `status` says why."""

    format_version: Literal[1]
    likeltd_version: str
    status: str
    exclusion: str | None
    disputed: tuple[str, ...]
    woe: float | None
    penalty_woe: float | None
    log10_inverse_match_probability: float | None
    loci: dict[str, LineRecord]
    prosecution: SideRecord
    defence: SideRecord
    error_rate: ErrorRateRecord | None
    refits: RefitsRecord | None
    individuals: tuple[IndividualRecord, ...]
    genotypes: dict[str, LikelyGenotypes]
    settings: SettingsRecord
    replicates: tuple[str, ...]
    population: PopulationLabel
    calls: tuple[Remark, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    inputs: tuple[Source, ...]
    seconds: float
    case: CaseRecord


def _values(parameters: AnyParameters | None) -> ParameterValues:
    return ParameterValues(**given_values(parameters)) if parameters else ParameterValues()


def side_record(found: Likelihood) -> SideRecord:
    stated, check = found.hypothesis, found.check
    fit: Convergence | None = found.convergence
    return SideRecord(
        hypothesis=HypothesisRecord(
            str(stated),
            stated.contributors,
            stated.unknowns,
            bool(stated.dropin),
            RelativeSection(**vars(stated.relative)) if stated.relative else None,
            stated.stutter or (),
            stated.shared_height,
            _values(stated.fixed),
        ),
        log10_likelihood=found.log10_likelihood,
        log10_penalty=found.log10_penalty,
        loci=dict(found.loci),
        parameters=_values(found.parameters),
        contributor_dropout=dict(found.dropout),
        fit_check=FitCheckRecord(check.adequate, check.uniformity, check.outliers, check.peaks) if check else None,
        **(vars(fit) if fit else {}),
    )


def result_record(result: Result) -> ResultRecord:
    case, shared, rate, refits = result.case, result.prosecution.hypothesis, result.error_rate, result.refits
    rest = {key: value for key, value in vars(rate).items() if key != "probability"} if rate else {}
    return ResultRecord(
        format_version=FORMAT_VERSION,
        likeltd_version=result.version,
        status=result.status,
        exclusion=result.exclusion,
        disputed=result.disputed,
        woe=result.woe,
        penalty_woe=result.penalty_woe,
        log10_inverse_match_probability=result.log10_inverse_match_probability,
        loci={name: LineRecord(result.loci[name], *pair) for name, pair in result.log10_likelihoods.items()},
        prosecution=side_record(result.prosecution),
        defence=side_record(result.defence),
        error_rate=ErrorRateRecord(**vars(rate.probability), **rest) if rate else None,
        refits=RefitsRecord(
            refits.woes,
            len(refits.woes),
            refits.reaching(result.woe),
            refits.quantile(0.5),
            refits.quantile(1),
            refits.not_converged,
        )
        if refits
        else None,
        individuals=tuple(
            IndividualRecord(one.name, result_record(one.others_known), result_record(one.others_absent))
            for one in result.individuals
        ),
        genotypes=dict(result.genotypes),
        settings=SettingsRecord(
            **{
                name: getattr(shared, name)
                for name in ("model", "fst", "adj", "min_frequency", "coancestry", "pooling")
            },
            linkage=tuple(LinkedPair(loci=pair, recombination=fraction) for pair, fraction in shared.linkage.items()),
            penalties=shared.penalties,
            **vars(result.search),
        ),
        replicates=tuple(run.name for run in case.evidence.replicates),
        population=PopulationLabel(case.population.name, case.population.synthetic),
        calls=tuple(case.evidence.listed(with_calls=shared.model == "discrete")),
        notes=result.notes,
        warnings=result.warnings,
        inputs=case.sources,
        seconds=result.seconds,
        case=case_record(case),
    )


def _simple(value: Any) -> object:
    return dict(value) if isinstance(value, Mapping) else value.item()  # a NumPy number


def plain(value: object) -> Any:
    """As dictionaries, lists and numbers, with None for a number that is not finite."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=_simple))


def document(**values: object) -> dict[str, Any]:
    """Anything other than a result that is saved as JSON."""
    return dict(plain({"format_version": FORMAT_VERSION, **values}))


def to_json(value: object) -> str:
    return json.dumps(plain(value), indent=2, allow_nan=False) + "\n"


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(ResultRecord)}
