"""One warehouse, and more than one process."""

import signal

import duckdb
import pytest

from tests.harness.probes import paused_at, resume
from tests.harness.project import Project, Running
from tests.harness.samples import create_customers
from tests.harness.sources import SqliteSource

CITIES = "SELECT city FROM customer_dim WHERE id = 1 ORDER BY version"


@pytest.fixture(autouse=True)
def one_pending_change(project: Project, sqlite: SqliteSource) -> None:
    create_customers(project, sqlite)
    project.run()
    sqlite.execute("UPDATE customer SET city = 'Lyon' WHERE id = 1")


def first_message(running: Running) -> str:
    assert running.stderr is not None
    return str(running.stderr.readline())


def test_two_runs_start_together(project: Project) -> None:
    with project.start("run") as one, project.start("run") as other:
        one.finish().expect(0)
        other.finish().expect(0)
    assert project.tuples(CITIES) == [("Bern",), ("Lyon",)]


def test_a_second_run_says_whom_it_waits_for(project: Project) -> None:
    with paused_at(project, "write.before_commit", "run") as first, project.start("run") as second:
        assert str(first.pid) in first_message(second)
        resume(first).expect(0)
        second.finish().expect(0)
    assert project.tuples(CITIES) == [("Bern",), ("Lyon",)]


def test_a_second_run_gives_up_and_names_the_holder(project: Project) -> None:
    with paused_at(project, "write.before_commit", "run") as first:
        project.command("run").expect(1, str(first.pid))
        resume(first).expect(0)


def test_ctrl_c_ends_the_wait(project: Project) -> None:
    with paused_at(project, "write.before_commit", "run"), project.start("run") as second:
        first_message(second)
        second.send_signal(signal.SIGINT)
        second.finish().expect(130)


def test_a_reader_waits_for_the_run(project: Project) -> None:
    with (
        paused_at(project, "write.before_commit", "run") as running,
        project.start("--format", "csv", "sql", CITIES) as reader,
    ):
        first_message(reader)
        resume(running).expect(0)
        assert reader.finish().expect(0).stdout.split() == ["city", "Bern", "Lyon"]


def test_a_run_waits_for_another_program(project: Project) -> None:
    with (
        duckdb.connect(project.warehouse, read_only=True) as report,
        project.start("run") as running,
    ):
        first_message(running)
        report.close()
        running.finish().expect(0)
    assert project.tuples(CITIES) == [("Bern",), ("Lyon",)]
