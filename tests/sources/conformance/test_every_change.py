"""Trigger and log capture hold every committed change, once."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import RECORDING, on_cells
from tests.harness.project import Project
from tests.harness.samples import insert_rows
from tests.harness.sources import Source

pytestmark = on_cells(*RECORDING)

DIMENSION = "dimensions:\n  item_dim: {from: item, history: [price]}\n"


@pytest.fixture(autouse=True)
def items(source: Source) -> None:
    source.execute("""
        CREATE TABLE item (id integer PRIMARY KEY, price integer, code text);
        INSERT INTO item VALUES (1, 1, 'a'), (2, 2, 'b');
    """)


def set_prices(source: Source, *prices: int) -> None:
    source.commit_each(
        "".join(f"UPDATE item SET price = {price} WHERE id = 1;" for price in prices)
    )


def prices(capture: Capture) -> list[int]:
    return [price for _, price in capture.history("item", "price", "id = 1")]


@pytest.mark.sampled
@pytest.mark.sanitized
def test_a_transaction_is_one_version(capture: Capture, project: Project, source: Source) -> None:
    capture.start(DIMENSION, item="")
    source.execute("BEGIN")
    set_prices(source, 10, 11, 12)
    source.execute("COMMIT; BEGIN; DELETE FROM item; ROLLBACK")
    set_prices(source, 13)
    project.run()
    versions = project.tuples("""
        SELECT price, is_current FROM item_dim WHERE id = 1 AND valid_from < valid_to
        ORDER BY version
    """)
    # A SQLite trigger cannot tell where a transaction ends.
    past = [1, 10, 11, 12] if source.kind == "sqlite" else [1, 12]
    assert versions == [*((price, False) for price in past), (13, True)]
    assert project.rows("verify") == []


def test_a_value_that_returns_and_a_row_that_passes_through(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="")
    set_prices(source, 5, 5, 1)
    source.commit_each("""
        INSERT INTO item VALUES (3, 3, 'c'); DELETE FROM item WHERE id = 3;
        DELETE FROM item WHERE id = 2; INSERT INTO item VALUES (2, 2, 'b');
    """)
    project.run()
    assert prices(capture) == [1, 5, 1]
    assert capture.history("item", "price", "id = 3") == [("insert", 3), ("delete", 3)]
    assert capture.history("item", "id", "id = 2") == [("insert", 2), ("delete", 2), ("insert", 2)]


def test_a_change_takes_effect_when_it_was_made(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.define(item="")
    capture.set_up()
    project.run("--now", "2025-05-01")
    before = datetime.now(UTC)
    set_prices(source, 5)
    after = datetime.now(UTC)
    project.run()
    at = datetime.fromisoformat(project.value("SELECT _at FROM changes.item WHERE price = 5"))
    assert before - timedelta(seconds=1) <= at <= after  # A binlog may count whole seconds.


def test_a_key_changes(capture: Capture, project: Project, source: Source) -> None:
    capture.start(DIMENSION, item="")
    source.execute("UPDATE item SET id = 110 WHERE id = 1")
    assert project.run()["item"] == (1, 0, 1)
    assert project.tuples("SELECT id FROM item_dim WHERE is_current ORDER BY id") == [(2,), (110,)]
    assert project.tuples("SELECT id FROM item_dim WHERE is_deleted") == [(1,)]


def test_a_key_takes_the_place_of_another(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="key: code")
    source.execute("UPDATE item SET code = CASE code WHEN 'a' THEN 'b' ELSE 'a' END")
    project.run()
    capture.assert_in_step("item")
    source.execute("UPDATE item SET code = CASE code WHEN 'a' THEN 'c' ELSE 'a' END")
    project.run()
    capture.assert_in_step("item")


def test_a_key_that_the_source_does_not_guard_occurs_twice(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="key: code")
    source.execute("INSERT INTO item VALUES (3, 3, 'b')")
    project.command("run").expect(1, "item", "b")
    source.execute("DELETE FROM item WHERE id = 3")
    project.run()
    capture.assert_in_step("item")


def test_the_table_is_truncated(capture: Capture, project: Project, source: Source) -> None:
    capture.start(item="")
    source.execute("DELETE FROM item" if source.system == "sqlite" else "TRUNCATE TABLE item")
    source.execute("INSERT INTO item VALUES (3, 3, 'c')")
    # In MySQL, TRUNCATE fires no trigger.
    is_seen = (source.system, capture.method) != ("mysql", "trigger")
    assert project.run(*([] if is_seen else ["--full"])) == {"item": (1, 0, 2)}
    capture.assert_in_step("item")
    assert project.run() == {"item": (0, 0, 0)}


def test_rows_enter_and_leave_a_selection(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="where: price < 10, exclude: [code], rename: {cost: price}")
    set_prices(source, 20, 21, 3)
    source.execute("UPDATE item SET code = 'unseen'; INSERT INTO item VALUES (3, 30, 'c')")
    project.run()
    assert project.tuples("FROM staging.item ORDER BY id") == [(1, 3), (2, 2)]
    assert project.value("SELECT count(*) FROM changes.item WHERE cost >= 10 OR id = 2") == 1


def test_a_table_without_a_key(capture: Capture, project: Project, source: Source) -> None:
    source.execute("""
        CREATE TABLE click (page integer, note text);
        INSERT INTO click VALUES (1, NULL), (1, NULL), (2, 'x');
    """)
    capture.start(click="")
    source.commit_each("""
        INSERT INTO click VALUES (1, NULL), (3, 'y'), (3, 'y');
        UPDATE click SET note = 'z' WHERE page = 3;
        DELETE FROM click WHERE page = 2;
    """)
    project.run()
    capture.assert_in_step("click")
    source.execute("DELETE FROM click WHERE page = 1; INSERT INTO click VALUES (1, NULL)")
    project.run()
    capture.assert_in_step("click")


def test_the_guard_counts_net_deletes(capture: Capture, project: Project, source: Source) -> None:
    rows = [(number, number, "bulk") for number in range(10, 210)]
    insert_rows(source, "item", rows)
    capture.start(item="")
    source.execute("DELETE FROM item WHERE id >= 10")
    project.command("run").expect(1, "--allow-deletes")
    insert_rows(source, "item", rows)
    project.run()
    capture.assert_in_step("item")


def test_a_feed_that_falls_behind_misses_nothing(
    capture: Capture, project: Project, source: Source
) -> None:
    source.execute("CREATE TABLE other (id integer PRIMARY KEY)")
    capture.start(item="", other="")
    project.command("pause", "item").expect(0)
    for price in (5, 6):
        set_prices(source, price)
        source.execute(f"INSERT INTO other VALUES ({price})")
        assert project.run(*(["other"] if price == 5 else []))["other"] == (1, 0, 0)
    project.command("resume", "item").expect(0)
    assert project.run()["other"] == (0, 0, 0)
    assert prices(capture) == [1, 5, 6]


def test_a_reconcile_keeps_the_changes_in_between(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="reconcile: 0s")
    set_prices(source, 5, 6)
    project.run()
    set_prices(source, 7, 8)
    project.run("--full")
    assert prices(capture) == [1, 5, 6, 7, 8]


def test_two_feeds_and_two_projects_follow_one_table(
    capture: Capture, project: Project, source: Source, tmp_path: Path
) -> None:
    second = Capture(Project(tmp_path / "second"), source, capture.method)
    second.project.environment = project.environment
    capture.start(f"  twin: {{from: shop.item, capture: {capture.method}}}\n", item="")
    second.start(item="")
    set_prices(source, 5, 6)
    assert project.run() == {"item": (0, 2, 0), "twin": (0, 2, 0)}
    source.apply(project.command("teardown").expect(0).stdout)
    set_prices(source, 7)
    source.execute("DELETE FROM item WHERE id = 2")
    second.project.run()
    assert prices(second) == [1, 5, 6, 7]
    second.assert_in_step("item")


def test_a_project_that_moves_keeps_its_place(
    capture: Capture, project: Project, source: Source, tmp_path: Path
) -> None:
    capture.start(item="")
    set_prices(source, 5, 6)
    moved = Capture(Project(project.folder.rename(tmp_path / "moved")), source, capture.method)
    moved.project.environment = project.environment
    moved.project.run()
    assert prices(moved) == [1, 5, 6]


def test_a_column_is_added_between_changes(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="")
    set_prices(source, 5)
    source.execute("ALTER TABLE item ADD COLUMN tier text DEFAULT 'basic'")
    source.execute("INSERT INTO item VALUES (3, 3, 'c', 'plus')")
    project.run()
    capture.assert_in_step("item")
    source.execute("UPDATE item SET tier = 'gold' WHERE id = 2")
    project.run()
    capture.assert_in_step("item")
    capture.set_up()
    project.run()
    set_prices(source, 6, 7)
    project.run()
    assert prices(capture) == [1, 5, 6, 7]


@pytest.mark.parametrize(
    "alteration",
    ["RENAME COLUMN code TO label", "DROP COLUMN code", "RENAME TO article"],
    ids=["renamed column", "dropped column", "renamed table"],
)
def test_the_application_goes_on_writing(
    alteration: str, capture: Capture, project: Project, source: Source
) -> None:
    if source.kind == "sqlite" and alteration.startswith("DROP"):
        alteration = "ADD COLUMN more text"  # SQLite refuses to drop what a trigger names.
    capture.start(item="columns: [id, price]")
    set_prices(source, 5)
    source.execute(f"ALTER TABLE item {alteration}")
    table = "article" if "article" in alteration else "item"
    source.execute(f"""
        INSERT INTO {table} (id, price) VALUES (3, 3);
        UPDATE {table} SET price = 6 WHERE id = 1;
        DELETE FROM {table} WHERE id = 2;
    """)
    if table != "item":
        source.execute("ALTER TABLE article RENAME TO item")
    project.run()
    capture.assert_in_step("item", "id, price")


def test_the_table_is_dropped_and_made_again(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="")
    source.execute("""
        DROP TABLE item;
        CREATE TABLE item (id integer PRIMARY KEY, price integer, code text);
        INSERT INTO item VALUES (1, 5, 'a'), (3, 3, 'c');
    """)
    capture.set_up()
    project.run()
    capture.assert_in_step("item")


def test_a_parent_takes_its_children_with_it(
    capture: Capture, project: Project, source: Source
) -> None:
    if source.system == "sqlite":
        source.native("PRAGMA foreign_keys = ON")
    source.execute("""
        CREATE TABLE part (id integer PRIMARY KEY, item_id integer,
                           FOREIGN KEY (item_id) REFERENCES item (id) ON DELETE CASCADE);
        INSERT INTO part VALUES (1, 1), (2, 1), (3, 2);
    """)
    capture.start(part="reconcile: 0s" if source.system == "mysql" else "")
    source.execute("DELETE FROM item WHERE id = 1")
    assert project.run() == {"part": (0, 0, 2)}


def test_a_large_transaction_arrives_whole(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="")
    source.execute("BEGIN")
    insert_rows(source, "item", ((number, number, "bulk") for number in range(10, 70_010)))
    source.execute("UPDATE item SET price = 0 WHERE id > 69000; COMMIT")
    assert project.run()["item"][0] == 70_000
    totals = "SELECT count(*), sum(price) FROM"
    assert project.tuples(f"{totals} staging.item") == source.query(f"{totals} item")
