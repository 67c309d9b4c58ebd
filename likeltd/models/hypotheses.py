"""Who is said to have contributed to the stain, and the settings under which that is weighed."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TypedDict, Unpack

from likeltd import limits
from likeltd._reference.problem import STUTTER_STEPS, Penalties
from likeltd._values import as_tuple, assign, counted, listing, number, one_of, whole_number
from likeltd.errors import InputError
from likeltd.genetics.relatives import RECOMBINATION, Linkage, Relative, checked_linkage
from likeltd.models.parameters import (
    PARAMETERS,
    AnyParameters,
    Parameters,
    PeakParameters,
    given_values,
    parameters_for,
)
from likeltd.profiles.case import Case


def chosen_model(case: Case, model: str | None) -> str:
    if case.evidence.thresholds and not model:
        raise InputError("The evidence has peak heights, so choose a model (--model): discrete or peak-height.")
    if model == "peak-height" and not case.evidence.thresholds:
        raise InputError("The peak-height model needs peak heights, and the evidence has none.")
    return one_of(model or "discrete", PARAMETERS, "The model")


@dataclass(frozen=True, repr=False)
class Hypothesis:
    """The stain is from the profiled `contributors` and from `unknowns` unprofiled people, X included.

    `model` is `discrete` or `peak-height`, and must be given if the evidence has peak heights.
    `linkage` maps pairs of loci to recombination fractions; `{}` turns it off. Parameters that have a value
    in `fixed` are not fitted.

    The discrete model has no drop-in and `queried` coancestry unless told otherwise. The peak-height model has
    drop-in and `full` coancestry, and tries back and forward `stutter`. `shared_height` gives its replicates one
    mean height, and without `pooling` it keeps the alleles that have no peak apart.
    """

    case: Case
    contributors: tuple[str, ...]
    unknowns: int
    _: KW_ONLY
    model: str = ""
    dropin: bool | None = None
    relative: Relative | None = None
    fst: float = 0.02
    adj: float = 1.0
    min_frequency: float = 0.001
    coancestry: str = ""
    linkage: Linkage = RECOMBINATION
    penalties: Penalties = field(default_factory=Penalties)
    stutter: tuple[str, ...] | None = None
    shared_height: bool = False
    pooling: bool = True
    fixed: AnyParameters = field(default_factory=Parameters)

    def __post_init__(self) -> None:
        self._settle_model()
        for name in ("dropin", "shared_height", "pooling"):
            if not isinstance(getattr(self, name), bool):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        if not isinstance(self.relative, Relative | None) or not isinstance(self.penalties, Penalties):
            raise InputError("Give `relative` as a likeltd.Relative, and `penalties` as a likeltd.Penalties.")
        if not isinstance(self.linkage, Mapping):
            raise InputError("linkage must map pairs of loci to recombination fractions; {} turns it off.")
        assign(
            self,
            contributors=as_tuple(self.contributors),
            unknowns=whole_number(self.unknowns, "unknowns"),
            fst=number(self.fst, "fst", 0, 0.5),
            adj=number(self.adj, "adj", 0, 1000),
            min_frequency=number(self.min_frequency, "min_frequency", 1e-12, 0.1),
            coancestry=one_of(self.coancestry, ("queried", "full"), "coancestry"),
            linkage=checked_linkage(self.linkage),
            relative=self.relative if self.relative and self.relative.sharing[0] < 1 else None,
        )
        self._check_people()

    def _settle_model(self) -> None:
        """Fill in the defaults that depend on the model, and refuse the other model's settings."""
        evidence, model = self.case.evidence, chosen_model(self.case, self.model)
        peaks = model == "peak-height"
        usual = ("back", "forward") if peaks and not evidence.stutter_filtered else ()
        kinds = [
            one_of(kind, STUTTER_STEPS, "Stutter") for kind in as_tuple(usual if self.stutter is None else self.stutter)
        ]
        fixed = parameters_for(model, self.fixed if isinstance(self.fixed, Mapping) else given_values(self.fixed))
        if kinds and evidence.stutter_filtered:
            raise InputError("A stutter-filtered export has no stutter to model. Give one setting or the other.")
        if isinstance(fixed, PeakParameters):
            if self.penalties != Penalties():
                raise InputError("Penalties belong to the discrete model.")
            if barred := [kind for kind in STUTTER_STEPS if fixed.stutter(kind) and kind not in kinds]:
                raise InputError(f"A ratio is fixed for {listing(barred)} stutter, which is not allowed (--stutter).")
        elif kinds or self.shared_height or not self.pooling:
            raise InputError("stutter, shared_height and pooling belong to the peak-height model.")
        assign(
            self,
            model=model,
            dropin=peaks if self.dropin is None else self.dropin,
            coancestry=self.coancestry or ("full" if peaks else "queried"),
            stutter=tuple(kind for kind in STUTTER_STEPS if kind in kinds),
            fixed=fixed,
        )

    def _check_people(self) -> None:
        case = self.case
        for name in self.contributors:
            if name not in case.queried + case.known:
                raise InputError(
                    f"{name!r} cannot be a contributor: only the case's queried and known people can "
                    f"({listing(case.queried + case.known) or 'there are none'}). Give them a role in the case."
                )
        if not self.contributors and not self.unknowns:
            raise InputError("A hypothesis needs at least one contributor.")
        if self.relative and self.relative.of not in case.typed:
            raise InputError(
                f"The relative must be of someone with a role in the case ({listing(case.typed)}), "
                f"not of {self.relative.of!r}."
            )
        if self.relative and not self.unknowns:
            raise InputError("A relative is one of the unknowns, so this hypothesis needs at least one.")
        limits.check(self.unknowns, limits.UNPROFILED, "unprofiled contributors, counting X")
        limits.check(self.unknowns + len(self.contributors), limits.CONTRIBUTORS, "contributors")
        for locus in case.loci:
            untyped = len(self.contributors) - len(case.genotypes(self.contributors, locus))
            limits.check(self.unknowns + untyped, limits.UNPROFILED, f"contributors unprofiled at {locus}")

    @property
    def alternative(self) -> str | None:
        """The name of X, the unprofiled person in a queried person's place, if there is one."""
        replaces = self.unknowns and any(name not in self.contributors for name in self.case.queried)
        return self._unused("X") if replaces else None

    @property
    def unprofiled(self) -> tuple[str, ...]:
        """X if there is one, then U1, U2 and so on. The relative, if any, is the first."""
        first = [self.alternative] if self.alternative else []
        return (*first, *(self._unused(f"U{n + 1}") for n in range(self.unknowns - len(first))))

    def _unused(self, name: str) -> str:
        return self._unused(name + "'") if name in self.case.typed else name

    @property
    def people(self) -> str:
        unprofiled = list(self.unprofiled)
        if self.relative:
            unprofiled[0] += f" ({self.relative})"
        return " + ".join([*self.contributors, *unprofiled])

    def __str__(self) -> str:
        return self.people + (", with drop-in" if self.dropin else "")

    def __repr__(self) -> str:
        return f"<Hypothesis: {self}>"


