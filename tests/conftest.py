"""Fixtures: one PostgreSQL server per worker, and a fresh project and source per test."""

from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness.project import Project  # noqa: E402
from tests.harness.proxy import Proxy  # noqa: E402
from tests.harness.sources import SOURCE_KINDS, PostgresSource, Source, SqliteSource  # noqa: E402
from tools.postgres_server import PostgresServer  # noqa: E402


@pytest.fixture(scope="session")
def postgres_server() -> Iterator[PostgresServer]:
    with PostgresServer({"max_prepared_transactions": "2", "autovacuum": "off"}) as server:
        yield server


@pytest.fixture
def own_server() -> Iterator[PostgresServer]:
    """A server that the test may restart or restore."""
    with PostgresServer() as server:
        yield server


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path / "project")


@pytest.fixture
def postgres(postgres_server: PostgresServer, project: Project) -> Iterator[PostgresSource]:
    """An empty database, which the project reaches as `${SOURCE_URL}` with SELECT rights only."""
    with PostgresSource(postgres_server) as source:
        project.environment["SOURCE_URL"] = source.reader_url
        yield source


@pytest.fixture
def sqlite(tmp_path: Path, project: Project) -> Iterator[SqliteSource]:
    """An empty database, which the project reaches as `${SOURCE_URL}`."""
    with SqliteSource(tmp_path / "source.db") as source:
        project.environment["SOURCE_URL"] = source.url
        yield source


@pytest.fixture(params=SOURCE_KINDS)
def source(request: pytest.FixtureRequest) -> Source:
    """Each kind of source in turn."""
    source: Source = request.getfixturevalue(request.param)
    return source


@pytest.fixture
def proxy(postgres: PostgresSource, project: Project) -> Iterator[Proxy]:
    """Stands between the project and `postgres`."""
    with Proxy(postgres.server.port) as relay:
        project.environment["SOURCE_URL"] = relay.reroute(postgres.reader_url)
        yield relay
