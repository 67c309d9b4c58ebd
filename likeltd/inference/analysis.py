"""From settings, as a case file or the command line gives them, to a case and its two hypotheses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from likeltd._reference.problem import Penalties
from likeltd._values import as_tuple
from likeltd.errors import InputError
from likeltd.formats.case_file import (
    ParameterValues,
    Settings,
    Side,
    read_parameter_values,
    read_settings,
    stated,
)
from likeltd.formats.files import PathLike
from likeltd.formats.kit_tables import read_kit
from likeltd.formats.readers import read_evidence, read_population, read_references
from likeltd.genetics.relatives import Relative
from likeltd.inference.evaluation import evaluate
from likeltd.inference.findings import Progress
from likeltd.inference.results import Result
from likeltd.models.explanation import fewest_unknowns
from likeltd.models.hypotheses import Hypothesis, chosen_model, defence_hypothesis, prosecution_hypothesis
from likeltd.models.parameters import AnyParameters, parameters_for
from likeltd.profiles.calling import Calling
from likeltd.profiles.case import Case
from likeltd.profiles.evidence import Evidence
from likeltd.profiles.kits import Kit
from likeltd.profiles.origin import located
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile


@dataclass(frozen=True)
class Analysis:
    """A case file's settings. Its files are read when they are first needed."""

    settings: Settings
    case_file: str | None = None
    instead: tuple[Profile, ...] = ()
    """People to use in place of those in the reference files."""

    @cached_property
    def kit(self) -> Kit | None:
        return None if self.settings.kit is None else read_kit(self.settings.kit)

    @property
    def calling(self) -> Calling:
        given = self.settings
        return Calling(
            given.threshold, given.uncertain_from, given.stutter_rule, given.stutter_filtered, given.drop_off_ladder
        )

    @cached_property
    def evidence(self) -> Evidence:
        given = self.settings
        if given.evidence is None:
            raise InputError("Give the crime scene profile (--evidence), or a case file that names it.")
        return read_evidence(given.evidence, given.sample, self.calling, kit=self.kit, exclude_loci=given.exclude_locus)

    @cached_property
    def population(self) -> Population:
        if self.settings.population is None:
            raise InputError("Give a population table (--population). There is no default.")
        return read_population(self.settings.population, self.settings.group, self.settings.population_size)

    @property
    def reference_files(self) -> tuple[str, ...]:
        return as_tuple(self.settings.references)

    @cached_property
    def people(self) -> tuple[Profile, ...]:
        excluded = self.settings.exclude_locus
        return self.instead or tuple(one for path in self.reference_files for one in read_references(path, excluded))

    @cached_property
    def case(self) -> Case:
        excluded = self.settings.exclude_locus
        return Case(
            self.evidence, self.people, self.population, kit=self.kit, exclude_loci=excluded, **self._roles(self.people)
        )

    @property
    def inputs(self) -> list[str | None]:
        """The files that an output must not replace."""
        return [self.case_file, self.settings.parameters, *(source.path for source in self.case.sources)]

    def _roles(self, people: tuple[Profile, ...]) -> dict[str, Any]:
        """Someone whom only a stated hypothesis names is queried if they are disputed, and known if not."""
        settings = self.settings
        queried, known, absent = (
            list(as_tuple(names)) for names in (settings.queried, settings.known, settings.non_contributor)
        )
        ours, theirs = (
            as_tuple(side.contributors) if side else () for side in (settings.prosecution, settings.defence)
        )
        cast = {*queried, *known, *absent, *(person.name for person in people if person.role)}
        for name in as_tuple(name for name in ours + theirs if name not in cast):
            (queried if settings.defence and name not in theirs else known).append(name)
        return {"queried": queried, "known": known, "non_contributors": absent}

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, Hypothesis]:
        """The prosecution's and the defence's."""
        settings = self.settings
        relative = stated(settings, "relationship", "relative_of")
        if settings.relative_of and not settings.relationship:
            raise InputError("relative_of needs a relationship (--relationship).")
        if settings.defence and relative:
            raise InputError("[defence] states that hypothesis in full, so give the relationship there, as `relative`.")
        if settings.prosecution and settings.defence and settings.unknowns is not None:
            raise InputError("[prosecution] and [defence] state their own unknowns, so leave out the general one.")
        return (
            self._stated(settings.prosecution)
            if settings.prosecution
            else prosecution_hypothesis(self.case, self._unknowns(), **self.options()),
            self._stated(settings.defence)
            if settings.defence
            else defence_hypothesis(self.case, self._unknowns(), **relative, **self.options()),
        )

    def _unknowns(self) -> int:
        if self.settings.unknowns is None:
            case = self.case
            fewest = fewest_unknowns(case, case.queried + case.known)
            raise InputError(
                "Say how many unprofiled contributors there are besides the queried person (--unknowns). "
                f"Without drop-in, the fewest that explain the alleles is {fewest}."
            )
        return self.settings.unknowns

    def options(self, fixed: ParameterValues | None = None) -> dict[str, Any]:
        """The keyword arguments of a hypothesis. `fixed` adds to the values fixed on both sides."""
        settings = self.settings
        model = chosen_model(self.case, settings.model)
        options = stated(settings, "dropin", "fst", "adj", "min_frequency", "coancestry", "shared_height", "pooling")
        if settings.linkage is not True:
            options["linkage"] = {pair.loci: pair.recombination for pair in settings.linkage or ()}
        if settings.stutter is not None:
            kinds = (
                settings.stutter.replace(",", " ").split() if isinstance(settings.stutter, str) else settings.stutter
            )
            options["stutter"] = tuple(kind for kind in kinds if kind != "none")
        values = stated(settings.fixed) | (stated(fixed) if fixed else {})
        values |= stated(settings, "power", "dropin_probability", "dropin_decay")
        if not settings.degradation:
            values |= {"degradation": 0} if model == "discrete" else {"degradation_slope": 1}
        penalties = Penalties(**stated(settings.penalties))
        return options | {"model": model, "penalties": penalties, "fixed": parameters_for(model, values)}

    def _stated(self, side: Side) -> Hypothesis:
        relative = Relative(side.relative.of, side.relative.relationship) if side.relative else None
        options = self.options(side.fixed) | stated(side, "dropin")
        return Hypothesis(self.case, as_tuple(side.contributors), side.unknowns, relative=relative, **options)

    def evaluate(self, progress: Progress | None = None) -> Result:
        """Fit and weigh the two hypotheses. `completed` adds the error rate and the likely genotypes."""
        settings = self.settings
        search = stated(settings, "seed", "backend", "method", "annealing_steps", "threads")
        parameters = read_parameters(settings.parameters, self.hypotheses[0].model) if settings.parameters else None
        return evaluate(*self.hypotheses, parameters=parameters, progress=progress, **search)


def read_case_file(path: PathLike | None, **overrides: object) -> Analysis:
    """The analysis that a TOML case file describes. `overrides` take the place of its settings."""
    return Analysis(read_settings(path, overrides), None if path is None else str(path))


def read_parameters(path: PathLike, model: str = "discrete") -> tuple[AnyParameters, AnyParameters]:
    """The prosecution's and the defence's parameters, from a parameter file or a saved result."""
    given = read_parameter_values(path)
    with located(str(path)):
        return parameters_for(model, stated(given[0])), parameters_for(model, stated(given[1]))
