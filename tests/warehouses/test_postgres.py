"""What a PostgreSQL warehouse promises to those who share it."""

import os
from collections.abc import Iterator
from typing import Any

import psycopg
import pytest

from tests.harness.probes import paused_at, resume
from tests.harness.project import Project
from tests.harness.sources import PostgresSource, SqliteSource
from tests.harness.warehouses import PostgresStore
from tests.warehouses.samples import STAR, create_star, on_postgres

pytestmark = on_postgres

type Connection = psycopg.Connection[Any]


@pytest.fixture
def store(project: Project) -> PostgresStore:
    assert isinstance(project.store, PostgresStore)
    return project.store


@pytest.fixture
def reader(store: PostgresStore) -> Iterator[Connection]:
    """Fails where it would have to wait."""
    with store.connect() as connection:
        connection.execute("SET lock_timeout = '1s'")
        yield connection


def rows(connection: Connection, sql: str) -> list[tuple[Any, ...]]:
    return connection.execute(sql.encode()).fetchall()


@pytest.mark.parametrize("command", ["run", "rebuild"])
def test_a_reader_neither_waits_nor_sees_half_a_step(
    project: Project, sqlite: SqliteSource, reader: Connection, command: str
) -> None:
    create_star(project, sqlite)
    project.run()
    sqlite.execute("UPDATE sale SET amount = amount + 1")
    project.run("sale")
    query = "SELECT sum(f.amount), sum(s.amount) FROM sale_fact f JOIN staging.sale s USING (id)"
    with paused_at(project, "fact.written", command) as running:
        assert rows(reader, query) == [(30, 32)]
        resume(running).expect(0)
    assert rows(reader, query) == [(32, 32)]


def test_a_long_report_holds_nothing_up(
    project: Project, sqlite: SqliteSource, reader: Connection
) -> None:
    create_star(project, sqlite)
    project.run()
    reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    report = "SELECT sum(total) FROM monthly, sale_fact, customer_dim, staging.sale, changes.sale"
    before = rows(reader, report)
    sqlite.execute("UPDATE sale SET amount = 0")
    for command in (["check"], ["plan"], ["run", "--full"], ["rebuild"], ["verify"]):
        project.command(*command).expect(0)
    assert rows(reader, report) == before


def test_views_grants_and_indexes_survive(
    project: Project, sqlite: SqliteSource, reader: Connection
) -> None:
    create_star(project, sqlite)
    project.run()
    project.tamper("""
        CREATE VIEW cities AS SELECT city FROM customer_dim WHERE is_current;
        CREATE VIEW staged AS SELECT id FROM staging.customer;
        CREATE INDEX mine ON customer_dim (city);
        GRANT SELECT ON customer_dim, staging.customer, changes.customer, staging.sale TO PUBLIC;
    """)
    project.rows("rebuild")
    sqlite.execute("""
        ALTER TABLE customer ADD COLUMN phone text;
        ALTER TABLE sale ADD COLUMN note text;
    """)
    project.write(STAR.replace("history: [city]", "history: [city], overwrite: [tier, phone]"))
    project.run()
    sqlite.execute("ALTER TABLE sale DROP COLUMN note")
    project.run()

    assert sorted(rows(reader, "SELECT * FROM cities")) == [("Bern",), ("Graz",)]
    assert rows(reader, "SELECT count(*) FROM staged") == [(2,)]
    assert rows(reader, "SELECT tier, phone FROM customer_dim WHERE id = 1") == [("gold", None)]
    assert rows(reader, "SELECT tablename FROM pg_indexes WHERE indexname = 'mine'") != []
    for table in ("customer_dim", "staging.customer", "changes.customer", "staging.sale"):
        assert rows(reader, f"SELECT has_table_privilege('public', '{table}', 'SELECT')") == [
            (True,)
        ]
    assert project.rows("verify") == []


def test_a_column_that_a_view_needs_is_not_dropped(project: Project, sqlite: SqliteSource) -> None:
    create_star(project, sqlite)
    project.write(STAR.replace("history: [city]", "history: [city, tier]"))
    project.run()
    project.tamper("CREATE VIEW tiers AS SELECT tier FROM customer_dim WHERE id = 1")
    project.write(STAR)
    project.command("run").expect(1, "view tiers depends on column tier", "Drop it")
    assert project.tuples("SELECT * FROM tiers") == [("gold",)]


def test_a_second_run_waits_for_the_first(project: Project, sqlite: SqliteSource) -> None:
    create_star(project, sqlite)
    with paused_at(project, "shortcut.empty_feed", "run") as first, project.start("run") as second:
        assert second.stderr and "held by tidemark of tidemark" in second.stderr.readline()
        assert project.rows("status")
        resume(first).expect(0)
        second.finish().expect(0)
    assert project.tuples("SELECT run, added FROM tidemark.runs ORDER BY 1") == [(1, 11), (2, 0)]


@pytest.mark.skipif(os.process_cpu_count() == 1, reason="needs two cores")
def test_a_step_on_a_second_connection_keeps_other_runs_out(
    project: Project, sqlite: SqliteSource, reader: Connection
) -> None:
    create_star(project, sqlite)
    project.write(STAR.replace("dimensions:\n", "dimensions:\n  sale_dim: {from: sale}\n", 1))
    project.run()
    holders = """
        SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database
        WHERE locktype = 'advisory' AND datname = current_database() AND mode = '{}'
    """
    with paused_at(project, "run.second_lane", "run"):
        [(first,)] = rows(reader, holders.format("ExclusiveLock"))
        [(second,)] = rows(reader, holders.format("ShareLock"))
        rows(reader, f"SELECT pg_terminate_backend({first}, 10000)")
        with project.start("run") as other:
            assert other.stderr and f"server process {second}" in other.stderr.readline()


