"""A user's own kit: locus, dye, repeat_bases and offset."""

import os
from pathlib import Path

from likeltd._values import listing
from likeltd.errors import InputError
from likeltd.formats.files import PathLike
from likeltd.formats.tables import Layout, has_columns, parse_number, read_table
from likeltd.profiles.kits import Kit, KitLocus, named_kit
from likeltd.profiles.loci import by_locus, is_autosomal
from likeltd.profiles.origin import checked_name, located

_COLUMNS = ("locus", "dye", "repeatbases", "offset")


def read_kit(kit: PathLike) -> Kit:
    """A kit file, or the built-in kit of that name."""
    if isinstance(kit, str) and not (Path(kit).suffix or os.sep in kit):
        return named_kit(kit)
    table, _ = read_table(kit, [Layout("locus, dye, repeat_bases, offset", has_columns(*_COLUMNS), None)], "a kit")
    with located(str(kit)):
        column = table.column("kit")
        names = [Path(kit).stem] if column is None else list(dict.fromkeys(table.cells(column)))
        if len(names) > 1:
            raise InputError(f"a kit file holds one kit, not several: {listing(names)}.")
        locus, dye, unit, offset = map(table.required, _COLUMNS)
        loci = []
        for line, cells in table:
            with located(f"line {line}"):
                if is_autosomal(cells[locus]):
                    numbers = parse_number(cells[unit], "repeat_bases"), parse_number(cells[offset], "offset")
                    loci.append((cells[locus], KitLocus(cells[dye], *numbers)))  # type: ignore[arg-type]
        return Kit(checked_name(names[0], "kit"), by_locus(loci), table.source)
