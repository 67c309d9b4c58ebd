"""A result as strict JSON."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import given_values

if TYPE_CHECKING:
    from likeltd.inference.results import Likelihood, Result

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
        "fixed": given_values(hypothesis.fixed),
    }


def _side(side: Likelihood) -> dict[str, Any]:
    return {
        "hypothesis": _hypothesis(side.hypothesis),
        "log10_likelihood": finite(side.log10_likelihood),
        "log10_penalty": finite(side.log10_penalty),
        "loci": {name: finite(value) for name, value in side.loci.items()},
        "converged": side.converged,
        **(asdict(side.convergence) if side.convergence else {}),
        "parameters": given_values(side.parameters) if side.parameters else {},
        "contributor_dropout": {name: list(values) for name, values in side.dropout.items()},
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
        "prosecution": _side(result.prosecution),
        "defence": _side(result.defence),
        "individuals": [
            {
                "name": one.name,
                "others_known": to_dict(one.others_known),
                "others_absent": to_dict(one.others_absent),
            }
            for one in result.individuals
        ],
        "settings": {
            "fst": shared.fst,
            "adj": shared.adj,
            "min_frequency": shared.min_frequency,
            "coancestry": shared.coancestry,
            "linkage": [{"loci": list(pair), "recombination": r} for pair, r in shared.linkage.items()],
            "penalties": asdict(shared.penalties),
            **asdict(result.search),
        },
        "replicates": [replicate.name for replicate in case.evidence.replicates],
        "population": {"name": case.population.name, "synthetic": case.population.synthetic},
        "inputs": [asdict(source) for source in case.sources],
        "notes": list(result.notes),
        "warnings": list(result.warnings),
        "seconds": result.seconds,
    }


def to_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2, allow_nan=False) + "\n"
