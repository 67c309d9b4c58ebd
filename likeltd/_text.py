"""Numbers and tables as text for a terminal."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Decimal, localcontext


def bans(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    return "-infinity" if value == -math.inf else f"{value:z.3f}"


def power_of_ten(log10: float) -> str:
    """10^log10 to two significant figures, however large or small."""
    if not math.isfinite(log10):
        return "0" if log10 < 0 else "infinite"
    exponent = math.floor(log10)
    digits, carry = f"{10 ** (log10 - exponent):.1e}".split("e")
    exponent += int(carry)
    if -3 <= exponent <= 5:
        return f"{float(digits) * 10.0**exponent:,.{max(1 - exponent, 0)}f}"
    return f"{digits}e{exponent}"


def table(rows: Iterable[Sequence[object]], headers: Sequence[str] = (), left: int = 1) -> str:
    """Cells are shown as they are: the first `left` columns to the left, and the others to the right."""
    from tabulate import tabulate  # slow to import, and many runs print no table

    rows = list(rows)
    alignment = ["left"] * left + ["right"] * (len(rows[0]) - left)
    style = "simple" if headers else "plain"
    return tabulate(rows, headers, style, disable_numparse=True, colalign=alignment)


def figures(headers: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """A table whose floats are in bans."""
    cells = [[bans(cell) if isinstance(cell, float) or cell is None else cell for cell in row] for row in rows]
    return table(cells, list(map(str, headers)), left)


def paragraphs(heading: str, items: Iterable[str]) -> str:
    wrapped = [textwrap.fill(item, 100, initial_indent="- ", subsequent_indent="  ") for item in items]
    return "\n".join([heading, *wrapped]) if wrapped else ""


def upper_bound(probability: float) -> str:
    """To three figures, rounded up so that it is still a bound."""
    with localcontext(prec=3, rounding=ROUND_CEILING):
        return f"{float(+Decimal(repr(probability))):.3g}"
