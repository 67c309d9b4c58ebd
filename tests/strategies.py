"""One set of random hypotheses for all the property tests. They are small enough to list genotypes."""

from dataclasses import replace

from hypothesis import strategies as st

from likeltd import (
    Calling,
    Case,
    Evidence,
    Hypothesis,
    Parameters,
    PeakParameters,
    Penalties,
    Population,
    Profile,
    Relative,
    Replicate,
    Sample,
    call_alleles,
)
from likeltd.genetics.relatives import RELATIONSHIPS
from likeltd.models.discrete.model import always_present, reference_contributor

LOCI = ("vWA", "D12S391", "TH01")  # the first two are linked
ALLELES = ("8", "9", "9.3", "11")

relationships = st.sampled_from([*RELATIONSHIPS, (0.3, 0.2), (0.0, 1.0)])


@st.composite
def cases(draw, alleles=ALLELES):
    loci = LOCI[: draw(st.integers(1, 3))]
    allele = st.sampled_from(alleles)
    genotype = st.lists(allele, min_size=2, max_size=2)
    counts = {locus: {a: draw(st.integers(0, 60)) for a in alleles} | {alleles[0]: 30} for locus in loci}
    if draw(st.booleans()):
        counts = {locus: {a: n / sum(row.values()) for a, n in row.items()} for locus, row in counts.items()}
    people = [Profile("Q", {locus: draw(genotype) for locus in loci}, "queried")]
    for name, role in (("K", "known"), ("N", "non-contributor")):
        if draw(st.booleans()):
            typed = loci[draw(st.integers(0, min(1, len(loci) - 1))) :]
            people.append(Profile(name, {locus: draw(genotype) for locus in typed}, role))
    full = draw(st.sampled_from([None, None, *people]))  # someone with no dropout
    runs = []
    for index in range(draw(st.integers(1, 3))):
        present, uncertain = {}, {}
        for locus in loci[: len(loci) - (index > 0 and draw(st.booleans()))]:
            calls = {a: draw(st.sampled_from("ppaau")) for a in alleles}
            calls |= {str(a): "p" for a in full.genotypes.get(locus, ())} if full else {}
            present[locus] = [a for a in alleles if calls[a] == "p"]
            uncertain[locus] = [a for a in alleles if calls[a] == "u"]
        runs.append(Replicate(f"R{index}", present, uncertain))
    return Case(Evidence(runs), people, Population("Test", counts), kit="Fusion 6C")


@st.composite
def hypotheses(draw, most_unknowns=2, alleles=ALLELES, fewest_unknowns=0):
    case = draw(cases(alleles))
    contributors = [name for name in case.queried + case.known if draw(st.booleans())]
    unknowns = draw(st.integers(max(fewest_unknowns, not contributors), most_unknowns))
    related = unknowns and draw(st.booleans())
    return Hypothesis(
        case,
        contributors,
        unknowns,
        dropin=draw(st.booleans()),
        relative=Relative(draw(st.sampled_from(case.typed)), draw(relationships)) if related else None,
        fst=draw(st.sampled_from([0, 0.02, 0.2])),
        adj=draw(st.sampled_from([0, 1, 2])),
        coancestry=draw(st.sampled_from(["queried", "full"])),
        penalties=draw(st.sampled_from([Penalties(), Penalties(10, 0, 5, -4, 0.5)])),
        **draw(st.sampled_from([{}, {}, {"linkage": {}}, {"linkage": {("TH01", "vWA"): 0.0}}])),
    )


@st.composite
def parameters(draw, hypothesis):
    case = hypothesis.case
    people = [name for name in hypothesis.contributors if not always_present(case, name) or draw(st.booleans())]
    people += hypothesis.unprofiled
    reference = reference_contributor(hypothesis)
    first = reference if reference in people else next(iter(people), None)
    return Parameters(
        contribution={name: 1 if name == first else draw(st.floats(0.05, 8)) for name in people},
        degradation={name: draw(st.floats(0.001, 0.02)) for name in people},
        dropout=[draw(st.floats(0.001, 0.999)) for _ in case.evidence.replicates],
        locus_adjustment={locus: draw(st.floats(0.51, 1.49)) for locus in case.loci},
        power=draw(st.floats(-5.9, -2.1)),
        dropin_constant=draw(st.floats(0.001, 0.9)) if hypothesis.dropin else None,
    )


@st.composite
def problems(draw, **options):
    hypothesis = draw(hypotheses(**options))
    return hypothesis, draw(parameters(hypothesis))


LADDERS = [("8", "9", "10", "11"), ("8", "9", "9.3", "10.3"), ("8", "10", "11", "14"), ("8", "9")]


@st.composite
def peak_problems(draw, most_unknowns=2, fewest_unknowns=0, ladders=LADDERS):
    """Ladders have microvariants and gaps; a locus can be empty, or have a peak at every allele."""
    alleles = draw(st.sampled_from(ladders))
    hypothesis = draw(hypotheses(most_unknowns, alleles, fewest_unknowns))
    case, samples = hypothesis.case, []
    filled = {locus: draw(st.sampled_from(["some", "some", "some", "none", "all"])) for locus in case.loci}
    for run in case.evidence.replicates:
        seen = {at: {"some": got, "none": (), "all": alleles}[filled[at]] for at, got in run.present.items()}
        peaks = {at: {a: draw(st.integers(50, 900)) for a in got} | {"OL": 5} for at, got in seen.items()}
        samples.append(Sample(run.name, peaks))
    evidence = call_alleles(samples, Calling({"default": 50, "TH01": 30}))
    stutter = tuple(draw(st.sets(st.sampled_from(["back", "forward", "double"]))))
    hypothesis = replace(
        hypothesis,
        case=Case(evidence, case.references, case.population, kit=case.kit),
        model="peak-height",
        penalties=Penalties(),
        stutter=stutter,
        pooling=draw(st.booleans()),
        shared_height=draw(st.booleans()),
    )
    amounts = [draw(st.floats(0.02, 1)) for _ in hypothesis.contributors + hypothesis.unprofiled]
    return hypothesis, PeakParameters(
        proportions=[amount / sum(amounts) for amount in amounts],
        mean_height=[draw(st.floats(200, 2000)) for _ in samples],
        height_cv=draw(st.floats(0.25, 0.9)),
        degradation_slope=draw(st.floats(0.6, 0.99)),
        dropin_probability=draw(st.floats(0.01, 0.3)) if hypothesis.dropin else None,
        dropin_decay=draw(st.floats(0.005, 0.02)),
        **{f"{kind}_stutter": draw(st.floats(0.005, 0.15)) for kind in stutter},
    )
