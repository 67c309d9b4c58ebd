"""R likeLTD's crime scene profile: the present and uncertain alleles of each replicate."""

from collections import Counter
from collections.abc import Collection, Mapping

from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.formats.columns import locus_columns
from likeltd.formats.files import PathLike, write_text
from likeltd.formats.sheets import Row
from likeltd.formats.tables import Table, as_csv, header_key
from likeltd.profiles.alleles import is_off_ladder, off_ladder_message, split_list
from likeltd.profiles.evidence import Evidence, Remark, Replicate
from likeltd.profiles.loci import is_autosomal
from likeltd.profiles.origin import located

DESCRIPTION = "Stain, Profiling system, Plate/Run, a column for Allelic or Uncertain, then the loci"


def is_calls(header: Row) -> bool:
    keys = [header_key(cell) for cell in header]
    return len(keys) > 3 and ("platerun" in keys or "profilingsystem" in keys)


def _tested(columns: Mapping[str, tuple[int, ...]], cells: Row) -> dict[str, str]:
    """The row's cells, without those that are NA. A repeated column must say the same."""
    for locus, indices in columns.items():
        if len({cells[index] for index in indices}) > 1:
            raise InputError(f"{locus} has two columns, and they differ. Remove one.")
    return {locus: cells[index] for locus, (index, *_) in columns.items() if cells[index].upper() != "NA"}


def read_calls(table: Table, excluded: Collection[str] = (), drop_off_ladder: bool = False) -> Evidence:
    """Each replicate is an Allelic row, which an Uncertain row may follow."""
    first_line, first = table.row(0)
    kind = next((index for index, cell in enumerate(first) if cell.lower() in ("allelic", "uncertain")), None)
    if kind is None:
        raise InputError(f"line {first_line}: no cell says Allelic or Uncertain.")
    stain, run = table.column("stain"), table.column("platerun")
    columns = locus_columns(table, kind, (kind, stain, run, table.column("profilingsystem")))
    groups: list[tuple[int, Row, list[dict[str, str]]]] = []
    for line, cells in table:
        with located(f"line {line}"):
            calls = _tested({at: own for at, own in columns.alleles.items() if at not in excluded}, cells)
            if cells[kind].lower() == "allelic":
                groups.append((line, cells, [calls]))
                continue
            if cells[kind].lower() != "uncertain":
                raise InputError(f"expected Allelic or Uncertain, not {cells[kind]!r}.")
            if not groups or len(groups[-1][2]) > 1 or (run is not None and cells[run] not in ("", groups[-1][1][run])):
                raise InputError("an Uncertain row must come straight after the Allelic row of the same run.")
            groups[-1][2].append(calls)

    names = [cells[run] if run is not None and cells[run] else f"R{n + 1}" for n, (_, cells, _) in enumerate(groups)]
    if stain is not None and max(Counter(names).values()) > 1:
        names = [f"{cells[stain]} {name}" for (_, cells, _), name in zip(groups, names, strict=True)]
    replicates, remarks = [], []
    for name, (line, _, (present, *rest)) in zip(names, groups, strict=True):
        with located(f"line {line}" + " or the next" * len(rest)):
            uncertain = {locus: cell for calls in rest for locus, cell in calls.items() if cell}
            if untested := [locus for locus in uncertain if locus not in present]:
                raise InputError(f"{listing(untested)} is NA (not tested), yet has uncertain alleles.")
            for calls in (present, uncertain):
                for locus in filter(is_autosomal, calls):
                    if off := list(filter(is_off_ladder, labels := split_list(calls[locus]))):
                        if not drop_off_ladder:
                            raise InputError(f"{locus}: {off_ladder_message(off[0])}")
                        remarks += [Remark(name, locus, label, None, "dropped", "off the ladder") for label in off]
                        calls[locus] = " ".join(label for label in labels if label not in off)
            replicates.append(Replicate(name, present, uncertain))

    notes = [f"Columns that are not loci were not read: {listing(columns.unread)}."] if columns.unread else []
    if untested := [
        at for at in columns.alleles if at not in excluded and not any(at in calls[0] for _, _, calls in groups)
    ]:
        notes.append(f"Not tested in any replicate: {listing(untested)}.")
    if table.source is None and (
        empty := [f"{at} in {one.name}" for one in replicates for at, got in one.present.items() if not got]
    ):
        notes.append(
            f"Missing values in the data frame were read as full dropout: {listing(empty)}. If any was NA, for "
            "not tested, read the file with keep_default_na=False."
        )
    return Evidence(
        replicates,
        notes,
        table.source,
        remarks=remarks,
        excluded=[at for at in columns.alleles if at in excluded and is_autosomal(at)],
    )


def calls_csv(evidence: Evidence) -> str:
    """A space follows each comma, so that no spreadsheet takes a list of alleles for a number."""
    loci = evidence.loci + evidence.excluded
    rows = [
        [
            "Stain",
            "",
            run.name,
            kind,
            *(", ".join(map(str, calls[at])) if at in calls else "NA" for at in loci),
        ]
        for run in evidence.replicates
        for kind, calls in (("Allelic", run.present), ("Uncertain", run.uncertain))
    ]
    return as_csv([["Stain", "Profiling system", "Plate/Run", "", *loci], *rows])


def write_calls(evidence: Evidence, path: PathLike) -> None:
    """Save the present and uncertain alleles in R likeLTD's format, which can be edited and read back."""
    write_text(path, calls_csv(evidence), [evidence.source.path] if evidence.source else [])
