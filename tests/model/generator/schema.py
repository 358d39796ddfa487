"""The source tables that a random project may read, and the values of their columns."""

from decimal import Decimal
from random import Random
from typing import Any

from tests.model.contract.steps import SourceTable

TIME_TYPES = ["timestamp", "timestamp", "timestamptz", "timestamptz", "date"]
FACT_TIME_TYPES = ["timestamp", "timestamptz", "date"]

# Every table has these, for `deleted_when`, `where`, `changed_at` and `watermark`.
BOOKKEEPING = ["gone", "hidden", "stamp", "revision"]

VALUES: dict[str, list[Any]] = {
    "country_id": [1, 2, 3],
    "country_name": ["France", "Italy", None],
    "city_id": [1, 2, 3, 4],
    "city_code": [f"c{number}" for number in range(1, 7)],
    "city_name": ["Lyon", "Metz", "Nice", None],
    "region": ["a", "a", "a", "A", "a "],
    "customer_id": [1, 1, 1, 2, 2, 3, 4, 5],
    "payer_id": [1, 2, 3, 4, 5, 6],
    "contract_id": list(range(1, 11)),
    "name": ["Ann", "ann", "O'Neil", "", None],
    "tier": ["basic", "plus", "trial", None],
    "note": ["new", "old", None],
    "sale_id": list(range(1, 61)),
    "line": [1, 2],
    "amount": [Decimal("-1.50"), Decimal("0.10"), Decimal("20.00"), Decimal("35.25"), None],
    "gone": [0, 0, 0, 0, None, 1],
    "hidden": [0, 0, 0, 0, 0, 0, None, 1],
}
TIMES = ["stamp", "starts", "sold", "shipped"]

# Columns whose changes start versions or reach other rows through lookups. They change most often.
TRACKED = ["name", "tier", "starts", "city_name", "country_name"]

# Columns that name a row of another table, and are sometimes NULL.
REFERENCES = {
    "city": ["country_id"],
    "customer": ["city_id", "city_code"],
    "sale": ["region", "customer_id", "payer_id", "city_id", "city_code"],
}


def draw_tables(random: Random, names: list[str], may_be_keyless: bool) -> dict[str, SourceTable]:
    member = random.choice([["customer_id"], ["customer_id"], ["region", "customer_id"]])
    sale_key = random.choice([["sale_id"], ["sale_id"], ["sale_id", "line"]])
    if may_be_keyless and random.random() < 0.25:
        sale_key = []
    keys_and_columns = {
        "country": (["country_id"], ["country_name"]),
        "city": (["city_id"], ["city_code", "city_name", "country_id"]),
        "customer": (member, ["name", "tier", "city_id", "city_code"]),
        "contract": (["contract_id"], [*member, "starts", "name", "tier"]),
        "sale": (
            sale_key,
            [*member, "payer_id", "city_id", "city_code", "amount", "sold", "shipped"],
        ),
    }
    return {
        name: SourceTable(
            {column: draw_type(random, column) for column in key + others + BOOKKEEPING},
            key,
            has_primary_key=bool(key) and random.random() < 0.8,
        )
        for name, (key, others) in keys_and_columns.items()
        if name in names
    }


def draw_type(random: Random, column: str) -> str:
    if column in TIMES:
        return random.choice(FACT_TIME_TYPES if column in ("sold", "shipped") else TIME_TYPES)
    if column == "revision":
        return "bigint"
    return {int: "integer", str: "text", Decimal: "decimal(8,2)"}[type(VALUES[column][0])]
