"""A case: the evidence, the people and their roles, and the population, checked against each other."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from likeltd import limits
from likeltd._values import FrozenMap, as_tuple, assign, counted, listing
from likeltd.errors import InputError
from likeltd.profiles.alleles import Allele
from likeltd.profiles.evidence import Evidence
from likeltd.profiles.kits import Kit, named_kit
from likeltd.profiles.lengths import FragmentLengths, fragment_lengths
from likeltd.profiles.loci import is_autosomal, is_known_locus, locus_name
from likeltd.profiles.origin import Source, check_distinct, checked_name, located
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile

Names: TypeAlias = str | Iterable[str]


@dataclass(frozen=True, init=False, repr=False)
class Case:
    """A role given here takes the place of that person's role in their profile.

    Every autosomal locus of the evidence is analysed, unless it is named in `exclude_loci`.
    """

    evidence: Evidence
    references: Mapping[str, Profile]
    population: Population
    queried: tuple[str, ...]
    known: tuple[str, ...]
    non_contributors: tuple[str, ...]
    kit: Kit | None
    excluded_loci: tuple[str, ...]
    loci: tuple[str, ...]

    def __init__(
        self,
        evidence: Evidence,
        references: Iterable[Profile] | Mapping[str, Profile],
        population: Population,
        *,
        queried: Names = (),
        known: Names = (),
        non_contributors: Names = (),
        kit: Kit | str | None = None,
        exclude_loci: Names = (),
    ) -> None:
        people = tuple(references.values() if isinstance(references, Mapping) else references)
        check_distinct((person.name for person in people), "reference profiles")
        roles = _roles(people, {"queried": queried, "known": known, "non-contributor": non_contributors})
        excluded = as_tuple(locus_name(locus) for locus in as_tuple(exclude_loci) if is_autosomal(locus))
        excluded = as_tuple(evidence.excluded + excluded)
        if stray := [locus for locus in excluded if locus not in evidence.loci + evidence.excluded]:
            raise InputError(f"Cannot exclude {listing(stray)}: the evidence has only {listing(evidence.loci)}.")
        assign(
            self,
            evidence=evidence,
            references=FrozenMap((person.name, person) for person in people),
            population=population,
            queried=tuple(name for name, role in roles.items() if role == "queried"),
            known=tuple(name for name, role in roles.items() if role == "known"),
            non_contributors=tuple(name for name, role in roles.items() if role == "non-contributor"),
            kit=named_kit(kit) if isinstance(kit, str) else kit,
            excluded_loci=excluded,
            loci=tuple(locus for locus in evidence.loci if locus not in excluded),
        )
        limits.check(len(self.queried), limits.QUERIED, "queried people")
        self._check_loci()

    def _check_loci(self) -> None:
        if not self.loci:
            raise InputError("Every locus is excluded, so there is nothing to evaluate.")
        holders: dict[str, Iterable[str]] = {f"The population {self.population.name}": self.population.table}
        holders |= {f"The queried profile {name}": self.references[name].genotypes for name in self.queried}
        if self.kit:
            holders[f"The {self.kit.name} kit"] = self.kit.loci
        for holder, loci in holders.items():
            if missing := [locus for locus in self.loci if locus not in loci]:
                raise InputError(
                    f"{holder} lacks {listing(missing)}, which the evidence has. Supply what is missing, "
                    "or leave it out by name (--exclude-locus, or exclude_loci)."
                )
        with located(self.population.source.path if self.population.source else ""):
            for locus in self.loci:
                self.population.total(locus)
        for name in self.typed:
            if not any(locus in self.references[name].genotypes for locus in self.loci):
                raise InputError(f"{name} is not typed at any locus of the evidence. Check the profile.")

    @property
    def typed(self) -> tuple[str, ...]:
        """Everyone who has a role."""
        return self.queried + self.known + self.non_contributors

    @property
    def lengths(self) -> FragmentLengths:
        return fragment_lengths(self.kit, self.evidence, self.population, self.loci)

    @property
    def sources(self) -> tuple[Source, ...]:
        parts = (self.evidence, *self.references.values(), self.population, self.kit)
        return tuple(dict.fromkeys(part.source for part in parts if part and part.source))

    def genotypes(self, names: Iterable[str], locus: str) -> list[tuple[Allele, Allele]]:
        """The genotypes of those of these people who are typed at this locus."""
        return [genotype for name in names if (genotype := self.references[name].genotypes.get(locus))]

    def observed(self, locus: str) -> set[Allele]:
        """The alleles of the evidence, the queried and the known contributors."""
        return self.evidence.alleles(locus).union(*self.genotypes(self.queried + self.known, locus))

    def with_roles(self, *, queried: Names = (), known: Names = (), non_contributors: Names = ()) -> "Case":
        """The same case, in which only these people have roles."""
        roles = {"queried": queried, "known": known, "non_contributors": non_contributors}
        named = [name for names in roles.values() for name in as_tuple(names)]
        people = [person for name, person in self.references.items() if name in named]
        return Case(self.evidence, people, self.population, kit=self.kit, exclude_loci=self.excluded_loci, **roles)

    def with_profile(self, person: Profile, *, queried: bool = False, exclude_loci: Iterable[str] = ()) -> "Case":
        """The same case, with this profile added or in place of the one of the same name."""
        return self._rebuilt({person.name: person}, self.population, [person.name] * queried, exclude_loci)

    def with_population(self, population: Population) -> "Case":
        return self._rebuilt({}, population, (), ())

    def _rebuilt(
        self, people: Mapping[str, Profile], population: Population, queried: Iterable[str], exclude_loci: Iterable[str]
    ) -> "Case":
        return Case(
            self.evidence,
            {**{name: self.references[name] for name in self.typed}, **people},
            population,
            queried=[*self.queried, *queried],
            known=self.known,
            non_contributors=self.non_contributors,
            kit=self.kit,
            exclude_loci=[*self.excluded_loci, *exclude_loci],
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything that was left out or assumed in reading the case."""
        return as_tuple([*self.evidence.notes, *self._locus_notes(), *self._people_notes()])

    def _locus_notes(self) -> Iterator[str]:
        people = [self.references[name] for name in self.typed]
        runs = self.evidence.replicates
        markers = [marker for run in runs for marker in run.left_out]
        markers += [marker for person in people for marker in person.left_out]
        tested = self.evidence.loci + self.excluded_loci
        lists = {
            "Left out, as they are not autosomal STRs": markers,
            "Excluded on request": self.excluded_loci,
            "Typed in a reference but not tested in the evidence": [
                locus for person in people for locus in person.genotypes if locus not in tested
            ],
            **{f"Not tested in {run.name}": [at for at in self.loci if at not in run.present] for run in runs},
            "In the population table but not recognised, so check their spelling": [
                locus for locus in self.population.table if locus not in tested and not is_known_locus(locus)
            ],
            "Frequencies rescaled to add up to 1": [
                f"{locus} ({total:.4g})"
                for locus in self.loci
                if abs((total := self.population.total(locus)) - 1) > 1e-4
            ],
        }
        for heading, items in lists.items():
            if items:
                yield f"{heading}: {', '.join(as_tuple(items))}."

    def _people_notes(self) -> Iterator[str]:
        for name in self.typed:
            person = self.references[name]
            yield from person.notes
            if lone := [locus for locus in self.loci if locus in person.lone]:
                yield f"{name} has one allele, read as a homozygote, at: {', '.join(lone)}."
            if untyped := [locus for locus in self.loci if locus not in person.genotypes]:
                yield f"{name} is untyped, and so treated as unprofiled, at: {', '.join(untyped)}."
        if unused := [name for name in self.references if name not in self.typed]:
            yield f"References with no role, not used: {listing(unused)}."

    def __repr__(self) -> str:
        roles = {"queried": self.queried, "known": self.known, "non-contributors": self.non_contributors}
        people = "".join(f"; {role} {listing(names)}" for role, names in roles.items() if names)
        replicates = counted(len(self.evidence.replicates), "replicate")
        return f"<Case: {replicates}, {len(self.loci)} loci{people}; population {self.population.label}>"


def _roles(people: tuple[Profile, ...], given: Mapping[str, Names]) -> dict[str, str | None]:
    roles = {person.name: person.role for person in people}
    chosen: dict[str, str] = {}
    for role, names in given.items():
        for name in as_tuple(names):
            name = checked_name(name, "person")
            if name not in roles:
                raise InputError(f"There is no reference profile called {name!r}. There are: {listing(roles)}.")
            if chosen.setdefault(name, role) != role:
                raise InputError(f"{name} cannot be both {chosen[name]} and {role}. Choose one role.")
    return roles | chosen
