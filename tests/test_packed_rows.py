"""The compiled store of a table's rows, against plain lists."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likeltd import InputError
from likeltd.formats._packed import PackedRows, RowGroups

HEADER = ["a", "", "é", ""]
CELLS = st.text("a é9\t\u2003\xa0稼\U0001f9ec\n", max_size=3) | st.just("long" * 200)
ROWS = st.lists(st.lists(CELLS, max_size=4) | st.sampled_from([[" a", "", "é "], ["a", "", "e"], ["9", *" " * 8]]))
GROUPS = st.lists(st.lists(st.integers(-1, 6), max_size=6).map(tuple), max_size=3).map(tuple)


@given(ROWS, GROUPS)
def test_picked_cells_are_those_of_the_lists(rows, groups):
    packed = PackedRows(HEADER, 2, enumerate(rows, 1))
    tidy = {line: [*map(str.strip, row), *[""] * 9][:9] for line, row in enumerate(rows, 1)}
    kept = {line: row for line, row in tidy.items() if line > 2 and any(row) and row[:4] != HEADER}
    assert list(packed.lines) == list(kept)
    want = ["\0".join(row[column] for column in group) for row in reversed(kept.values()) for group in groups]
    assert packed.picked(reversed(range(len(kept))), groups) == want


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["a", "b\0"], "a NUL character"), (["\udc80"], "not valid text"), (["", "", "", "", "9"], "more cells")],
)
def test_a_bad_row_is_refused_by_its_line(cells, message):
    with pytest.raises(InputError, match=f"line 7 .*{message}"):
        PackedRows(HEADER, 1, [(7, cells)])


@pytest.mark.parametrize("index", [-1, 1, 2])
def test_a_row_that_is_not_there(index):
    with pytest.raises((IndexError, OverflowError)):
        PackedRows(HEADER, 1, [(2, ["9"])]).picked([index], ((0,),))


@given(st.lists(st.sampled_from(["a", "b", "é", ""]), min_size=1))
def test_groups_keep_the_order_of_the_rows(names):
    groups = RowGroups(names, len(names))
    want = [(name, [row for row, own in enumerate(names) if own == name]) for name in dict.fromkeys(names)]
    assert [(name, groups.rows(first)) for name, first in groups.first.items()] == want
