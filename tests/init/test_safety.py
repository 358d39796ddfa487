"""init keeps secrets out, overwrites nothing, and says what to do next."""

import subprocess
from pathlib import Path

import pytest

from tests.harness.cells import on_kinds
from tests.harness.project import PROGRAM, Project
from tests.harness.sources import PostgresSource, Source, SqliteSource
from tests.init.proposals import propose, propose_and_run

CUSTOMER = """
    CREATE TABLE customer (id integer PRIMARY KEY, name text, city text);
    INSERT INTO customer VALUES (1, 'Ana', 'Bern');
"""


def test_columns_that_look_secret_never_leave_the_source(project: Project, source: Source) -> None:
    source.execute("""
        CREATE TABLE users (id integer PRIMARY KEY, "PasswordHash" text, api_key text, pwd text,
          reset_token text, pin integer, secretary text, token_count integer, passenger text,
          password_changed_at timestamp);
        CREATE TABLE login (token text PRIMARY KEY, user_id integer, opened_at timestamp);
    """)
    proposal = propose_and_run(project)
    kept = {"id", "secretary", "token_count", "passenger", "password_changed_at"}
    assert set(project.column_types("staging.users")) == kept
    assert "users.PasswordHash, users.api_key" in proposal.messages
    assert "PasswordHash, api_key, pwd, reset_token, pin" in proposal.comments()
    assert "token" in proposal.uses["login"]


def assert_needs_the_variable(project: Project, url: str, password: str) -> None:
    proposal = propose(project, url)
    assert password not in proposal.text + proposal.messages
    [reference] = proposal["sources"].values()
    variable = reference.removeprefix("${").removesuffix("}")
    assert f"export {variable}=" in proposal.messages
    project.command("run").expect(2, variable)
    project.command("run", env={variable: url}).expect(0)


@on_kinds("postgres", "mysql", "odbc_postgres")
def test_a_url_with_a_password_stays_out_of_the_file(project: Project, source: Source) -> None:
    source.execute(CUSTOMER)
    del project.environment["SOURCE_URL"]
    assert_needs_the_variable(project, source.url, source.server.password)  # type: ignore[attr-defined]


def test_so_does_one_with_the_password_as_an_option(
    project: Project, postgres: PostgresSource
) -> None:
    postgres.execute(CUSTOMER)
    password = postgres.server.password
    url = postgres.url.replace(f":{password}@", "@") + f"?password={password}"
    assert_needs_the_variable(project, url, password)


def test_a_variable_that_holds_the_url_is_used(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(CUSTOMER)
    project.environment["SOURCE_URL"] = postgres.url
    proposal = propose_and_run(project, postgres.url)
    assert list(proposal["sources"].values()) == ["${SOURCE_URL}"]
    assert "export" not in proposal.messages


def test_a_variable_in_place_of_the_password_is_kept(
    project: Project, postgres: PostgresSource
) -> None:
    postgres.execute(CUSTOMER)
    project.environment["WORD"] = postgres.server.password
    url = postgres.url.replace(postgres.server.password, "${WORD}")
    assert propose_and_run(project, url)["sources"] == {postgres.database: url}


def test_a_failed_login_shows_no_password_and_writes_nothing(
    project: Project, postgres: PostgresSource
) -> None:
    url = postgres.url.replace(postgres.server.password, "hunter2")
    assert "hunter2" not in str(project.command("init", url).expect(1, "cannot connect"))
    assert not list(project.folder.iterdir())


@pytest.mark.parametrize("arguments", [[], ["${SOURCE_URL}"]])
def test_a_project_is_never_overwritten(
    arguments: list[str], project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute(CUSTOMER)
    project.write("mine")
    project.command("init", *arguments).expect(2, "exists", "-C")
    assert (project.folder / "tidemark.yml").read_text() == "mine"


@pytest.mark.parametrize(
    ("url", "status", "words"),
    [
        ("oracle://db", 2, "postgresql://"),
        ("${NOT_SET}", 2, "NOT_SET"),
        ("sqlite:absent.db", 1, "absent.db"),
        ("${SOURCE_URL}", 1, "no tables"),
        (".", 1, "no data files"),
    ],
)
def test_nothing_to_propose(
    url: str, status: int, words: str, project: Project, sqlite: SqliteSource
) -> None:
    project.command("init", url).expect(status, words)
    assert not list(project.folder.iterdir())


@pytest.mark.parametrize("url", ["source.db", "sqlite:source.db"])
def test_a_path_from_here_works_in_a_new_folder(
    url: str, tmp_path: Path, sqlite: SqliteSource
) -> None:
    sqlite.execute(CUSTOMER)
    subprocess.run([PROGRAM, "-C", "new/star", "init", url], cwd=tmp_path, check=True)
    assert Project(tmp_path / "new/star").run()["customer"] == (1, 0, 0)


def test_a_mistaken_start_says_what_to_do(project: Project) -> None:
    project.command("run").expect(2, "tidemark init URL")
    project.command("init", "shpo.db").expect(2, "Check the path")
    (project.folder / "sales.csv").write_text("id\n1\n")
    project.command("init", "sales.csv").expect(2, "name the folder")


def test_the_starter_runs_on_the_tables_that_it_names(
    project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute(f"""{CUSTOMER}
        CREATE TABLE sale (id integer PRIMARY KEY, customer_id integer, sold_at date, amount real);
        INSERT INTO sale VALUES (1, 1, '2025-01-01', 5);
    """)
    project.command("init").expect(0, "starter")
    project.environment["SHOP_URL"] = sqlite.url
    project.run()
    assert project.tuples("SELECT city, amount FROM sale_by_month") == [("Bern", 5)]
