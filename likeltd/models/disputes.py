"""Two hypotheses as a pair: who is disputed, and whether and how they can be weighed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.models.hypotheses import Hypothesis
from likeltd.models.parameters import (
    given_values,
    parameters_for,
)
from likeltd.profiles.case import Case
from likeltd.profiles.references import Profile

SHARED_SETTINGS = ("model", "fst", "adj", "min_frequency", "coancestry", "linkage", "penalties", "pooling")


def disputed(prosecution: Hypothesis, defence: Hypothesis) -> tuple[str, ...]:
    """The profiled people who contribute under the first hypothesis only."""
    return tuple(name for name in prosecution.contributors if name not in defence.contributors)


def with_queried(stain: Hypothesis, person: Profile) -> tuple[Hypothesis, Hypothesis]:
    """The two hypotheses on whether this person is one of the stain's unknowns, at the loci where they are typed."""
    untyped = [locus for locus in stain.case.loci if locus not in person.genotypes]
    case = stain.case.with_profile(person, queried=True, exclude_loci=untyped)
    defence = replace(stain, case=case)
    return replace(defence, contributors=(person.name, *stain.contributors), unknowns=stain.unknowns - 1), defence


def check_comparable(prosecution: Hypothesis, defence: Hypothesis) -> None:
    """A likelihood ratio means something only if both sides share the data and the settings."""
    if prosecution.case != defence.case:
        raise InputError("The two hypotheses must be built on the same case: loci, people and population.")
    for name in SHARED_SETTINGS:
        ours, theirs = getattr(prosecution, name), getattr(defence, name)
        if ours != theirs:
            raise InputError(f"The two hypotheses must share {name}, but they have {ours} and {theirs}.")
    if not disputed(prosecution, defence) and disputed(defence, prosecution):
        raise InputError(
            f"Only the defence hypothesis has {listing(disputed(defence, prosecution))} as a contributor. "
            "Give the prosecution's hypothesis first."
        )


def with_disputed_queried(prosecution: Hypothesis, defence: Hypothesis) -> tuple[Hypothesis, Hypothesis]:
    """The sampling adjustment and coancestry protect whoever is disputed, whatever role their file gave them."""
    case, people = prosecution.case, disputed(prosecution, defence)
    if not people or set(people) == set(case.queried):
        return prosecution, defence
    known = [name for name in case.queried + case.known if name not in people]
    recast = case.with_roles(queried=people, known=known, non_contributors=case.non_contributors)
    return replace(prosecution, case=recast), replace(defence, case=recast)


def individual_hypotheses(
    prosecution: Hypothesis, defence: Hypothesis, name: str
) -> list[tuple[Hypothesis, Hypothesis]]:
    """Two pairs for this person: with the other disputed people as known, and as non-contributors.

    Each pair has as many contributors as the prosecution hypothesis, and its defence puts X in this
    person's place. X keeps the defence's relationship, unless that is to another of the disputed.
    """
    case = prosecution.case
    others = [other for other in disputed(prosecution, defence) if other != name]
    pairs = []
    for absent in ([], others):
        known = [person for person in case.queried + case.known if person != name and person not in absent]
        alone = case.with_roles(queried=name, known=known, non_contributors=[*case.non_contributors, *absent])
        present = [person for person in prosecution.contributors if person not in absent]
        unknowns = prosecution.unknowns + len(absent)
        ours = _restated(prosecution, alone, present, unknowns)
        theirs = _restated(defence, alone, (person for person in present if person != name), unknowns + 1)
        pairs.append(
            (
                ours,
                replace(theirs, relative=None) if theirs.relative and theirs.relative.of in others else theirs,
            )
        )
    return pairs


def _restated(hypothesis: Hypothesis, case: Case, contributors: Iterable[str], unknowns: int) -> Hypothesis:
    """Values that were fixed for someone who is no longer in the hypothesis are dropped."""
    restated = replace(hypothesis, case=case, contributors=tuple(contributors), unknowns=unknowns)
    names = restated.contributors + restated.unprofiled
    # Amounts of DNA are stated against the other contributors, who differ here, so they are fitted.
    values = {
        key: value
        for key, value in given_values(hypothesis.fixed).items()
        if key not in ("contribution", "proportions")
    }
    if isinstance(degradation := values.get("degradation"), Mapping):
        values["degradation"] = {name: value for name, value in degradation.items() if name in names}
    return replace(restated, fixed=parameters_for(restated.model, values))
