"""Fixtures: one server of each kind per worker, and a fresh project and source per test."""

from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness.capture import Capture  # noqa: E402
from tests.harness.cells import Servers  # noqa: E402
from tests.harness.project import Project  # noqa: E402
from tests.harness.sources import SOURCE_KINDS, PostgresSource, Source, SqliteSource  # noqa: E402
from tests.harness.warehouses import STORES, chosen  # noqa: E402
from tools.postgres_server import PostgresServer  # noqa: E402
from tools.proxy import Proxy  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--warehouse", choices=list(STORES), default="duckdb", help="where to load")


@pytest.fixture(autouse=True)
def warehouse(request: pytest.FixtureRequest) -> Iterator[str]:
    """The kind that the test's projects load: its indirect parameter, or else the option's."""
    kind = getattr(request, "param", request.config.getoption("--warehouse"))
    with chosen(kind):
        yield kind


@pytest.fixture(scope="session")
def servers() -> Iterator[Servers]:
    with Servers() as pool:
        yield pool


@pytest.fixture(scope="session")
def postgres_server(servers: Servers) -> PostgresServer:
    return servers.postgres()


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
def kind(request: pytest.FixtureRequest) -> str:
    """The quick kinds of source in turn, unless `on_cells` or `on_kinds` chooses."""
    return str(request.param)


@pytest.fixture
def source(kind: str, servers: Servers, tmp_path: Path, project: Project) -> Iterator[Source]:
    """An empty database, which the project reaches as `${SOURCE_URL}` with SELECT rights only."""
    with servers.new_source(kind, tmp_path) as source:
        project.environment["SOURCE_URL"] = source.reader_url
        yield source


@pytest.fixture
def capture(project: Project, source: Source, method: str) -> Capture:
    """For tests under `on_cells`."""
    return Capture(project, source, method)


@pytest.fixture
def proxy(postgres: PostgresSource, project: Project) -> Iterator[Proxy]:
    """Stands between the project and `postgres`."""
    with Proxy(postgres.server.port) as relay:
        project.environment["SOURCE_URL"] = relay.reroute(postgres.reader_url)
        yield relay
