"""A first look at a case, before any evaluation: whose alleles are there, and how many people it takes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from likeltd import _text
from likeltd._values import counted
from likeltd.inference import record
from likeltd.models.explanation import fewest_unknowns, unexplained
from likeltd.profiles.alleles import Allele
from likeltd.profiles.case import Case

RARE = 0.01
FEW_DROPINS = 2
"""Up to this many unreplicated alleles are better put down to drop-in than to one more person."""
MARKS = {"replicated": "{}", "unreplicated": "{}'", "uncertain": "{}?", "absent": "({})", "untested": "[{}]"}
KEY = "14 is in two or more replicates, 14' is in one, 14? is only uncertain, (14) is absent and [14] was not tested."
_SHOWN_WITHOUT_ROLES = 6


class Suggestion(NamedTuple):
    """Settings that are enough to explain the alleles."""

    unknowns: int
    """Besides the queried and known people."""
    dropin: bool


@dataclass(frozen=True)
class CountFit:
    """The log10 likelihoods and the WoE with one number of contributors."""

    contributors: int
    unknowns: int
    dropin: bool
    prosecution: float | None
    defence: float | None
    woe: float | None
    status: str


@dataclass(frozen=True, repr=False)
class Inspection:
    """Whose alleles are in the stain, and how many people it takes. Print it, or write its report."""

    case: Case
    fits: tuple[CountFit, ...] = ()

    def mark(self, locus: str, allele: Allele) -> str:
        runs = [run for run in self.case.evidence.replicates if locus in run.present]
        if count := sum(allele in run.present[locus] for run in runs):
            return "replicated" if count > 1 else "unreplicated"
        return "uncertain" if any(allele in run.uncertain[locus] for run in runs) else "absent" if runs else "untested"

    @property
    def people(self) -> tuple[str, ...]:
        """Those with a role, or everyone if there are only a few."""
        few = len(self.case.references) <= _SHOWN_WITHOUT_ROLES
        return tuple(dict.fromkeys([*self.case.typed, *(self.case.references if few else ())]))

    @property
    def contributors(self) -> tuple[str, ...]:
        return self.case.queried + self.case.known

    def alleles(self, name: str) -> dict[str, dict[Allele, str]]:
        """How each of this person's alleles shows in the stain."""
        genotypes = self.case.references[name].genotypes
        return {at: {allele: self.mark(at, allele) for allele in genotypes.get(at, ())} for at in self.case.loci}

    @property
    def unexplained(self) -> dict[str, dict[Allele, str]]:
        """The alleles that no queried or known person has."""
        return {
            at: {a: self.mark(at, a) for a in sorted(unexplained(self.case, self.contributors, at))}
            for at in self.case.loci
        }

    @property
    def rare(self) -> list[tuple[str, Allele, float]]:
        """The alleles of the stain and of the people whose population frequency is under 1%."""
        found = []
        for locus in self.case.loci:
            shares = self.case.population.frequencies(locus)
            alleles = self.case.evidence.alleles(locus).union(*self.case.genotypes(self.people, locus))
            found += [
                (locus, allele, shares.get(allele, 0.0)) for allele in sorted(alleles) if shares.get(allele, 0) < RARE
            ]
        return found

    @property
    def suggestions(self) -> tuple[Suggestion, ...]:
        """The fewest unknowns without drop-in, after a smaller number with drop-in if one is enough."""
        fewest, plain = fewest_unknowns(self.case, self.contributors), None
        for unknowns in range(not self.contributors, fewest):
            counts = [
                (len(marks), sum(mark == "replicated" for mark in marks.values()))
                for marks in self.unexplained.values()
            ]
            spare = sum(max(count - 2 * unknowns, 0) for count, _ in counts)
            if plain is None and spare <= FEW_DROPINS and all(replicated <= 2 * unknowns for _, replicated in counts):
                plain = Suggestion(unknowns, True)
        return (*filter(None, [plain]), Suggestion(max(fewest, not self.contributors), False))

    def sections(self) -> Iterator[tuple[str, list[str], list[list[object]]]]:
        """The tables: a title, the headers and the rows."""
        case = self.case
        yield (
            "The stain",
            ["Locus", *(run.name for run in case.evidence.replicates)],
            [
                [
                    at,
                    *(
                        " ".join([*map(str, run.present[at]), *(f"{a}?" for a in run.uncertain[at])])
                        if at in run.present
                        else "not tested"
                        for run in case.evidence.replicates
                    ),
                ]
                for at in case.loci
            ],
        )
        headers, *rows = self.rows()
        yield "The references' alleles in the stain", list(map(str, headers)), list(map(list, rows))
        columns = {**{name: self.alleles(name) for name in self.people}, "Unexplained": self.unexplained}
        tallies = {
            name: Counter(mark for marks in loci.values() for mark in marks.values()) for name, loci in columns.items()
        }
        kinds = list(MARKS)[:4]
        yield (
            "Counts of those alleles",
            ["", *map(str.title, kinds)],
            [[name, *(tally[kind] for kind in kinds)] for name, tally in tallies.items()],
        )
        rare: list[list[object]] = [
            [locus, str(allele), f"{share:.4f}" if share else "not seen"] for locus, allele, share in self.rare
        ]
        yield f"Alleles rarer than {RARE:.0%} in {case.population.label}", ["Locus", "Allele", "Frequency"], rare
        fits: list[list[object]] = [
            [
                one.contributors,
                one.unknowns,
                "yes" if one.dropin else "no",
                *map(_text.bans, (one.prosecution, one.defence, one.woe)),
                one.status,
            ]
            for one in self.fits
        ]
        yield (
            "Fits by number of contributors",
            ["Contributors", "Unknowns", "Drop-in", "log10 L(Hp)", "log10 L(Hd)", "WoE (bans)", "Status"],
            fits,
        )

    def rows(self) -> list[tuple[object, ...]]:
        columns = [*map(self.alleles, self.people), self.unexplained]
        cells = [
            (at, *(" ".join(MARKS[mark].format(allele) for allele, mark in column[at].items()) for column in columns))
            for at in self.case.loci
        ]
        return [("Locus", *self.people, "Unexplained"), *cells]

    @property
    def advice(self) -> str:
        options = [f"--unknowns {one.unknowns}{' --dropin' * one.dropin}" for one in self.suggestions]
        besides = f" besides {', '.join(self.contributors)}" if self.contributors else ""
        fewest = counted(self.suggestions[0].unknowns, "unprofiled contributor")
        return (
            f"Counting alleles suggests {', or '.join(options)}: at least {fewest}{besides}. "
            "There may be more, as people share alleles."
        )

    def to_dict(self) -> dict[str, Any]:
        def labelled(loci: Mapping[str, Mapping[Allele, str]]) -> dict[str, dict[str, str]]:
            return {at: {str(allele): mark for allele, mark in marks.items()} for at, marks in loci.items()}

        found = {
            "references": {name: labelled(self.alleles(name)) for name in self.people},
            "unexplained": labelled(self.unexplained),
            "rare": [{"locus": at, "allele": str(allele), "frequency": share} for at, allele, share in self.rare],
            "suggestions": [one._asdict() for one in self.suggestions],
            "fits": self.fits,
            "population": self.case.population.label,
            "notes": self.notes,
        }
        return record.document(**found)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.case.evidence.calling_notes(), *self.case.notes)

    def __repr__(self) -> str:
        tables = [
            f"{title}\n{_text.table(rows, headers, left=len(headers))}"
            for title, headers, rows in self.sections()
            if rows
        ]
        return "\n\n".join([*tables[:2], KEY, *tables[2:], self.advice])


def inspect(case: Case) -> Inspection:
    """Whose alleles are in the stain, and how many people it takes. Nothing is fitted."""
    return Inspection(case)
