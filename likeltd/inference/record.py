"""A result as strict JSON."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import given_values

if TYPE_CHECKING:
    from likeltd.inference.results import ErrorRate, FitCheck, Likelihood, Refits, Result

FORMAT_VERSION = 1


def finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _hypothesis(hypothesis: Hypothesis) -> dict[str, Any]:
    return {
        "description": str(hypothesis),
        "contributors": list(hypothesis.contributors),
        "unknowns": hypothesis.unknowns,
        "dropin": hypothesis.dropin,
        "relative": asdict(hypothesis.relative) if hypothesis.relative else None,
        "stutter": list(hypothesis.stutter or ()),
        "shared_height": hypothesis.shared_height,
        "fixed": given_values(hypothesis.fixed),
    }


def _fit_check(check: FitCheck) -> dict[str, Any]:
    outliers, peaks = (list(map(vars, some)) for some in (check.outliers, check.peaks))
    return {"adequate": check.adequate, "uniformity": check.uniformity, "outliers": outliers, "peaks": peaks}


def side(found: Likelihood) -> dict[str, Any]:
    return {
        "hypothesis": _hypothesis(found.hypothesis),
        "log10_likelihood": finite(found.log10_likelihood),
        "log10_penalty": finite(found.log10_penalty),
        "loci": {name: finite(value) for name, value in found.loci.items()},
        "converged": found.converged,
        **(asdict(found.convergence) if found.convergence else {}),
        "parameters": given_values(found.parameters) if found.parameters else {},
        "fit_check": _fit_check(found.check) if found.check else None,
        "contributor_dropout": {name: list(values) for name, values in found.dropout.items()},
    }


def _error_rate(rate: ErrorRate) -> dict[str, Any]:
    values: dict[str, Any] = asdict(rate) | {"strength": finite(rate.strength)}
    probability: dict[str, Any] = values.pop("probability")
    return probability | values


def _refits(refits: Refits, woe: float) -> dict[str, Any]:
    return {
        "woes": list(map(finite, refits.woes)),
        "reaching": refits.reaching(woe),
        "not_converged": refits.not_converged,
    }


def to_dict(result: Result) -> dict[str, Any]:
    case, shared = result.case, result.prosecution.hypothesis
    return {
        "format_version": FORMAT_VERSION,
        "likeltd_version": result.version,
        "status": result.status,
        "exclusion": result.exclusion,
        "disputed": list(result.disputed),
        "woe": finite(result.woe),
        "penalty_woe": finite(result.penalty_woe),
        "log10_inverse_match_probability": finite(result.log10_inverse_match_probability),
        "loci": {name: {"woe": finite(woe)} for name, woe in result.loci.items()},
        "error_rate": _error_rate(result.error_rate) if result.error_rate else None,
        "refits": _refits(result.refits, result.woe) if result.refits else None,
        "prosecution": side(result.prosecution),
        "defence": side(result.defence),
        "individuals": [
            {
                "name": one.name,
                "others_known": to_dict(one.others_known),
                "others_absent": to_dict(one.others_absent),
            }
            for one in result.individuals
        ],
        "settings": {
            "model": shared.model,
            "pooling": shared.pooling,
            "fst": shared.fst,
            "adj": shared.adj,
            "min_frequency": shared.min_frequency,
            "coancestry": shared.coancestry,
            "linkage": [{"loci": list(pair), "recombination": r} for pair, r in shared.linkage.items()],
            "penalties": asdict(shared.penalties),
            **asdict(result.search),
        },
        "replicates": [replicate.name for replicate in case.evidence.replicates],
        "calls": [asdict(remark) for remark in case.evidence.listed(with_calls=shared.model == "discrete")],
        "population": {"name": case.population.name, "synthetic": case.population.synthetic},
        "inputs": [asdict(source) for source in case.sources],
        "notes": list(result.notes),
        "warnings": list(result.warnings),
        "seconds": result.seconds,
    }


def to_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2, allow_nan=False) + "\n"
