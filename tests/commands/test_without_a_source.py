"""Commands that have no need of a source work without its address."""

import pytest

from tests.harness.project import Project
from tests.harness.samples import create_customers
from tests.harness.sources import SqliteSource


@pytest.fixture(autouse=True)
def loaded(project: Project, sqlite: SqliteSource) -> None:
    create_customers(project, sqlite)
    project.run()
    del project.environment["SOURCE_URL"]


def misspell(project: Project) -> None:
    file = project.folder / "tidemark.yml"
    file.write_text(file.read_text().replace("[city]", "[ctiy]"))


def test_a_paused_feed_is_passed_over(project: Project) -> None:
    project.command("run").expect(2, "SOURCE_URL")
    project.command("pause", "customer").expect(0)
    for command in ("plan", "run"):
        assert [row["status"] for row in project.rows(command)] == ["paused", "ok"]
    project.command("verify").expect(0)
    misspell(project)
    project.command("run").expect(2, "ctiy", "city")


def test_rebuild_refuses_a_misspelt_column(project: Project) -> None:
    misspell(project)
    project.command("rebuild").expect(2, "ctiy", "city")
    assert project.value("SELECT count(*) FROM tidemark.runs") == 1
