"""Capture shares its tables with the application's own triggers and publications."""

from tests.harness.project import Project
from tests.harness.sources import PostgresSource, SqliteSource

ROWS = "SELECT id, a FROM staging.t ORDER BY id"


def follow(project: Project, sqlite: SqliteSource, settings: str = "") -> None:
    sqlite.execute("CREATE TABLE t (id integer PRIMARY KEY, a integer, rev integer DEFAULT 0)")
    sqlite.execute("INSERT INTO t (id, a) VALUES (1, 1), (2, 2)")
    project.write(f"""
        sources: {{shop: "${{SOURCE_URL}}"}}
        feeds:
          t: {{from: shop.t, capture: trigger, {settings}}}
    """)
    project.command("setup", "--apply").expect(0)
    project.run()


def test_a_trigger_that_changes_the_row_again(project: Project, sqlite: SqliteSource) -> None:
    follow(project, sqlite)
    sqlite.execute("""
        CREATE TRIGGER bump AFTER UPDATE OF a ON t
        BEGIN UPDATE t SET rev = rev + 1 WHERE id = NEW.id; END
    """)
    sqlite.execute("UPDATE t SET a = 5 WHERE id = 1")
    assert project.run() == {"t": (0, 1, 0)}
    assert project.tuples("SELECT a, rev FROM staging.t WHERE id = 1") == [(5, 1)]


def test_a_name_that_goes_to_another_column(project: Project, sqlite: SqliteSource) -> None:
    follow(project, sqlite, "columns: [a]")
    sqlite.execute("ALTER TABLE t RENAME a TO former; ALTER TABLE t ADD a integer")
    project.run()
    sqlite.execute("UPDATE t SET a = 500 WHERE id = 1")
    project.command("run").expect(0, "compared")
    assert project.tuples(ROWS) == [(1, 500), (2, None)]


def test_a_replace_that_leaves_the_where(project: Project, sqlite: SqliteSource) -> None:
    follow(project, sqlite, "where: a < 10")
    sqlite.execute("INSERT OR REPLACE INTO t (id, a) VALUES (1, 99)")
    project.run()
    assert project.tuples(ROWS) == [(2, 2)]


def test_a_where_keeps_the_columns_affinity(project: Project, sqlite: SqliteSource) -> None:
    follow(project, sqlite, "where: a <> '2'")
    sqlite.execute("UPDATE t SET rev = 1")
    assert project.run() == {"t": (0, 1, 0)}
    assert project.value("SELECT count(*) FROM changes.t WHERE id = 2") == 0


def test_a_wrong_value_that_was_mended(project: Project, sqlite: SqliteSource) -> None:
    follow(project, sqlite)
    sqlite.execute("UPDATE t SET a = 'oops' WHERE id = 1; UPDATE t SET a = 3 WHERE id = 1")
    project.command("run").expect(0, "oops")
    assert project.tuples(ROWS) == [(1, 3), (2, 2)]


def test_setup_clears_up_after_the_last_feed(project: Project, sqlite: SqliteSource) -> None:
    follow(project, sqlite)
    project.write("""
        sources: {shop: "${SOURCE_URL}"}
        feeds:
          other: {from: shop.t}
    """)
    script = project.command("setup").expect(0).stdout
    assert script.index("BEGIN;") < script.index("DROP TRIGGER") < script.index("DROP TABLE")


def test_a_publication_of_some_columns(project: Project, postgres: PostgresSource) -> None:
    postgres.execute("""
        CREATE TABLE t (id integer PRIMARY KEY, a integer, b integer);
        CREATE PUBLICATION theirs FOR TABLE t (id, a)
    """)
    project.write("""
        sources: {shop: "${SOURCE_URL}"}
        feeds:
          t: {from: shop.t, capture: log}
    """)
    project.command("setup").expect(1, "theirs", "capture: trigger")
