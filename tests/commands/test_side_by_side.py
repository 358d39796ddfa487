"""Steps that have nothing to do with each other are under way at the same time."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from tests.harness.project import Project, Running
from tests.harness.sources import PostgresSource

pytestmark = pytest.mark.skipif(os.process_cpu_count() == 1, reason="needs two cores")

# Each feed reads only once it has passed a gate.
PROJECT = """
    sources:
      north: ${SOURCE_URL}
      south: ${SOURCE_URL}
    feeds:
      north_item: {source: north, query: "SELECT id, 6 / n AS n FROM item WHERE gate()", key: id}
      south_item: {source: south, query: "SELECT id, n FROM item WHERE gate()", key: id}
    dimensions:
      north_dim: {from: north_item, history: [n]}
      south_dim: {from: south_item, history: [n]}
"""


@pytest.fixture(autouse=True)
def items(project: Project, postgres: PostgresSource) -> None:
    postgres.execute("""
        CREATE TABLE item (id integer PRIMARY KEY, n integer);
        INSERT INTO item VALUES (1, 2), (2, 3);
        CREATE FUNCTION gate() RETURNS boolean RETURN pg_advisory_xact_lock_shared(1)::text = '';
    """)
    project.write(PROJECT)


@contextmanager
def both_at_the_gate(project: Project, postgres: PostgresSource) -> Iterator[Running]:
    postgres.query("SELECT pg_advisory_lock(1)")
    waiting = "SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database "
    waiting += "WHERE NOT granted AND datname = current_database()"
    with project.start("--format", "json", "run") as running:
        while postgres.query(waiting) != [(2,)]:
            assert running.poll() is None, running.finish()
            time.sleep(0.01)
        yield running


def open_the_gate(postgres: PostgresSource) -> None:
    postgres.query("SELECT pg_advisory_unlock(1)")


@pytest.mark.sanitized
def test_a_slow_source_does_not_hold_up_another(project: Project, postgres: PostgresSource) -> None:
    with both_at_the_gate(project, postgres) as running:
        open_the_gate(postgres)
        rows = running.finish().expect(0).rows()
    assert [(row["name"], row["added"]) for row in rows] == [
        ("north_item", 2),
        ("south_item", 2),
        ("north_dim", 3),
        ("south_dim", 3),
    ]
    assert project.rows("verify") == []


def test_a_failure_stops_only_what_follows_it(project: Project, postgres: PostgresSource) -> None:
    postgres.execute("UPDATE item SET n = 0 WHERE id = 2")
    with both_at_the_gate(project, postgres) as running:
        open_the_gate(postgres)
        running.finish().expect(1, "division by zero")
    assert [row["status"] for row in project.rows("status")] == ["failed", "ok", "skipped", "ok"]


def test_two_sources_share_one_connection(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(f"ALTER ROLE {postgres.reader} CONNECTION LIMIT 1")
    project.write(PROJECT.replace("gate()", "pg_sleep(0.1)::text = ''"))
    assert project.run()["south_item"] == (2, 0, 0)


def test_a_subquery_sees_the_step_that_it_reads(project: Project, postgres: PostgresSource) -> None:
    slow = PROJECT.replace("n FROM item WHERE gate()", "n FROM item WHERE pg_sleep(0.2)::text = ''")
    project.write(slow)
    project.run()
    postgres.execute("UPDATE item SET n = 6")
    project.write(
        f"""{slow}
    facts:
      most: {{from: mine, columns: {{top: "(SELECT max(n) FROM south_dim)"}}}}
    """.replace("feeds:", "feeds:\n      mine: {from: north.item, deletes: apply}")
    )
    project.run()
    assert project.tuples("SELECT DISTINCT top FROM most") == [(6,)]


def test_ctrl_c_stops_them_all(project: Project, postgres: PostgresSource) -> None:
    with both_at_the_gate(project, postgres) as running:
        running.send_signal(signal.SIGINT)
        running.finish().expect(130)
    open_the_gate(postgres)
    assert project.run()["south_item"] == (2, 0, 0)
    statuses = project.tuples("SELECT status FROM tidemark.runs ORDER BY run")
    assert statuses == [("interrupted",), ("ok",)]
