"""The stain drawn locus by locus, above the alleles of the references."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case
from likeltd.profiles.evidence import Replicate
from likeltd.report.plots import AGAINST, FOR, literal

COLUMNS = 3
_SHADES = (FOR, "#5aa0d8", "#123558", "#9cc5e8")


def panel_height(case: Case, people: Sequence[str]) -> float:
    """In inches."""
    return 0.5 + 0.125 * len(people) + (0.6 if case.evidence.thresholds else 0.125 * len(case.evidence.replicates))


def _peaks(runs: Sequence[Replicate], locus: str, place: Mapping[Allele, int], tallest: float) -> PolyCollection:
    width, triangles, faces, edges = 0.8 / len(runs), [], [], []
    for index, run in enumerate(runs):
        for allele, height in run.heights.get(locus, {}).items():
            left = place[allele] - 0.4 + width * index
            triangles.append([(left, -0.3), (left + width / 2, 4.5 * height / tallest - 0.3), (left + width, -0.3)])
            edges.append(_SHADES[index % len(_SHADES)])
            faces.append(edges[-1] if allele in run.present[locus] else "white")
    return PolyCollection(triangles, facecolors=faces, edgecolors=edges, linewidths=0.5)


def _panel(ax: Axes, case: Case, locus: str, people: Sequence[str], labelled: bool) -> None:
    runs, evidence = case.evidence.replicates, case.evidence
    peaks = {allele for run in runs for allele in run.heights.get(locus, ())}
    alleles = sorted(evidence.alleles(locus).union(peaks, *case.genotypes(people, locus)))
    place = {allele: index for index, allele in enumerate(alleles)}
    rows = (
        []
        if evidence.thresholds
        else [(run.name, run.present.get(locus, ()), run.uncertain.get(locus, ()), FOR) for run in runs]
    )
    rows += [(name, case.references[name].genotypes.get(locus, ()), (), AGAINST) for name in people]
    dots = [
        (place[allele], -row, face, colour)
        for row, (_, sure, unsure, colour) in enumerate(rows, 1)
        for own, face in ((sure, colour), (unsure, "white"))
        for allele in own
    ]
    if dots:
        xs, ys, faces, edges = zip(*dots, strict=True)
        ax.scatter(xs, ys, s=16, facecolors=faces, edgecolors=edges, linewidths=1)
    title = locus
    if evidence.thresholds:
        tallest = max((height for run in runs for height in run.heights.get(locus, {}).values()), default=0)
        title += f" (tallest {tallest:,.0f} RFU)" if tallest else " (no peaks)"
        ax.add_collection(_peaks(runs, locus, place, tallest), autolim=False)
        ax.axhline(-0.3, color="grey", linewidth=0.4)
    ax.set_title(literal(title), fontsize=7.5, pad=2, loc="left")
    ax.set(xlim=(-0.6, max(len(alleles), 3) - 0.4), ylim=(-len(rows) - 0.6, 4.4 if evidence.thresholds else -0.4))
    ax.set_xticks(range(len(alleles)), list(map(str, alleles)), rotation=90 * (len(alleles) > 8))
    names = [literal(name if len(name) <= 16 else f"{name[:7]}…{name[-8:]}") for name, *_ in rows]
    ax.set_yticks(range(-1, -len(rows) - 1, -1) if labelled else [], names if labelled else [])
    ax.tick_params(labelsize=6.5, length=0)
    ax.spines[:].set_color("#bbbbbb")


def profile(
    case: Case, people: Sequence[str] | None = None, loci: Sequence[str] | None = None, figure: Figure | None = None
) -> Figure:
    """An electropherogram if there are peak heights, and otherwise a grid of alleles. Hollow marks are uncertain."""
    people, loci = case.typed if people is None else people, loci or case.loci
    rows = -(-len(loci) // COLUMNS)
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(7, 0.3 + rows * panel_height(case, people)), layout="constrained")
    for index, locus in enumerate(loci):
        _panel(figure.add_subplot(rows, COLUMNS, index + 1), case, locus, people, index % COLUMNS == 0)
    if case.evidence.thresholds and 1 < len(runs := case.evidence.replicates) <= len(_SHADES):
        keys = [
            Patch(color=shade, label=" " + literal(run.name[:30])) for run, shade in zip(runs, _SHADES, strict=False)
        ]
        figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False, fontsize=7)
    return figure
