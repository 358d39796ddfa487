"""The comparison that every script relies on tells equal rows from different ones."""

from decimal import Decimal

import pytest

from tests.scripts.table import Table


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2.50", Decimal("2.5")),
        ("100", 100),
        ("NULL", None),
        ("'a '", "a "),
        ("2025-05-01", "2025-05-01T02:00:00+02:00"),
        ("2025-05-01 09:30", "2025-05-01T09:30:00"),
    ],
)
def test_a_cell_matches_its_value_and_no_other(cell: str, value: object) -> None:
    table = Table.parse(["x", cell])
    table.check([[value]])
    for other in ("NULL", "100", "a", 1, True, "2025-05-01T00:00:00.5"):
        with pytest.raises(AssertionError):
            table.check([[other]])


@pytest.mark.parametrize("rows", [[], [[1]], [[1], [1], [1]], [[1], [1], [2]]])
def test_rows_are_counted(rows: list[list[int]]) -> None:
    with pytest.raises(AssertionError):
        Table.parse(["x", "1", "1"]).check(rows)


def test_a_partial_table_allows_other_rows_but_needs_its_own() -> None:
    table = Table.parse(["x", "1", "..."])
    table.check([[2], [1]])
    with pytest.raises(AssertionError):
        table.check([[2]])
