"""The SQL that random projects use, each piece beside its meaning in Python."""

import re
from collections.abc import Callable
from typing import Any

from tests.model.contract.steps import Row


def strict(column: str, function: Callable[[Any], Any]) -> Callable[[Row], Any]:
    """A function of one column that is NULL if the column is."""
    return lambda row: None if row[column] is None else function(row[column])


EXPRESSIONS: dict[str, Callable[[Row], Any]] = {
    "gone = 1": strict("gone", lambda gone: gone == 1),
    "hidden = 0": strict("hidden", lambda hidden: hidden == 0),
    "name IS NOT NULL": lambda row: row["name"] is not None,
    "tier <> 'trial'": strict("tier", lambda tier: tier != "trial"),
    "city_name <> 'Metz'": strict("city_name", lambda city: city != "Metz"),
    "amount > 0": strict("amount", lambda amount: amount > 0),
    "upper(name)": strict("name", str.upper),
    "coalesce(tier, name)": lambda row: row["name"] if row["tier"] is None else row["tier"],
    "amount * 2": strict("amount", lambda amount: amount * 2),
    "amount + 1": strict("amount", lambda amount: amount + 1),
}

KNOWN_CITIES = "SELECT city_id, city_code, city_name FROM staging.city WHERE country_id > 0"

# Queries of `sql` tables, as functions of their one input's live rows.
QUERIES: dict[str, Callable[[list[Row]], list[Row]]] = {
    KNOWN_CITIES: lambda rows: [
        {name: row[name] for name in ("city_id", "city_code", "city_name")}
        for row in rows
        if row["country_id"] is not None
    ],
}


def evaluate(expression: str, row: Row) -> Any:
    """The value of a column's name or of an expression."""
    return row[expression] if expression in row else EXPRESSIONS[expression](row)


def select(columns: dict[str, str], row: Row) -> Row:
    return {name: evaluate(expression, row) for name, expression in columns.items()}


def aggregate(measure: str, rows: list[Row]) -> Any:
    if measure == "count(*)":
        return len(rows)
    ((function, distinct, column),) = re.findall(r"(\w+)\((DISTINCT )?(\w+)\)", measure)
    values = [row[column] for row in rows if row[column] is not None]
    if function == "count":
        return len(set(values) if distinct else values)
    functions: dict[str, Callable[[list[Any]], Any]] = {"sum": sum, "min": min, "max": max}
    return functions[function](values) if values else None