def test_check_and_plan_leave_no_trace(
    project: Project, sqlite: SqliteSource, reader: Connection
) -> None:
    create_star(project, sqlite)
    schemas = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' ORDER BY 1"
    project.rows("check")
    assert sum(row["added"] for row in project.rows("plan")) == 11
    assert rows(reader, schemas) == [("information_schema",), ("public",)]


def test_an_increment_scans_no_large_table(
    project: Project, postgres: PostgresSource, reader: Connection
) -> None:
    create_star(project, postgres)
    postgres.execute("""
        INSERT INTO customer SELECT i, 'City ' || i % 7 FROM generate_series(3, 30000) i;
        INSERT INTO sale SELECT i, i, DATE '1950-01-01' + i % 27000, 1
        FROM generate_series(3, 30000) i;
    """)
    project.write(STAR.replace("every: month", "every: day"))
    project.run()

    def rows_scanned() -> int:
        # A session reports its figures as it ends, a moment after its program has.
        others = "backend_type = 'client backend' AND datname = current_database()"
        while rows(reader, f"SELECT count(*) FROM pg_stat_activity WHERE {others}") != [(1,)]:
            pass
        scanned = "SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_user_tables"
        return int(rows(reader, scanned)[0][0])

    before = rows_scanned()
    postgres.execute("""
        UPDATE customer SET city = 'Oslo' WHERE id = 500;
        UPDATE sale SET amount = 2 WHERE id = 700;
        INSERT INTO sale VALUES (30001, 9, '2001-02-03', 5);
    """)
    assert project.run()["sale_fact"] == (1, 1, 0)
    assert 0 < rows_scanned() - before < 2000


def test_a_stamped_first_load_is_written_once(
    project: Project, postgres: PostgresSource, reader: Connection
) -> None:
    postgres.execute("""
        CREATE TABLE item (id integer PRIMARY KEY, at timestamp);
        INSERT INTO item VALUES (1, '2024-10-27 01:30'), (2, '2024-10-27 02:30'), (3, NULL),
          (4, '2024-03-31 02:30'), (5, '2024-07-01'), (6, 'infinity'), (7, '-infinity');
    """)
    project.write("""
        timezone: Europe/Berlin
        sources: {shop: "${SOURCE_URL}"}
        feeds: {item: {from: shop.item, changed_at: at}}
    """)
    # A second write would go through a temporary table.
    reader.execute(
        f"REVOKE TEMPORARY ON DATABASE {reader.info.dbname} FROM PUBLIC, tidemark".encode()
    )
    project.run("--now", "2025-01-01")
    in_sql = "greatest(least(at AT TIME ZONE 'Europe/Berlin', '2024-12-31 23:00Z'), '1900-01-01Z')"
    assert rows(reader, f"SELECT count(*) FROM changes.item WHERE _at = {in_sql}") == [(7,)]
    assert rows(reader, "SELECT * FROM pg_attrdef") == []


def test_a_plain_copy_gets_its_indexes_with_its_first_change(
    project: Project, sqlite: SqliteSource, reader: Connection
) -> None:
    create_star(project, sqlite)
    indexes = "SELECT count(*) FROM pg_indexes WHERE schemaname = '_tidemark'"
    project.run("sale")
    assert rows(reader, indexes) == [(0,)]
    sqlite.execute("UPDATE sale SET amount = 1")
    project.run("sale")
    assert rows(reader, indexes) == [(3,)]


def test_long_names_and_capitals(project: Project, sqlite: SqliteSource) -> None:
    long = "销售" * 12
    sqlite.execute(f"""
        CREATE TABLE t ("Id" integer PRIMARY KEY, "Date" date, {long}甲 text, {long}乙 text);
        INSERT INTO t VALUES (1, '2025-05-01', 'a', 'b');
    """)
    project.write(f"""
        sources: {{shop: "${{SOURCE_URL}}"}}
        feeds: {{{long}: {{from: shop.t}}}}
        tables:
          Both:
            from: {long}
            columns:
              text: {long}甲 || {long}乙 || CAST(CAST(date AS date) AS text) || ID
          Queried: {{sql: SELECT id FROM staging.{long}, inputs: [{long}], key: id}}
        dimensions:
          {long}一: {{from: {long}, history: [{long}甲]}}
          {long}二: {{from: {long}, history: [{long}乙]}}
    """)
    project.run()
    assert project.query('SELECT * FROM staging."Both"') == [{"Id": 1, "text": "ab2025-05-011"}]
    assert project.query(f"SELECT {long}乙 FROM {long}二 WHERE is_current") == [{f"{long}乙": "b"}]
    assert set(project.run().values()) == {(0, 0, 0)}
    assert project.rows("verify") == []


def test_a_wrong_password_is_not_shown(project: Project, store: PostgresStore) -> None:
    project.write("feeds: {item: {files: item.csv}}")
    url = store.server.url(store.database).replace(store.server.password, "not-this-one")
    result = project.command("run", env={"WAREHOUSE_URL": url})
    result.expect(1, "cannot connect to the warehouse")
    assert "not-this-one" not in str(result)
