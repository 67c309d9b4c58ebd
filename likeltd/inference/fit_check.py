"""Does the peak-height model describe this stain? Each peak is set against its distribution given all the others."""

from collections.abc import Iterator

import numpy as np
import scipy

from likeltd._core.layout import Floats
from likeltd._reference.problem import PeakLocus
from likeltd.errors import InputError
from likeltd.genetics.priors import descents, dropin_frequencies
from likeltd.inference.findings import FitCheck, PeakCheck
from likeltd.inference.likelihoods import model_of
from likeltd.inference.results import Likelihood
from likeltd.models.peaks.backends import Factors
from likeltd.models.peaks.model import PeakModel
from likeltd.models.tables import LocusTables, sum_chains


def _given_other_rows(tables: LocusTables, sharing: tuple[float, ...]) -> Floats:
    """The log weight of each entry, from its prior and all the other rows' factors."""
    walk = tables.walk
    own = walk.rows == np.arange(len(walk.memories))[:, None]
    found = np.full(len(tables.factors), -np.inf)
    for z, chance in enumerate(sharing):
        for descent in descents(tables.genetics, z, pin=True) if chance else ():
            priors = tables.priors(descent)
            log_sums, posteriors = sum_chains(np.where(own, priors, priors * tables.factors), walk)
            with np.errstate(divide="ignore"):
                found = np.logaddexp(found, np.log(chance * descent.chance * posteriors[own]) + log_sums[walk.rows])
    return found


def _peak(
    weights: Floats, shapes: Floats, height: float, scale: float, threshold: float, dropin: tuple[float, float]
) -> tuple[float, float, float]:
    """Given that there is a peak: its expected height, and the chances of one lower and of one higher.

    `weights` are logs and include this peak's own density, which is taken out again.
    """
    odds, decay = dropin
    shaped = shapes > 0
    a = np.where(shaped, shapes, 1)
    own = (a - 1) * np.log(height) - height / scale - a * np.log(scale) - scipy.special.gammaln(a)
    own[~shaped] = np.log(odds * decay) - decay * (height - threshold) if odds else 0
    others = weights - own
    kept = others > others.max() - 50
    chances, a, shaped = np.exp(others[kept] - others.max()), a[kept], shaped[kept]
    seen = chances @ np.where(shaped, scipy.special.gammaincc(a, threshold / scale), odds)
    higher = chances @ np.where(
        shaped, scipy.special.gammaincc(a, height / scale), odds * np.exp(-decay * (height - threshold))
    )
    mean = chances @ np.where(
        shaped, a * scale * scipy.special.gammaincc(a + 1, threshold / scale), odds * (threshold + 1 / decay)
    )
    if not seen:
        return threshold, 1.0, 0.0
    # Heights are read to whole RFU, so a peak right at the threshold is not infinitely low.
    step = chances @ np.where(
        shaped, scipy.special.gammaincc(a, (height + 0.5) / scale), odds * np.exp(-decay * (height + 0.5 - threshold))
    )
    return float(mean / seen), float(max(1 - step / seen, 0)), float(higher / seen)


def _locus(
    model: PeakModel, vector: Floats, locus: PeakLocus, tables: LocusTables, found: list[Factors]
) -> Iterator[PeakCheck]:
    hypothesis, parts, problem = model.hypothesis, model.parts(vector), model.problem
    weights = _given_other_rows(tables, hypothesis.relative.sharing if hypothesis.relative else (1.0,))
    for one in found:
        weights[tables.walk.table(one.position.row)] += one.logs[one.map]
    frequencies = dropin_frequencies(locus.genetics)
    for one in found:
        if (row := one.position.allele) is None:
            continue
        reduced = np.full(len(one.shapes), -np.inf)
        np.logaddexp.at(reduced, one.map, weights[tables.walk.table(one.position.row)])
        allele = tables.ladder.alleles[int(np.argmax(tables.rows == row))]
        dropin = problem.dropin_probability / (1 - problem.dropin_probability) * frequencies[row], problem.dropin_decay
        for run, heights, log_mean in zip(model.replicate_order, locus.heights, parts.log_heights, strict=True):
            if heights and heights[row]:
                scale = float(np.exp(log_mean + 2 * parts.log_cv[0]))
                figures = _peak(reduced, one.shapes, heights[row], scale, locus.threshold, dropin)
                name = hypothesis.case.evidence.replicates[run].name
                yield PeakCheck(name, tables.ladder.locus, str(allele), heights[row], *figures)


def check_fit(likelihood: Likelihood) -> FitCheck:
    """Test whether the peak-height model describes the stain at these parameters.

    For a relative, each locus takes its own sharing probabilities, without linkage.
    """
    model, vector = model_of(likelihood)
    if not isinstance(model, PeakModel):
        raise InputError("The check of fit is for the peak-height model.")
    peaks = [
        peak
        for locus, (tables, found) in zip(model.problem.loci, model.factors(vector), strict=True)
        for peak in _locus(model, vector, locus, tables, found)
    ]
    case = likelihood.hypothesis.case
    runs = [run.name for run in case.evidence.replicates]
    peaks.sort(key=lambda peak: (runs.index(peak.replicate), case.loci.index(peak.locus), float(peak.allele)))
    if not peaks:
        return FitCheck((), 1.0)
    # Kolmogorov and Smirnov's test that the probabilities are uniform.
    gaps = np.arange(1, len(peaks) + 1) / len(peaks) - np.sort([peak.lower for peak in peaks])
    return FitCheck(
        tuple(peaks),
        min(2 * float(scipy.special.smirnov(len(peaks), max(gaps.max(), 1 / len(peaks) - gaps.min()))), 1.0),
    )
