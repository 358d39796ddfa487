"""What each capture method owes a feed, on each source that has it."""

import hashlib
import itertools

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import METHODS, RECORDING, on_cells, on_kinds
from tests.harness.probes import killed_at_write, paused_at, resume
from tests.harness.project import Project
from tests.harness.samples import insert_rows
from tests.harness.sources import Source

ITEMS = """
    CREATE TABLE item (id integer PRIMARY KEY, name text);
    INSERT INTO item VALUES (1, 'bolt'), (2, 'nut'), (3, 'pin');
"""
ONE_OF_EACH = """
    INSERT INTO item VALUES (4, 'rivet');
    UPDATE item SET name = 'Bolt' WHERE id = 1;
    DELETE FROM item WHERE id = 2;
"""


@on_cells()
@pytest.mark.sampled
@pytest.mark.sanitized
def test_inserts_updates_and_deletes(capture: Capture, project: Project, source: Source) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    source.execute(ONE_OF_EACH)
    for looking in ("plan", "plan", "verify", "check"):
        project.command(looking).expect(0)
    assert project.run() == {"item": (1, 1, 1)}
    capture.assert_in_step("item")
    assert project.run() == {"item": (0, 0, 0)}
    assert project.run("--full") == {"item": (0, 0, 0)}


@on_cells()
def test_changes_that_a_weak_checksum_or_collation_would_miss(
    capture: Capture, project: Project, source: Source
) -> None:
    source.execute("CREATE TABLE cell (id integer PRIMARY KEY, a text, b text, n bigint, m bigint)")
    if source.system == "mysql":
        source.native(
            "ALTER TABLE cell CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci"
        )
    insert_rows(source, "cell", ((number, "ab", "e", 5, 1) for number in range(1, 3001)))
    source.execute("UPDATE cell SET n = 6 WHERE id = 13; UPDATE cell SET a = '' WHERE id = 2000")
    capture.start(cell="")
    edits = {
        1: "a = 'e', b = 'ab'",
        2: "n = 1, m = 5",
        3: "n = -5",
        4: "a = 'AB'",
        5: "a = 'ab '",
        6: "a = 'a', b = 'be'",
        7: "b = 'é'",
        8: "m = 4294967296",
        9: "n = 51, m = NULL",
        10: "a = NULL, b = 'abe'",
        12: "n = 6",  # swapped with its neighbour
        13: "n = 5",
        2000: "a = NULL",
    }
    source.execute("".join(f"UPDATE cell SET {edit} WHERE id = {n};" for n, edit in edits.items()))
    assert project.run() == {"cell": (0, len(edits), 0)}
    capture.assert_in_step("cell")


@on_cells(kinds=[kind for kind in METHODS if "sqlite" not in kind])
def test_a_transaction_stays_open_over_two_runs(
    capture: Capture, project: Project, source: Source
) -> None:
    source.execute(ITEMS)
    capture.start(item="watermark: id, reconcile: never" if capture.method == "watermark" else "")
    slow = source.session()
    slow.execute("BEGIN; INSERT INTO item VALUES (41, 'late')")
    source.execute("INSERT INTO item VALUES (42, 'prompt')")
    assert project.run() == {"item": (1, 0, 0)}
    assert project.run() == {"item": (0, 0, 0)}
    slow.execute("COMMIT")
    assert project.run() == {"item": (1, 0, 0)}
    assert sorted(capture.history("item", "id", "id > 40")) == [("insert", 41), ("insert", 42)]


@on_cells()
@pytest.mark.parametrize("loaded_before", [False, True], ids=["first read", "later read"])
def test_a_transaction_commits_while_a_run_reads(
    loaded_before: bool, capture: Capture, project: Project, source: Source
) -> None:
    source.execute("""
        CREATE TABLE debit (id integer PRIMARY KEY);
        CREATE TABLE credit (id integer PRIMARY KEY);
    """)
    capture.define("  other: {from: shop.credit}\n", debit="", credit="")
    capture.set_up()
    if loaded_before:
        project.run()
    with paused_at(project, "source.view_open", "--format", "json", "run") as running:
        source.execute("BEGIN; INSERT INTO debit VALUES (1); INSERT INTO credit VALUES (1); COMMIT")
        [seen] = {row["added"] for row in resume(running).expect(0).rows()}
    assert set(project.run().values()) == {(1 - seen, 0, 0)}


@on_cells()
def test_a_kill_at_each_write(capture: Capture, project: Project, source: Source) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    for write in itertools.count(1):
        keys = range(write * 10, write * 10 + 5)
        insert_rows(source, "item", ((key, "new") for key in keys))
        if not killed_at_write(project, write, "run"):
            break
        project.run()
    assert write > 3
    assert project.value("SELECT count(*) FROM changes.item") == 3 + 5 * write
    capture.assert_in_step("item")


@on_cells()
def test_a_long_value_stays_until_it_is_cleared(
    capture: Capture, project: Project, source: Source
) -> None:
    body = hashlib.shake_128(b"page").hexdigest(50_000)
    long_text = {"mysql": "mediumtext", "tsql": "varchar(max)", "oracle": "clob"}
    body_type = long_text.get(source.system, "text")
    source.native(f"CREATE TABLE page (id int PRIMARY KEY, status int, body {body_type})")
    source.native(f"INSERT INTO page VALUES (1, 0, '{body}')")
    capture.start(page="")
    source.native(f"INSERT INTO page VALUES (2, 0, '{body}')")
    for status in (1, 2):
        source.native(f"UPDATE page SET status = {status}")
        project.run()
        assert project.tuples("SELECT status, body FROM staging.page") == [(status, body)] * 2
    source.native("UPDATE page SET body = NULL")
    project.run()
    assert project.tuples("SELECT body FROM staging.page") == [(None,)] * 2


@on_kinds(*(kind for kind, methods in METHODS.items() if len(methods) > 2))
def test_switching_methods_costs_no_history(project: Project, source: Source) -> None:
    source.execute(ITEMS)
    offered = METHODS[source.kind]
    tour = [*offered, *reversed(offered[:-1]), offered[-1], offered[0]]
    for step, method in enumerate(tour):
        capture = Capture(project, source, method)
        source.execute(f"UPDATE item SET name = '{step} before' WHERE id = 1")
        capture.start(item="")
        source.execute(f"UPDATE item SET name = '{step} after' WHERE id = 1")
        assert project.run() == {"item": (0, 1, 0)}
    names = [f"{step} {when}" for step in range(len(tour)) for when in ("before", "after")]
    assert [name for _, name in capture.history("item", "name", "id = 1")] == names
    assert len(capture.history("item", "name", "id > 1")) == 2
    source.apply(project.command("setup").expect(0).stdout)
    assert source.footprint() == []


@on_cells()
def test_a_restored_warehouse_catches_up(
    capture: Capture, project: Project, source: Source
) -> None:
    source.execute(ITEMS)
    capture.start(item="reconcile: never" if capture.method in RECORDING else "")
    restore = project.store.back_up()
    source.execute(ONE_OF_EACH)
    project.run()
    project.run()
    source.execute("INSERT INTO item VALUES (5, 'cog')")

    restore()
    assert project.run() == {"item": (2, 1, 1)}
    capture.assert_in_step("item")
    source.execute("UPDATE item SET name = 'gear' WHERE id = 5")
    assert project.run() == {"item": (0, 1, 0)}
