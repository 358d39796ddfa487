"""Parquet files bring their own types."""

from datetime import date
from decimal import Decimal

import duckdb
import pytest

from tests.files.samples import parquet
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

VALUES = """
    SELECT 1::smallint AS small, 9223372036854775807 AS large, 0.1::double AS ratio, true AS flag,
           12345678901234567890.123456789::decimal(38, 9) AS exact, '' AS empty,
           date '0001-01-01' AS day, timestamp '2025-03-04 05:06:07.000008' AS local,
           timestamptz '2025-03-04 05:06:07+02' AS instant, time '23:59:59.5' AS clock,
           '\\x00\\xFF'::blob AS bytes, [1, NULL, 3] AS numbers,
           uuid '00112233-4455-6677-8899-aabbccddeeff' AS token
"""


def test_types_and_values_are_kept(drop: Drop) -> None:
    original = duckdb.connect().sql(VALUES)
    assert drop.load("a.parquet", parquet(VALUES)) == original.fetchall()
    assert drop.columns() == dict(zip(original.columns, map(str, original.types), strict=True))


def test_a_type_with_no_counterpart_keeps_its_values(drop: Drop) -> None:
    content = parquet("SELECT 18446744073709551615::ubigint AS large, {'width': 41} AS size")
    [(large, size)] = drop.load("a.parquet", content)
    assert int(large) == 2**64 - 1
    assert "41" in str(size)


def test_fields_convert(drop: Drop) -> None:
    content = parquet("SELECT '7' AS \"ID\", 2.5::double AS price, '04.03.2025' AS day, 8 AS code")
    fields = {"id": "integer", "price": "decimal(9,2)", "day": "date", "code": "text"}
    rows = drop.load("a.parquet", content, fields=fields)
    assert rows == [(7, Decimal("2.50"), date(2025, 3, 4), "8")]


@pytest.mark.parametrize("value", ["'many'", "2.5"])
def test_a_value_that_does_not_convert_fails_the_step(drop: Drop, value: str) -> None:
    content, shown = parquet(f"SELECT {value} AS qty"), value.strip("'")
    drop.refuse("a.parquet", content, "a.parquet", "qty", shown, fields={"qty": "integer"})


def test_a_later_file_may_have_a_wider_type_and_another_order(drop: Drop) -> None:
    drop.put("a.parquet", parquet("SELECT 1 AS id, 5::smallint AS qty"))
    drop.declare("*.parquet", key="id")
    drop.run()
    drop.put("b.parquet", parquet("SELECT 5000000000 AS qty, 2 AS id"))
    drop.run()
    assert drop.rows() == [(1, 5), (2, 5_000_000_000)]
