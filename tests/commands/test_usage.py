"""Wrong usage gives exit status 2 and says what was wrong."""

import shlex
import subprocess

import pytest

from tests.harness.project import PROGRAM, Project
from tests.harness.samples import create_customers
from tests.harness.sources import SqliteSource


@pytest.fixture(autouse=True)
def customers(project: Project, sqlite: SqliteSource) -> None:
    create_customers(project, sqlite)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("frobnicate", ["frobnicate"]),
        ("run --fast", ["--fast"]),
        ("run custmer_dim", ["custmer_dim", "customer_dim"]),
        ("pause custmer", ["custmer", "customer"]),
        ("rejects custmer", ["custmer", "customer"]),
        ("run --now yesterday", ["yesterday"]),
        ("run --now 2025-02-30", ["2025-02-30"]),
        ("run --from 2025-01-01", ["--to"]),
        ("run --from 2025-01-01 --to 2025-01-02", ["watermark"]),
        ("status --format xml", ["xml", "json"]),
        ("sql", []),
    ],
)
def test_wrong_usage(command: str, words: list[str], project: Project) -> None:
    result = project.command(*shlex.split(command)).expect(2, *words)
    assert result.stdout == ""
    assert not project.warehouse.exists()


def test_help_lists_the_commands(project: Project) -> None:
    commands = "run check plan status sql history rejects verify rebuild pause resume"
    assert set(commands.split()) <= set(project.command("--help").expect(0).stdout.split())


def test_the_project_is_the_current_folder_unless_named(project: Project) -> None:
    subprocess.run([PROGRAM, "run"], cwd=project.folder, env=project.environment, check=True)
    count = "SELECT count(*) AS n FROM staging.customer"
    after_the_command = ["-C", str(project.folder), "--format", "csv"]
    output = subprocess.check_output(
        [PROGRAM, "sql", count, *after_the_command], env=project.environment, text=True
    )
    assert output == "n\n2\n"


def test_history_of_a_key_that_is_not_there(project: Project) -> None:
    project.run()
    project.command("history", "customer_dim", "404").expect(1, "404")


def test_a_query_that_fails(project: Project) -> None:
    project.run()
    assert project.command("sql", "SELECT citty FROM customer_dim").expect(1, "citty").stdout == ""
