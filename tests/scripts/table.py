"""Tables as scripts write them, and their comparison with real rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_WORDS = {"NULL": None, "true": True, "false": False}
_AND_OTHERS = "..."


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[object]]
    is_partial: bool

    @classmethod
    def parse(cls, lines: Sequence[str]) -> "Table":
        is_partial = lines[-1] == _AND_OTHERS
        header, *rows = (
            [cell.strip() for cell in line.split("|")] for line in lines if line != _AND_OTHERS
        )
        assert all(len(row) == len(header) for row in rows), "the table is ragged"
        return cls(header, [[_value(cell) for cell in row] for row in rows], is_partial)

    def check(self, actual_rows: Iterable[Iterable[object]]) -> None:
        expected, actual = Counter(map(_line, self.rows)), Counter(map(_line, actual_rows))
        missing, surplus = expected - actual, actual - expected
        if missing or (surplus and not self.is_partial):
            report = [
                "rows differ (- missing, + not expected)",
                "  " + " | ".join(self.header),
                *(f"  {line}" for line in sorted((expected & actual).elements())),
                *(f"- {line}" for line in sorted(missing.elements())),
                *(f"+ {line}" for line in sorted(surplus.elements())),
            ]
            raise AssertionError("\n".join(report))

    def as_sql_values(self) -> str:
        return ", ".join(f"({', '.join(map(_literal, row))})" for row in self.rows)


def _value(cell: str) -> object:
    if cell.startswith("'") and cell.endswith("'"):
        return cell[1:-1]
    return Decimal(cell) if _NUMBER.fullmatch(cell) else _WORDS.get(cell, cell)


def _literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return f"{Decimal(value).normalize():f}"
        case _:
            return "'" + str(value).replace("'", "''") + "'"


def _line(row: Iterable[object]) -> str:
    """One spelling for all rows that mean the same."""
    return " | ".join(
        _time(value) if isinstance(value, str) and _TIME.fullmatch(value) else _literal(value)
        for value in row
    )


def _time(text: str) -> str:
    time = datetime.fromisoformat(text)
    if time.tzinfo is not None:
        time = time.astimezone(UTC).replace(tzinfo=None)
    return time.isoformat(" ").removesuffix(" 00:00:00")
