"""A file's key is checked as its rows stream by, whatever its type and the file's size."""

import pytest

from tests.files.samples import STOCK, parquet, stock
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

TWINS = {
    "integer": ("7", "007"),
    "decimal(20,2)": ("1.5", '"1,50"'),
    "double": ("0.0", "-0.0"),
    "boolean": ("yes", "1"),
    "date": ("2025-03-14", "14.03.2025"),
    "timestamptz": ("2025-03-14 12:00Z", "2025-03-14 13:00+01:00"),
    "text": ("a", '"a"'),
}


@pytest.mark.parametrize("kind", TWINS)
def test_two_spellings_of_one_key(drop: Drop, kind: str) -> None:
    content = stock(*(f"{key},{qty}" for qty, key in enumerate(TWINS[kind])))
    drop.refuse("a.csv", content, "2 rows share", "a.csv", fields={"id": kind}, key="id")


def test_a_key_of_two_columns(drop: Drop) -> None:
    key = ["id", "qty"]
    drop.refuse("a.csv", stock("1,2", "2,1", "1,2"), "2 rows share", fields=STOCK, key=key)
    drop.refuse("a.csv", stock("1,2", "2,"), "qty=NULL", fields=STOCK, key=key)
    assert drop.load("a.csv", stock("1,2", "2,1"), fields=STOCK, key=key) == [(1, 2), (2, 1)]


def test_twins_at_the_two_ends_of_a_large_file(drop: Drop) -> None:
    content = parquet("SELECT n % 1500000 AS id FROM range(1500001) AS numbers(n)")
    drop.refuse("a.parquet", content, "2 rows share id=0", key="id")


def test_twins_in_a_file_that_a_later_one_hides(drop: Drop) -> None:
    drop.put("b.csv", stock("1,9"))
    drop.declare(fields=STOCK, key="id")
    drop.run()
    drop.put("a.csv", stock("1,1", "1,2"))
    drop.fail("2 rows share", "a.csv")


def test_twins_that_where_leaves_out_do_not_count(drop: Drop) -> None:
    rows = drop.load("a.csv", stock("1,0", "1,5", ",0"), fields=STOCK, key="id", where="qty > 0")
    assert rows == [(1, 5)]
