"""The tutorial and the examples do what they say. tests/files has the one with FTP."""

import shutil

import pytest

from tests.harness.project import REPOSITORY, Project
from tests.harness.sources import PostgresSource
from tests.manual.transcript import follow
from tools.proxy import Proxy


def follow_example(name: str, project: Project) -> None:
    results = shutil.ignore_patterns("*.db", "*.duckdb*")
    shutil.copytree(
        REPOSITORY / "examples" / name, project.folder, ignore=results, dirs_exist_ok=True
    )
    follow(project.folder / "README.md", project.folder, project.environment)


def test_the_tutorial(project: Project) -> None:
    follow(REPOSITORY / "docs/tutorial.md", project.folder)


@pytest.mark.parametrize("name", ["nightly_sales", "hourly_calls"])
def test_an_example_on_sqlite(name: str, project: Project) -> None:
    follow_example(name, project)


def test_checksums_move_little_and_leave_no_trace(
    project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    project.environment |= {"ADMIN_URL": postgres.url, "ERP_URL": project.environment["SOURCE_URL"]}
    follow_example("untouched_database", project)
    before = postgres.footprint()
    postgres.execute("UPDATE erp.part SET price = 1 WHERE part_number = 9")
    sent = proxy.received
    assert project.run()["part"] == (0, 1, 0)
    [(whole,)] = postgres.query("SELECT sum(length(p::text)) FROM erp.part_report p")
    assert proxy.received - sent < whole / 10
    assert postgres.footprint() == before
