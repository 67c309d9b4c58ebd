"""The files of R likeLTD's discrete model: crime scene profile, references and population table."""

from collections import Counter
from collections.abc import Iterable

from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.formats.tables import Row, Table, header_key, parse_number
from likeltd.profiles.alleles import Allele, parse_bin
from likeltd.profiles.evidence import Evidence, Replicate
from likeltd.profiles.loci import is_autosomal, is_known_locus, locus_name
from likeltd.profiles.origin import located
from likeltd.profiles.populations import Population
from likeltd.profiles.references import Profile

_KINDS = ("allelic", "uncertain")
_ROLES = {"queried": "queried", "known": "known", "noncontributor": "non-contributor", "": None}
_PLACEHOLDERS = ("-100", "R")


def _cells_by_locus(table: Table, columns: Iterable[int], cells: Row) -> dict[str, str]:
    """The row's cells, without those that are NA. A repeated column must say the same."""
    by_locus: dict[str, str] = {}
    for index in columns:
        locus = locus_name(table.header[index])
        if by_locus.setdefault(locus, cells[index]) != cells[index]:
            raise InputError(f"{locus} has two columns, and they differ. Remove one.")
    return {locus: cell for locus, cell in by_locus.items() if cell.upper() != "NA"}


def is_evidence(header: Row) -> bool:
    keys = [header_key(cell) for cell in header]
    return len(keys) > 4 and ("platerun" in keys or "profilingsystem" in keys)


def read_evidence(table: Table) -> Evidence:
    """Each replicate is an Allelic row, which an Uncertain row may follow."""
    first_line, first = table.rows[0]
    kind = next((index for index, cell in enumerate(first) if cell.lower() in _KINDS), None)
    if kind is None:
        raise InputError(f"line {first_line}: no cell before the loci says Allelic or Uncertain.")
    if misplaced := [cell for cell in table.header[: kind + 1] if is_known_locus(cell)]:
        raise InputError(f"{listing(misplaced)} must come after the column that says Allelic or Uncertain.")
    loci = table.named_columns(kind + 1)
    stain, run = table.column("stain"), table.column("platerun")
    groups: list[tuple[int, Row, list[dict[str, str]]]] = []
    for line, cells in table.rows:
        with located(f"line {line}"):
            calls = _cells_by_locus(table, loci, cells)
            if cells[kind].lower() == "allelic":
                groups.append((line, cells, [calls]))
            elif cells[kind].lower() != "uncertain":
                raise InputError(f"expected Allelic or Uncertain, not {cells[kind]!r}.")
            elif (
                not groups or len(groups[-1][2]) > 1 or (run is not None and cells[run] not in ("", groups[-1][1][run]))
            ):
                raise InputError("an Uncertain row must come straight after the Allelic row of the same run.")
            else:
                groups[-1][2].append(calls)

    names = [cells[run] if run is not None and cells[run] else f"R{n + 1}" for n, (_, cells, _) in enumerate(groups)]
    stains = [cells[stain] if stain is not None else "" for _, cells, _ in groups]
    if max(Counter(names).values()) > 1:
        names = [f"{of} {name}" for of, name in zip(stains, names, strict=True)]
    replicates = []
    for name, (line, _, (present, *rest)) in zip(names, groups, strict=True):
        with located(f"line {line}" + " or the next" * len(rest)):
            uncertain = {locus: cell for calls in rest for locus, cell in calls.items() if cell}
            if untested := [locus for locus in uncertain if locus not in present]:
                raise InputError(f"{listing(untested)} is NA (not tested), yet has uncertain alleles.")
            replicates.append(Replicate(name, present, uncertain))
    return Evidence(replicates, source=table.source)


def is_references(header: Row) -> bool:
    return len(header) > 2 and any(header_key(cell) in ("knownqueried", "queriedknown") for cell in header[1:])


def read_references(table: Table) -> list[Profile]:
    role = table.column("knownqueried", "queriedknown") or 1
    loci = table.named_columns(role + 1)
    people = []
    for line, cells in table.rows:
        with located(f"line {line}"):
            if header_key(cells[role]) not in _ROLES:
                raise InputError(f"the role must be known, queried, non-contributor or empty, not {cells[role]!r}.")
            genotypes = _cells_by_locus(table, loci, cells)
            people.append(Profile(cells[role - 1], genotypes, _ROLES[header_key(cells[role])], table.source))
    return people


def is_population(header: Row) -> bool:
    return {"marker", "allele", "bp"} <= {header_key(cell) for cell in header}


def choose_group(groups: list[str], group: str | None) -> str:
    matches = groups if group is None else [name for name in groups if name.lower() == group.strip().lower()]
    if len(matches) != 1:
        problem = "choose a group" if group is None else f"there is no single group called {group!r}. Choose one"
        raise InputError(f"{problem} (--group) from: {listing(groups)}.")
    return matches[0]


def read_population(table: Table, group: str | None, size: int | None) -> Population:
    """One row for each allele: Marker, Allele, its length BP, and a count for each group."""
    keys = table.keys
    marker, label, bases = (keys.index(key) for key in ("marker", "allele", "bp"))
    groups = [
        table.header[index] for index in table.named_columns(1) if keys[index] not in ("marker", "allele", "bp", "lus")
    ]
    name = choose_group(groups, group)
    column = table.header.index(name)
    counts: dict[str, dict[Allele, float]] = {}
    lengths: dict[str, dict[Allele, float]] = {}
    for line, cells in table.rows:
        with located(f"line {line}"):
            locus = locus_name(cells[marker])
            if not is_autosomal(locus):
                continue
            count, length = (
                0.0 if cells[index].upper() in ("", "NA") else parse_number(cells[index], what)
                for index, what in ((column, "count"), (bases, "fragment length"))
            )
            if cells[label].upper() in _PLACEHOLDERS and count == 0:
                continue
            allele = parse_bin(cells[label])
            if allele in counts.setdefault(locus, {}) and (counts[locus][allele], lengths[locus][allele]) != (
                count,
                length,
            ):
                raise InputError(f"{locus} {allele} is given twice, and the two differ. Remove one.")
            counts[locus][allele] = count
            lengths.setdefault(locus, {})[allele] = length
    synthetic = "synthetic" in name.lower()
    return Population(name, counts, size=size, lengths=lengths, synthetic=synthetic, source=table.source)
