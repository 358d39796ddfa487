"""`setup`, `teardown`, `check` and `status` for feeds that need something in the source."""

import time

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import RECORDING, on_cells
from tests.harness.project import Project
from tests.harness.samples import insert_rows, write_feeds
from tests.harness.sources import Source

# A binlog is there for all readers, so nothing is created for it.
with_objects = pytest.mark.parametrize(
    ("kind", "method"),
    [
        case
        for case in on_cells(*RECORDING, kinds=["postgres", "sqlite", "mysql", "mariadb"]).args[1]
        if case.id not in ("mysql-log", "mariadb-log")
    ],
)


@pytest.fixture(autouse=True)
def items(capture: Capture, source: Source) -> None:
    source.execute("""
        CREATE TABLE item (id integer PRIMARY KEY, price integer);
        CREATE TABLE other (id integer PRIMARY KEY);
        INSERT INTO item VALUES (1, 1), (2, 2);
    """)
    if capture.method == "log":
        source.allow_log()
    capture.define(item="")


def let_go_of_log(source: Source) -> None:
    """PostgreSQL frees its log only up to a note of the open transactions, made every 15 s."""
    if source.kind == "postgres":
        [(note,)] = source.query("SELECT pg_log_standby_snapshot()")
        while source.query(f"SELECT pg_current_wal_lsn() < '{note}'") == [(True,)]:
            time.sleep(0.01)  # Commits do not wait for the log to be written.


@with_objects
def test_nothing_but_apply_changes_the_source(project: Project, source: Source) -> None:
    project.command("run").expect(1, "item", "tidemark setup")
    project.command("check").expect(1, "item", "tidemark_", "tidemark setup")
    assert "tidemark_" in project.command("setup").expect(0).stdout
    project.command("run", env={"SOURCE_URL": source.url}).expect(1, "tidemark setup")
    assert source.footprint() == []


@with_objects
@pytest.mark.sampled
def test_apply_and_teardown(project: Project, source: Source) -> None:
    project.environment["SOURCE_URL"] = source.url
    project.command("setup", "--apply").expect(0)
    footprint = source.footprint()
    assert footprint
    project.command("check").expect(0)
    project.run()
    assert project.command("setup").expect(0).stdout == ""
    assert "tidemark_" in project.command("teardown").expect(0).stdout
    assert source.footprint() == footprint

    project.command("teardown", "--apply").expect(0)
    assert source.footprint() == []
    assert project.command("teardown").expect(0).stdout == ""
    source.execute("UPDATE item SET price = 5; DELETE FROM item WHERE id = 2")
    project.command("run").expect(1, "tidemark setup")


@with_objects
def test_changes_between_teardown_and_setup_are_found_by_comparison(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="")
    source.apply(project.command("teardown").expect(0).stdout)
    assert source.footprint() == []
    source.execute("UPDATE item SET price = 5 WHERE id = 1")
    capture.set_up()
    source.execute("DELETE FROM item WHERE id = 2")
    project.command("run").expect(0, "compar")
    capture.assert_in_step("item")
    assert "compar" not in project.command("run").expect(0).stderr


@with_objects
def test_setup_follows_the_project(capture: Capture, project: Project, source: Source) -> None:
    capture.start(item="")
    footprint = source.footprint()
    source.execute("UPDATE item SET price = 5 WHERE id = 1; INSERT INTO other VALUES (1)")
    source.execute("UPDATE item SET price = 6 WHERE id = 1")
    capture.start(item="", other="")
    assert [price for _, price in capture.history("item", "price", "id = 1")] == [1, 5, 6]
    capture.assert_in_step("other")
    capture.start(item="")
    assert source.footprint() == footprint


@with_objects
def test_the_project_may_name_its_objects(
    capture: Capture, project: Project, source: Source
) -> None:
    project.write(f"""
        sources:
          shop: {{url: "${{SOURCE_URL}}", capture_name: nightly}}
        feeds:
          item: {{from: shop.item, capture: {capture.method}}}
    """)
    capture.set_up()
    assert project.run() == {"item": (2, 0, 0)}
    assert {name[:16] for name in source.footprint()} == {"tidemark_nightly"}


@on_cells(*RECORDING)
def test_a_view_or_query_cannot_be_followed(method: str, project: Project, source: Source) -> None:
    source.execute("CREATE VIEW cheap AS SELECT id FROM item WHERE price < 2")
    write_feeds(project, cheap=f"source: shop, query: SELECT 1 AS id, capture: {method}")
    project.command("setup").expect(2, "needs a table")
    write_feeds(project, cheap=f"from: shop.cheap, key: id, capture: {method}")
    refusal = project.command("setup")
    assert refusal.status != 0 and "table" in refusal.stderr
    assert source.footprint() == []


@on_cells(*RECORDING)
def test_status_shows_what_the_source_retains(
    capture: Capture, project: Project, source: Source
) -> None:
    measure = "retained_rows" if capture.method == "trigger" else "retained_bytes"

    def retained(**environment: str) -> int | None:
        [row] = project.rows("status", env=environment)
        return None if row[measure] is None else int(row[measure])

    capture.start(item="")
    insert_rows(source, "item", ((number, number) for number in range(10, 5010)))
    let_go_of_log(source)
    before = retained()
    assert before and before >= 5000
    project.command("plan").expect(0)
    assert (retained() or 0) >= before
    project.run()
    after = retained()
    assert after is not None and after < before / 10
    assert retained(SOURCE_URL="sqlite:gone.db") is None


@on_cells("log")
def test_the_retained_log_does_not_grow_while_other_tables_are_busy(
    capture: Capture, project: Project, source: Source
) -> None:
    capture.start(item="")
    for start in range(0, 60_000, 20_000):
        insert_rows(source, "other", ((number,) for number in range(start, start + 20_000)))
        let_go_of_log(source)
        [before] = project.rows("status")
        assert project.run() == {"item": (0, 0, 0)}
        [after] = project.rows("status")
        assert after["retained_bytes"] < before["retained_bytes"] / 2
