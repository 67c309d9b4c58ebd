"""A result as text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from likeltd._text import bans, figures, paragraphs, power_of_ten, table, upper_bound
from likeltd._values import counted, listing
from likeltd.models.parameters import STUTTER_LIMITS, PeakParameters, for_each

if TYPE_CHECKING:
    from likeltd.inference.findings import Bracket, FitCheck
    from likeltd.inference.results import Likelihood, Result


def likelihood_text(side: Likelihood) -> str:
    rows = [*side.loci.items(), ("Penalties", side.log10_penalty), ("Total", side.log10_likelihood)]
    loci = table([(name, bans(value)) for name, value in rows], ("Locus", "log10 likelihood"))
    return f"{side.hypothesis}\n\n{loci}\n\n{_parameters_text(side)}"


def contributor_table(side: Likelihood) -> tuple[list[str], list[list[str]]]:
    """The headers and rows."""
    parameters, names = side.parameters, list(side.dropout)
    if isinstance(parameters, PeakParameters):
        last, digits, values = "Proportion", 3, for_each(parameters.proportions, names, "proportion")  # type: ignore[arg-type]
    else:
        last, digits, values = (
            "Degradation",
            5,
            for_each(parameters.degradation if parameters else None, names, "degradation"),
        )
    runs = range(len(side.hypothesis.case.evidence.replicates))
    rows = [
        [name, *(f"{chance:.3f}" for chance in side.dropout[name]), "-" if value is None else f"{value:.{digits}f}"]
        for name, value in zip(names, values, strict=True)
    ]
    return ["Contributor", *(f"Dropout {run + 1}" for run in runs), last], rows


def shared_parameters(side: Likelihood) -> str:
    """Those that belong to no one contributor."""
    given = side.parameters
    if isinstance(given, PeakParameters):
        heights = ", ".join(f"{height:,.0f}" for height in np.atleast_1d(given.mean_height or ()))
        stutter = ", ".join(f"{kind} {ratio:.4f}" for kind in STUTTER_LIMITS if (ratio := given.stutter(kind)))
        return (
            f"Mean height {heights} RFU. Height CV {given.height_cv:.3f}. Degradation slope "
            f"{given.degradation_slope:.3f}. Stutter: {stutter or 'none'}."
            + f" Drop-in probability {given.dropin_probability:g}, decay {given.dropin_decay:g}."
            * bool(side.hypothesis.dropin)
        )
    if given is None:
        return ""
    return f"Power {given.power:.3f}." + f" Drop-in constant {given.dropin_constant:.3f}." * bool(
        side.hypothesis.dropin
    )


def check_text(check: FitCheck) -> str:
    """The verdict, as the end of a sentence."""
    verdict = "describes this stain" if check.adequate else "does not describe this stain well"
    named = listing(
        (
            f"{one.locus} {one.allele} in {one.replicate} ({one.height:g} RFU, expected {one.expected:.0f})"
            for one in check.outliers
        ),
        8,
    )
    text = f"the model {verdict} ({len(check.peaks)} peaks; test of uniformity p = {check.uniformity:.2g})."
    return text + f" It can hardly explain: {named}." * bool(named)


def _parameters_text(side: Likelihood) -> str:
    if side.parameters is None:
        return "Nothing was fitted."
    headers, rows = contributor_table(side)
    lines = [shared_parameters(side)]
    if fit := side.convergence:
        verdict = "" if fit.converged else " NOT CONVERGED."
        lines[-1] += f" {fit.agreeing} of {counted(fit.starts, 'independent start')} reached this maximum.{verdict}"
        if fit.at_limit:
            lines.append(f"At a limit: {'; '.join(fit.at_limit)}.")
    else:
        lines[-1] += " These parameters were given, not fitted."
    if side.check:
        lines.append(f"Check of fit: {check_text(side.check)}")
    return "\n".join([table(rows, headers), *(textwrap.fill(line, 100) for line in lines)])


def genotypes_text(result: Result) -> str:
    rows = [
        (
            locus * (not index),
            name,
            "; ".join(f"{pair} ({chance:.3f})" for pair, chance in best),
            found.together[name],
            f"{found.probability:.3g}" * (not index),
        )
        for locus, found in result.genotypes.items()
        for index, (name, best) in enumerate(found.alone.items())
    ]
    headers = "Locus", "Under Hd", "Most likely genotypes", "Most likely combination", "Its probability"
    return table(rows, headers, left=4) if rows else "The defence hypothesis has no unprofiled contributor."


def rate_text(rate: Bracket, contributors: int) -> str:
    summed = f", summed over {contributors} contributors" * (contributors > 1)
    return (
        f"Error rate at that strength: at most {upper_bound(rate.upper)}{summed} "
        f"(estimate {rate.estimate:.3g}, at least {rate.lower:.3g})"
    )


def _checks(result: Result) -> Iterator[str]:
    if rate := result.error_rate:
        yield f"Match strength with the defence's parameters held fixed (not the WoE): {bans(rate.strength)} bans"
        yield rate_text(rate.probability, rate.contributors)
        if rate.mismatches and result.woe > max(rate.strength, 0) + 2:
            yield textwrap.fill(
                f"The defence's fit leaves little room for this profile at {', '.join(rate.mismatches)}, so the "
                "strength falls short of the WoE. Refits with random non-contributors test the WoE itself.",
                100,
            )
    if refits := result.refits:
        spread = ", ".join(
            f"{name} {bans(refits.quantile(p))}" for name, p in (("median", 0.5), ("99%", 0.99), ("largest", 1))
        )
        reaching = f"{refits.reaching(result.woe):,} of {len(refits.woes):,}"
        yield f"Random non-contributors, refitted: {reaching} reach the WoE ({spread})"
        if refits.not_converged:
            yield f"{refits.not_converged} of those fits did not converge."


def _headline(result: Result) -> Iterator[str]:
    subject = " and ".join(result.disputed) + " together" * (len(result.disputed) > 1)
    subject = f" for {subject}" if subject else ""
    if result.exclusion:
        yield textwrap.fill(f"Likelihood ratio{subject}: 0. Excluded: {result.exclusion}", 100)
    else:
        yield f"Weight of evidence{subject}: {bans(result.woe)} bans (likelihood ratio {power_of_ten(result.woe)})"
    if (limit := result.log10_inverse_match_probability) is not None:
        yield f"Inverse match probability: {bans(limit)} bans ({power_of_ten(limit)})"
    if result.case.population.synthetic:
        yield "The population is synthetic, so these figures are only an illustration."
    if result.individuals:
        rows = [
            (one.name, others, bans(own.woe), upper_bound(own.error_rate.probability.upper) if own.error_rate else "-")
            for one in result.individuals
            for others, own in (("contribute", one.others_known), ("do not", one.others_absent))
        ]
        yield "\nIn a joint figure a strong match can carry a weak one. Each person alone:"
        yield table(
            rows, ("Person", "If the others", "WoE (bans)", "Error rate of the fixed-parameter strength"), left=2
        )


def result_text(result: Result, notes: bool = True) -> str:
    case, shared = result.case, result.prosecution.hypothesis
    replicates = "; ".join(f"{n + 1}: {run.name}" for n, run in enumerate(case.evidence.replicates))
    facts = [
        ("Prosecution", result.prosecution.hypothesis),
        ("Defence", result.defence.hypothesis),
        *([("Not contributors", ", ".join(case.non_contributors))] if case.non_contributors else []),
        ("Replicates", textwrap.fill(replicates, 82)),
        ("Model", shared.model),
        ("Population", f"{case.population.label}; Fst {shared.fst:g}, {shared.coancestry} coancestry"),
    ]
    headers, *rows = result.rows()
    sections = [
        table(facts, left=2),
        figures(headers, rows),
        f"Under the prosecution hypothesis\n{_parameters_text(result.prosecution)}",
        f"Under the defence hypothesis\n{_parameters_text(result.defence)}",
        paragraphs("Notes", result.notes if notes else ()),
        "\n".join(_checks(result)),
        "\n".join(_headline(result)),
        paragraphs("WARNING", result.warnings),
    ]
    return "\n\n".join(filter(None, sections))
