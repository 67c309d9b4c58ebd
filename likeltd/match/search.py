"""Rank a database of reference profiles against the unprofiled contributors to a stain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likeltd import _core, _text, limits
from likeltd._core.layout import Floats
from likeltd._values import counted, listing, whole_number
from likeltd.errors import InputError
from likeltd.inference import record
from likeltd.inference.evaluation import evaluate, stain_notes
from likeltd.inference.findings import Progress, Search
from likeltd.inference.fitting import fit
from likeltd.inference.posteriors import probabilistic_genotypes
from likeltd.inference.results import Likelihood, Result
from likeltd.match.distributions import USUAL_FLOOR
from likeltd.match.strengths import match_strength
from likeltd.models.disputes import with_queried
from likeltd.models.hypotheses import Hypothesis
from likeltd.profiles.database import Database
from likeltd.profiles.genotypes import ProbabilisticGenotype
from likeltd.profiles.references import Profile

_PATTERNS = 16
"""How many sets of typed loci get their own distribution."""
_SKIPPED_SHOWN = 20


@dataclass(frozen=True)
class Hit:
    """One profile of the database."""

    name: str
    strength: float
    """In bans, at the fitted parameters, against the contributor whom this profile matches best."""
    contributor: str
    loci: int
    """How many loci were compared."""
    mismatches: int
    """How many of them are under the floor of -2 bans. Hits are ordered as if these were at the floor."""
    expected_by_chance: float
    """At most this many unrelated non-contributors in this database are expected to match as strongly."""
    refit: Result | None = None
    """The weight of evidence with this profile as the queried one."""


@dataclass(frozen=True, repr=False)
class SearchResult:
    """The stain's fit, and the best matches in a database, strongest first."""

    fit: Likelihood
    hits: tuple[Hit, ...]
    profiles: int
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        hits = [
            vars(hit) | {"woe": hit.refit and hit.refit.woe, "refit": hit.refit and hit.refit.to_dict()}
            for hit in self.hits
        ]
        own = {
            "hits": hits,
            "fit": record.side_record(self.fit),
            "population": self.fit.hypothesis.case.population.label,
        }
        return record.document(**vars(self) | own)

    def rows(self) -> list[tuple[object, ...]]:
        headers = "Profile", "Contributor", "Loci", "Mismatches", "Strength", "Expected by chance", "WoE"
        return [
            headers,
            *(
                (
                    hit.name,
                    hit.contributor,
                    hit.loci,
                    hit.mismatches,
                    hit.strength,
                    hit.expected_by_chance,
                    hit.refit and hit.refit.woe,
                )
                for hit in self.hits
            ),
        ]

    def __repr__(self) -> str:
        headers, *hits = self.rows()
        rows = [
            (name if str(name).isprintable() else ascii(name), *middle, f"{expected:.2g}", woe)
            for name, *middle, expected, woe in hits
        ]
        sections = [
            f"{counted(self.profiles, 'profile')} searched against {self.fit.hypothesis}\n"
            f"Population: {self.fit.hypothesis.case.population.label}",
            _text.figures(headers, rows, left=2),
            "Strength holds the stain's parameters fixed; the WoE refits them for that person. Both are in bans.\n"
            "A mismatch is a locus under -2 bans. It counts in full in the strength, but only as -2 in the order.",
            _text.paragraphs("WARNING", self.warnings),
        ]
        return "\n\n".join(filter(None, sections))


def score(genotypes: Sequence[ProbabilisticGenotype], database: Database, floor: float = -np.inf) -> Floats:
    """Each profile's largest strength over the genotypes, with each locus raised to at least `floor`."""
    tables = np.zeros((len(genotypes), len(database.loci), len(database.genotypes)))
    for at, (locus, used) in enumerate(zip(database.loci, database.used_codes, strict=True)):
        for table, genotype in zip(tables, genotypes, strict=True):
            if locus in genotype.loci:
                table[at, used] = [genotype.loci[locus].strength(database.genotypes[code]) for code in used]
    best = np.empty(len(database))
    _core.kernels.best_scores(database.codes, tables.clip(min=floor), best)
    return best


def _expected_by_chance(
    genotypes: Sequence[ProbabilisticGenotype], loci: list[str], typed: NDArray[np.bool_], strengths: Floats
) -> Floats:
    """Each profile is tested at the loci that it has. Rare sets of loci take the bound Pr(X >= x) <= 10^-x."""
    packed = np.ascontiguousarray(np.packbits(typed, axis=1))
    _, examples, counts = np.unique(packed.view(f"S{packed.shape[1]}").ravel(), return_index=True, return_counts=True)
    bound = np.minimum(len(genotypes) * 10 ** -np.clip(strengths, 0, 300), 1)
    expected: Floats = np.zeros(len(strengths))
    commonest = np.argsort(-counts, kind="stable")
    for pattern in commonest[:_PATTERNS]:
        shared = [locus for locus, has in zip(loci, typed[examples[pattern]], strict=True) if has]
        tails = [match_strength(one.at(shared)).non_contributor.tails(strengths) for one in genotypes]
        expected += counts[pattern] * np.minimum(np.sum([[tail.upper for tail in of] for of in tails], axis=0), 1)
    expected += counts[commonest[_PATTERNS:]].sum() * bound
    return expected


