"""Where the warehouse lies, and the files that tidemark refuses to take for one."""

import pytest

from tests.harness.project import Project
from tests.harness.samples import create_customers
from tests.harness.sources import SqliteSource


@pytest.fixture(autouse=True)
def customers(project: Project, sqlite: SqliteSource) -> None:
    create_customers(project, sqlite)


def add_settings(project: Project, settings: str) -> None:
    project.write(f"{settings}\n{(project.folder / 'tidemark.yml').read_text()}")


@pytest.mark.parametrize("name", ["star.duckdb", "staging.duckdb", "tidemark.duckdb", "a b'.db"])
def test_the_file_may_have_any_name(name: str, project: Project) -> None:
    add_settings(project, f"warehouse: {name}")
    project.run()
    assert project.value("SELECT count(*) FROM staging.customer") == 2
    assert len(project.rows("status")) == 2
    assert (project.folder / name).exists()
    assert not project.warehouse.exists()


def test_the_file_holds_all_of_the_state(project: Project) -> None:
    project.run()
    moved = Project(project.folder.with_name("moved"))
    moved.environment = project.environment
    (project.folder / "tidemark.yml").rename(moved.folder / "tidemark.yml")
    project.warehouse.rename(moved.folder / "renamed.duckdb")
    add_settings(moved, "warehouse: renamed.duckdb")
    assert set(moved.run().values()) == {(0, 0, 0)}


def test_memory_sets_the_limit(project: Project) -> None:
    add_settings(project, "memory: 512MiB")
    project.run()
    assert project.value("SELECT current_setting('memory_limit')") == "512.0 MiB"


def test_a_newer_format_is_refused(project: Project) -> None:
    project.run()
    project.tamper("UPDATE _tidemark.format SET version = version + 1")
    before = project.warehouse.read_bytes()
    for command in ("run", "rebuild", "status"):
        project.command(command).expect(1, "newer")
    assert project.warehouse.read_bytes() == before


def test_another_kind_of_file_is_left_alone(project: Project) -> None:
    notes = "not a warehouse\n" * 1000
    project.warehouse.write_text(notes)
    project.command("run").expect(1, "warehouse.duckdb")
    assert project.warehouse.read_text() == notes


@pytest.mark.parametrize("command", ["check", "plan"])
def test_looking_creates_no_warehouse(command: str, project: Project) -> None:
    steps = [(row["name"], row["status"]) for row in project.rows(command)]
    assert steps == [("customer", "ok"), ("customer_dim", "ok")]
    assert not project.warehouse.exists()


def test_a_query_before_the_first_run_says_what_to_do(project: Project) -> None:
    project.command("sql", "FROM customer_dim").expect(1, "tidemark run")
    assert not project.warehouse.exists()


@pytest.mark.parametrize("statement", ["DELETE FROM customer_dim", "DROP VIEW staging.customer"])
def test_sql_is_read_only(statement: str, project: Project) -> None:
    project.run()
    project.command("sql", statement).expect(1, "read-only")
    assert project.value("SELECT count(*) FROM customer_dim JOIN staging.customer USING (id)") == 2


def test_a_first_load_larger_than_memory(project: Project, sqlite: SqliteSource) -> None:
    add_settings(project, "memory: 100MB")
    sqlite.execute("""
        WITH RECURSIVE n (i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 500000)
        INSERT INTO customer SELECT i, hex(randomblob(150)) FROM n;
    """)
    assert project.run()["customer"] == (500_000, 0, 0)
