"""Compares tables as bags of rows, and shows where they differ."""

from collections import Counter
from typing import Any

from tests.model.contract.steps import Row

SHOWN_ROWS = 12


class Difference(AssertionError):
    """tidemark did not do what the contract says."""


def bag(rows: list[Row]) -> Counter[frozenset[tuple[str, Any]]]:
    return Counter(frozenset(row.items()) for row in rows)


def differing_rows(table: str, expected: list[Row], found: list[Row]) -> list[str]:
    """A line for each row that only one side has."""
    wanted, got = bag(expected), bag(found)
    if wanted == got:
        return []
    lines = [f"{table} differs:"]
    for label, rows in (("missing   ", wanted - got), ("unexpected", got - wanted)):
        shown = sorted(f"  {label} {show(dict(row))}" for row in rows.elements())
        lines += shown[:SHOWN_ROWS]
    return lines


def show(row: Row) -> str:
    return ", ".join(
        f"{name}={row[name]!r}" if isinstance(row[name], str) else f"{name}={row[name]}"
        for name in sorted(row)
    )
