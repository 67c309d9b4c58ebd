"""Open a saved result."""

import math
from dataclasses import fields, replace
from typing import Any

import msgspec

from likeltd._values import FrozenMap
from likeltd.errors import InputError
from likeltd.formats.case_file import checked, stated
from likeltd.formats.case_records import restored_case
from likeltd.formats.files import PathLike, open_text, read_bytes
from likeltd.genetics.relatives import Relative
from likeltd.inference.findings import Bracket, Convergence, ErrorRate, FitCheck, LikelyGenotypes, Refits, Search
from likeltd.inference.likelihoods import impossible
from likeltd.inference.record import FORMAT_VERSION, ResultRecord, SettingsRecord, SideRecord, plain, result_record
from likeltd.inference.results import Individual, Likelihood, Result
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import parameters_for
from likeltd.profiles.case import Case
from likeltd.profiles.origin import located


def _log(value: float | None) -> float:
    return -math.inf if value is None else value


def _shared_fields(kind: type[Any], record: object) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(kind) if hasattr(record, field.name)}


def _likelihood(side: SideRecord, case: Case, settings: SettingsRecord) -> Likelihood:
    said = side.hypothesis
    options = _shared_fields(Hypothesis, settings) | _shared_fields(Hypothesis, said)
    options["linkage"] = {pair.loci: pair.recombination for pair in settings.linkage}
    options["relative"] = said.relative and Relative(said.relative.of, said.relative.relationship)
    options["fixed"] = stated(said.fixed)
    hypothesis = Hypothesis(case, **options)
    if not stated(side.parameters):
        return impossible(hypothesis)
    return Likelihood(
        hypothesis,
        parameters_for(settings.model, stated(side.parameters)),
        FrozenMap((name, _log(value)) for name, value in side.loci.items()),
        _log(side.log10_penalty),
        FrozenMap(side.contributor_dropout),
        None if side.converged is None else Convergence(**_shared_fields(Convergence, side)),
        FitCheck(side.fit_check.peaks, side.fit_check.uniformity) if side.fit_check else None,
    )


def restored(record: ResultRecord) -> Result:
    case, rate, refits = restored_case(record.case), record.error_rate, record.refits
    result = Result(
        _likelihood(record.prosecution, case, record.settings),
        _likelihood(record.defence, case, record.settings),
        Search(**_shared_fields(Search, record.settings)),
        record.seconds,
        record.log10_inverse_match_probability,
        record.exclusion,
        tuple(
            Individual(one.name, restored(one.others_known), restored(one.others_absent)) for one in record.individuals
        ),
        record.notes,
        record.warnings,
        refits=Refits(tuple(map(_log, refits.woes)), refits.not_converged) if refits else None,
        genotypes=FrozenMap(
            (locus, LikelyGenotypes(FrozenMap(one.alone), FrozenMap(one.together), one.probability))
            for locus, one in record.genotypes.items()
        ),
        version=record.likeltd_version,
    )
    if rate is None:
        return result
    own: dict[str, Any] = {
        "strength": _log(rate.strength),
        "probability": Bracket(rate.estimate, rate.lower, rate.upper),
    }
    return replace(result, error_rate=ErrorRate(**_shared_fields(ErrorRate, rate) | own))


def read_record(path: PathLike) -> ResultRecord:
    if isinstance(path, Result):
        raise InputError("Give the name of a saved result, not the result itself. Save it first, with result.save.")
    with located(str(path)):
        try:
            document = msgspec.json.decode(open_text(read_bytes(path)[0]).read(), type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"this is not a saved result: {error}.") from error
        if (version := document.get("format_version")) != FORMAT_VERSION:
            problem = "this is not a saved result" if version is None else f"format {version!r} needs a later likeltd"
            raise InputError(f"{problem}. This version reads format {FORMAT_VERSION}.")
        if "defence" not in document:
            raise InputError("this is not a result that `likeltd evaluate --json` saved.")
        return checked(document, ResultRecord)


def _headline(record: ResultRecord) -> list[Any]:
    sides = [record.prosecution.log10_likelihood, record.defence.log10_likelihood]
    return [*plain([record.woe, *sides, *(line.woe for line in record.loci.values())]), record.status]


def read_result(path: PathLike) -> Result:
    """A saved result, with its case and hypotheses. Nothing is recomputed, and the input files are not needed."""
    record = read_record(path)
    with located(str(path)):
        result = restored(record)
        if _headline(result_record(result)) != _headline(record):
            raise InputError("its figures do not agree with each other, so it has been edited. Try likeltd rerun.")
    return result
