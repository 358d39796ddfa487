"""Under `capture: snapshot`, each new file is the whole table."""

from typing import Any

import pytest

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop, Rows

DUMPS = {
    "stock-2025-03-01.csv": stock("1,5", "2,6"),
    "stock-2025-03-02.csv": stock("1,7"),
    "stock-2025-03-03.csv": stock("1,7", "2,6"),
}


def declare(drop: Drop, **keys: Any) -> None:
    drop.declare(fields=STOCK, key="id", capture="snapshot", **keys)


def changes(drop: Drop) -> Rows:
    return drop.select("SELECT _at::date::text, id, _change FROM changes.item ORDER BY ALL")


def test_a_new_dump_deletes_what_it_lacks(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5", "2,6", "3,7"))
    declare(drop)
    drop.run()
    drop.put("b.csv", stock("2,6", "3,8", "4,9"))
    assert drop.run() == (1, 1, 1)
    assert drop.run("--full") == (0, 0, 0)
    drop.project.command("verify").expect(0)


def test_dumps_without_a_key(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5", "1,5", "2,6"))
    drop.declare(fields=STOCK, capture="snapshot")
    drop.run()
    drop.put("b.csv", stock("1,5", "2,6", "2,6"))
    assert drop.run() == (1, 0, 1)


@pytest.mark.parametrize("run_after_each", [False, True])
def test_each_dated_dump_becomes_history(drop: Drop, run_after_each: bool) -> None:
    declare(drop, changed_at="file_name")
    drop.configure(dimensions={"item_dim": {"from": "item", "history": "qty"}})
    for name, content in DUMPS.items():
        drop.put(name, content)
        if run_after_each:
            drop.run()
    drop.run()
    versions = "SELECT id, valid_from::date::text, qty, is_deleted FROM item_dim WHERE id > 0"
    assert drop.select(f"{versions} ORDER BY ALL") == [
        (1, "1900-01-01", 5, False),
        (1, "2025-03-02", 7, False),
        (2, "1900-01-01", 6, False),
        (2, "2025-03-02", 6, True),
        (2, "2025-03-03", 6, False),
    ]
    drop.project.command("verify").expect(0)


def test_files_that_add_up_are_dated_by_their_names_too(drop: Drop) -> None:
    drop.put("stock_20250301.csv", stock("1,5"))
    drop.put("stock_20250302.csv", stock("1,6"))
    drop.declare(fields=STOCK, key="id", changed_at="file_name")
    drop.run()
    assert changes(drop) == [("2025-03-01", 1, "insert"), ("2025-03-02", 1, "update")]


def test_a_name_without_a_date_is_an_error(drop: Drop) -> None:
    drop.refuse("latest.csv", stock("1,5"), "latest.csv", "date", key="id", changed_at="file_name")


def test_a_column_dates_changes_and_the_run_dates_deletes(drop: Drop) -> None:
    drop.put("a.csv", "id,day\n1,2025-03-01\n2,2025-03-01\n")
    drop.put("b.csv", "id,day\n1,2025-03-02\n")
    fields = {"id": "integer", "day": "date"}
    drop.declare(fields=fields, key="id", capture="snapshot", changed_at="day")
    drop.run("--now", "2025-03-09")
    assert changes(drop) == [
        ("2025-03-01", 1, "insert"),
        ("2025-03-01", 2, "insert"),
        ("2025-03-02", 1, "update"),
        ("2025-03-09", 2, "delete"),
    ]


def test_an_older_dump_that_comes_late_is_noted_and_not_applied(drop: Drop) -> None:
    drop.put("b.csv", stock("1,5"))
    declare(drop)
    drop.run()
    drop.put("a.csv", stock("1,4", "2,6"))
    drop.project.command("run").expect(0, "a.csv")
    assert drop.rows() == [(1, 5)]


def test_the_latest_dump_may_be_replaced(drop: Drop) -> None:
    drop.put("stock.csv", stock("1,5", "2,6"))
    declare(drop)
    drop.run()
    drop.put("stock.csv", stock("1,7"))
    assert drop.run() == (0, 1, 1)


def test_a_rejected_row_of_a_dump_is_no_delete(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5", "2,6", "3,7"))
    declare(drop, reject_limit=1)
    drop.run()
    drop.put("b.csv", stock("1,5", "2,x"))
    assert drop.run() == (0, 0, 1)
    drop.put("c.csv", stock("x,5", "4,8"))
    assert drop.run() == (1, 0, 0)
    assert drop.rows() == [(1, 5), (2, 6), (4, 8)]


def test_a_dump_that_lost_most_rows_stops_the_feed(drop: Drop) -> None:
    drop.put("a.csv", stock(*(f"{n},1" for n in range(100))))
    declare(drop)
    drop.run()
    drop.put("b.csv", stock("1,1"))
    drop.fail("--allow-deletes")
    assert drop.run("--allow-deletes") == (0, 0, 99)
