"""A large table is read in stretches over several connections, which all see the same moment."""

import os
import threading
import time
from contextlib import AbstractContextManager

import pytest

from tests.harness.probes import paused_at, resume, traced
from tests.harness.project import Project, Running
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource

pytestmark = pytest.mark.skipif(os.process_cpu_count() == 1, reason="needs two cores")

ROWS = 9000  # One to a page, which makes three stretches.
TOTALS = "SELECT count(*), count(DISTINCT id), sum(n) FROM {}"


@pytest.fixture(autouse=True)
def items(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(f"""
        CREATE TABLE item (id integer PRIMARY KEY, n integer, pad text) WITH (fillfactor = 10);
        INSERT INTO item SELECT i, i, repeat('x', 500) FROM generate_series(1, {ROWS}) i;
    """)
    write_feeds(project, item="from: shop.item")


def paused_in_view(project: Project) -> AbstractContextManager[Running]:
    project.run()  # The first run opens a view for its checks, too.
    return paused_at(project, "source.view_open", "run", "--full")


def assert_in_step(project: Project, postgres: PostgresSource) -> None:
    assert project.tuples(TOTALS.format("staging.item")) == postgres.query(TOTALS.format("item"))


def test_changes_are_found_in_every_stretch(project: Project, postgres: PostgresSource) -> None:
    assert traced(project, "run")[1]["source.sibling"] > 0
    assert project.tuples("SELECT id FROM staging.item") == [(i + 1,) for i in range(ROWS)]
    postgres.execute(f"""
        UPDATE item SET n = -n WHERE id % 1000 = 1;
        DELETE FROM item WHERE id IN (2, 4500, {ROWS});
        INSERT INTO item VALUES (-1, 0, '');
    """)
    assert project.run()["item"] == (1, 9, 3)
    assert_in_step(project, postgres)


def test_no_connection_sees_what_came_later(project: Project, postgres: PostgresSource) -> None:
    before = postgres.query(TOTALS.format("item"))
    with paused_in_view(project) as running:
        postgres.execute("UPDATE item SET n = 0 WHERE id % 100 = 0")
        resume(running).expect(0)
    assert project.tuples(TOTALS.format("staging.item")) == before
    assert project.run()["item"] == (0, ROWS // 100, 0)


def test_a_waiting_alter_table_is_no_deadlock(project: Project, postgres: PostgresSource) -> None:
    session = postgres.session()
    alter = threading.Thread(target=session.native, args=["ALTER TABLE item ADD later integer"])
    with paused_in_view(project) as running:
        alter.start()
        while not postgres.query("SELECT 1 FROM pg_locks WHERE NOT granted"):
            time.sleep(0.01)
        resume(running).expect(0)
    alter.join()
    assert_in_step(project, postgres)


def test_one_connection_is_enough(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(f"ALTER ROLE {postgres.reader} CONNECTION LIMIT 1")
    result, probes = traced(project, "run")
    result.expect(0)
    assert probes["source.sibling"] == 0
    assert_in_step(project, postgres)


def test_a_late_stretch_widens_a_column(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(
        "ALTER TABLE item ALTER n TYPE numeric; UPDATE item SET n = 0.5 WHERE id = 8500"
    )
    project.run()
    assert_in_step(project, postgres)