def with_fixed(hypothesis: Hypothesis, **values: object) -> Hypothesis:
    """The same hypothesis, with these parameters fixed too."""
    return replace(hypothesis, fixed=parameters_for(hypothesis.model, given_values(hypothesis.fixed) | values))


class Options(TypedDict, total=False):
    model: str
    dropin: bool
    fst: float
    adj: float
    min_frequency: float
    coancestry: str
    linkage: Linkage
    penalties: Penalties
    stutter: tuple[str, ...]
    shared_height: bool
    pooling: bool
    fixed: AnyParameters


def _standard(
    case: Case, contributors: Iterable[str], unknowns: int, power: float | None, options: Options
) -> Hypothesis:
    if not case.queried:
        raise InputError(f"Nobody is queried. Name one of the references as queried: {listing(case.references)}.")
    hypothesis = Hypothesis(case, tuple(contributors), unknowns, **options)
    return hypothesis if power is None else with_fixed(hypothesis, power=power)


def prosecution_hypothesis(
    case: Case, unknowns: int, *, power: float | None = None, **options: Unpack[Options]
) -> Hypothesis:
    """The queried person, the known contributors and `unknowns` others.

    A `power` fixes that parameter. `options` are the keyword arguments of `Hypothesis`.
    """
    return _standard(case, case.queried + case.known, unknowns, power, options)


def defence_hypothesis(
    case: Case,
    unknowns: int,
    *,
    relationship: str | tuple[float, float] = "unrelated",
    relative_of: str | None = None,
    power: float | None = None,
    **options: Unpack[Options],
) -> Hypothesis:
    """An unprofiled person X in the queried person's place, the known contributors and `unknowns` others.

    X has this `relationship` to the queried person, or to `relative_of`. The rest is as in
    `prosecution_hypothesis`.
    """
    hypothesis = _standard(case, case.known, whole_number(unknowns, "unknowns") + len(case.queried), power, options)
    hypothesis = replace(hypothesis, relative=Relative(relative_of or case.queried[0], relationship))
    if hypothesis.relative and relative_of is None and len(case.queried) > 1:
        raise InputError(
            f"There are {counted(len(case.queried), 'queried profile')}. Say whose relative X is "
            f"(--relative-of, or relative_of): {listing(case.queried)}."
        )
    return hypothesis


def stain_hypothesis(case: Case, contributors: int, **options: Unpack[Options]) -> Hypothesis:
    """Before any comparison: the known contributors, and as many unknowns as make `contributors` in all.

    `options` are the keyword arguments of `Hypothesis`.
    """
    unknowns = whole_number(contributors, "The number of contributors", len(case.known)) - len(case.known)
    unqueried = case.with_roles(known=case.known, non_contributors=case.non_contributors) if case.queried else case
    return Hypothesis(unqueried, case.known, unknowns, **options)
