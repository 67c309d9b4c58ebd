"""A whole case as plain data, so that a saved result can be made again without its input files."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from likeltd.profiles.alleles import Allele, parse_bin
from likeltd.profiles.case import Case
from likeltd.profiles.evidence import Evidence, Remark, Replicate
from likeltd.profiles.kits import Kit, KitLocus
from likeltd.profiles.origin import Source
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile

Alleles = dict[str, list[str]]
Numbers = dict[str, dict[str, float]]


class ReplicateRecord(Struct):
    """By locus. A locus that is missing was not tested."""

    name: str
    present: Alleles
    uncertain: Alleles
    heights: Numbers
    left_out: list[str]


class EvidenceRecord(Struct):
    replicates: list[ReplicateRecord]
    thresholds: dict[str, float]
    stutter_filtered: bool
    lengths: Numbers
    remarks: list[Remark]
    excluded: list[str]
    notes: list[str]
    warnings: list[str]
    source: Source | None


class PersonRecord(Struct):
    name: str
    role: str
    alleles: Alleles
    left_out: list[str]
    notes: list[str]
    source: Source | None


class PopulationRecord(Struct):
    name: str
    synthetic: bool
    table: Numbers
    sizes: dict[str, float]
    lengths: Numbers
    source: Source | None


class KitRecord(Struct):
    name: str
    loci: dict[str, KitLocus]
    source: Source | None


class CaseRecord(Struct):
    """The case as it was analysed. References that had no role are not kept."""

    evidence: EvidenceRecord
    people: list[PersonRecord]
    population: PopulationRecord
    kit: KitRecord | None
    excluded_loci: list[str]


def _labels(by_locus: Mapping[str, Iterable[Allele]]) -> Alleles:
    return {locus: list(map(str, alleles)) for locus, alleles in by_locus.items()}


def _numbers(by_locus: Mapping[str, Mapping[Allele, float]]) -> Numbers:
    return {locus: {str(allele): value for allele, value in own.items()} for locus, own in by_locus.items()}


def _by_allele(by_locus: Numbers) -> dict[str, dict[Allele, float]]:
    return {locus: {parse_bin(label): value for label, value in own.items()} for locus, own in by_locus.items()}


def case_record(case: Case) -> CaseRecord:
    evidence, population, kit = case.evidence, case.population, case.kit
    runs = [
        ReplicateRecord(run.name, _labels(run.present), _labels(run.uncertain), _numbers(run.heights), [*run.left_out])
        for run in evidence.replicates
    ]
    roles = {"queried": case.queried, "known": case.known, "non-contributor": case.non_contributors}
    people = [(role, case.references[name]) for role, names in roles.items() for name in names]
    return CaseRecord(
        EvidenceRecord(
            runs,
            dict(evidence.thresholds),
            evidence.stutter_filtered,
            _numbers(evidence.lengths),
            list(evidence.remarks),
            list(evidence.excluded),
            list(evidence.notes),
            list(evidence.warnings),
            evidence.source,
        ),
        [
            PersonRecord(one.name, role, _labels(one.alleles), [*one.left_out], [*one.notes], one.source)
            for role, one in people
        ],
        PopulationRecord(
            population.name,
            population.synthetic,
            _numbers(population.table),
            dict(population.sizes),
            _numbers(population.lengths),
            population.source,
        ),
        KitRecord(kit.name, dict(kit.loci), kit.source) if kit else None,
        list(case.excluded_loci),
    )


def restored_case(record: CaseRecord) -> Case:
    stain, table, kit = record.evidence, record.population, record.kit
    evidence = Evidence(
        [
            Replicate(run.name, {**run.present, **dict.fromkeys(run.left_out)}, run.uncertain, _by_allele(run.heights))
            for run in stain.replicates
        ],
        stain.notes,
        stain.source,
        thresholds=stain.thresholds,
        stutter_filtered=stain.stutter_filtered,
        lengths=_by_allele(stain.lengths),
        remarks=stain.remarks,
        excluded=stain.excluded,
        warnings=stain.warnings,
    )
    people = [
        Profile(one.name, {**one.alleles, **dict.fromkeys(one.left_out)}, one.role, one.source, one.notes)
        for one in record.people
    ]
    population = Population(
        table.name, table.table, size=table.sizes, lengths=table.lengths, synthetic=table.synthetic, source=table.source
    )
    return Case(
        evidence,
        people,
        population,
        kit=Kit(kit.name, kit.loci, kit.source) if kit else None,
        exclude_loci=record.excluded_loci,
    )