def search(
    hypothesis: Hypothesis,
    database: Database,
    *,
    top: int = 20,
    refit: int = 5,
    seed: int = Search.seed,
    backend: str = Search.backend,
    threads: int | None = None,
    progress: Progress | None = None,
) -> SearchResult:
    """Fit the stain, list the `top` matches, and refit the first `refit` of them to a weight of evidence.

    The case has nobody queried. Profiles are ranked against the population's own prior; the hypothesis's
    `fst` and `adj` apply to the refits.
    """
    case = hypothesis.case
    limits.check(whole_number(top, "top", 1), limits.HITS, "hits to list")
    limits.check(whole_number(refit, "refit"), limits.HITS, "hits to refit")
    if case.queried or not hypothesis.unknowns or hypothesis.relative:
        raise InputError("A search needs an unprofiled contributor, and has no queried person and no relative.")
    columns = [at for at, locus in enumerate(database.loci) if locus in case.loci]
    typed = (database.codes != 0)[:, columns]
    comparable = typed.any(axis=1)
    if not comparable.any():
        raise InputError(f"No profile in the database is typed at a locus of the evidence: {listing(case.loci)}.")

    options: dict[str, Any] = {"seed": seed, "backend": backend, "threads": threads, "progress": progress}
    fitted = fit(replace(hypothesis, fst=0), **options)
    genotypes = probabilistic_genotypes(fitted)
    # A fit can leave no room for dropout, and one lost allele would then sink the true donor. So the order
    # uses the floor, although the strength that is reported does not.
    scores = score(genotypes, database, USUAL_FLOOR)
    candidates = np.flatnonzero(comparable)
    ranked = candidates[np.argsort(-scores[candidates], kind="stable")[:top]]
    loci = [database.loci[at] for at in columns]
    profiles = [database.alleles(index) for index in ranked]
    by_locus = np.array(
        [
            [[one.loci[at].strength(alleles.get(at, ())) for at in case.loci] for one in genotypes]
            for alleles in profiles
        ]
    )
    which, strengths = by_locus.sum(axis=2).argmax(axis=1), by_locus.sum(axis=2).max(axis=1)
    expected = _expected_by_chance(genotypes, loci, typed[comparable], strengths)

    notes = [
        *stain_notes(hypothesis),
        *database.notes,
        *(f"Skipped {row}." for row in database.skipped[:_SKIPPED_SHOWN]),
    ]
    if len(database.skipped) > _SKIPPED_SHOWN:
        notes.append(f"{len(database.skipped):,} rows were skipped in all. The JSON result lists every one.")
    if absent := [locus for locus in case.loci if locus not in loci]:
        notes.append(f"Not in the database, so not compared: {', '.join(absent)}.")
    if blank := len(database) - len(candidates):
        notes.append(f"{counted(blank, 'profile')} with no locus of the evidence could not be compared.")
    warnings = [] if fitted.converged else ["The stain's fit has not converged. Check the ranking with other seeds."]
    warnings += case.evidence.all_warnings()
    hits = []
    for rank, index in enumerate(ranked.tolist()):
        name, result = database.names[index], None
        whole = {locus: alleles for locus, alleles in profiles[rank].items() if len(alleles) == 2}
        if rank < refit and whole.keys() & case.loci:
            label = name if name.isprintable() and name not in case.references else f"{name!a} (database)"
            try:
                result = evaluate(*with_queried(hypothesis, Profile(label, whole)), **options)
            except InputError as error:
                notes.append(f"{label} could not be refitted at the loci where it has two alleles: {error}")
        if result:
            warnings += [f"For {label}: {warning}" for warning in result.warnings]
            if len(result.case.loci) < len(case.loci):
                notes.append(f"The WoE of {label} is from the {len(result.case.loci)} loci where it has two alleles.")
        counts = int(typed[index].sum()), int((by_locus[rank, which[rank]] < USUAL_FLOOR).sum())
        hits.append(
            Hit(name, float(strengths[rank]), genotypes[which[rank]].name, *counts, float(expected[rank]), result)
        )
    return SearchResult(fitted, tuple(hits), len(candidates), database.skipped, tuple(notes), tuple(warnings))
