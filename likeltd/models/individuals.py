"""When several people are disputed, the hypotheses that weigh each of them alone."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from likeltd.models.hypotheses import Hypothesis, disputed
from likeltd.models.parameters import given_values, parameters_for
from likeltd.profiles.case import Case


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
