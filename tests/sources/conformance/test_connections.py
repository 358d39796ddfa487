"""What travels over the network, and what happens when it breaks."""

import hashlib
from collections.abc import Iterator

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import on_cells, on_kinds
from tests.harness.project import Project
from tests.harness.samples import insert_rows, write_feeds
from tests.harness.sources import MysqlSource, PostgresSource
from tools.proxy import Proxy

type Served = MysqlSource | PostgresSource

NATIVE = ["postgres", "mysql", "mariadb"]
OVER_TCP = [*NATIVE, "odbc_postgres", "odbc_mariadb"]
ROWS = 20_000
ROW_BYTES = 128


@pytest.fixture
def relay(project: Project, source: Served) -> Iterator[Proxy]:
    with Proxy(source.server.port) as proxy:
        project.environment["SOURCE_URL"] = proxy.reroute(source.reader_url)
        yield proxy


@pytest.fixture
def documents(source: Served) -> None:
    source.execute("CREATE TABLE document (id integer PRIMARY KEY, n integer, body text)")
    rows = ((n, 0, hashlib.sha512(b"%d" % n).hexdigest()) for n in range(ROWS))
    insert_rows(source, "document", rows)


@on_cells(kinds=NATIVE)
@pytest.mark.usefixtures("documents")
def test_traffic_follows_the_change(
    capture: Capture, project: Project, source: Served, relay: Proxy
) -> None:
    if source.system == "mysql":  # A run glances at the start of the binlog's current file.
        source.native("FLUSH BINARY LOGS")
    capture.start(document="")
    first_load = relay.received
    assert first_load > ROWS * ROW_BYTES
    source.execute("UPDATE document SET n = 1 WHERE id = 7; DELETE FROM document WHERE id = 9000")
    if capture.method == "watermark":
        capture.define(document="lookback: 0")
    assert project.run() == {"document": (0, 1, 1)}
    assert relay.received - first_load < first_load / 10


@on_cells(kinds=OVER_TCP)
@pytest.mark.usefixtures("documents")
@pytest.mark.parametrize("loaded_before", [False, True], ids=["first read", "later read"])
def test_a_dropped_connection_is_retried(
    loaded_before: bool, capture: Capture, project: Project, source: Served, relay: Proxy
) -> None:
    capture.define(document="")
    capture.set_up()
    if loaded_before:
        project.run()
        source.execute("UPDATE document SET n = 1")
    relay.hold_after(ROWS * ROW_BYTES // 2)
    with project.start("run") as running:
        relay.wait_until_holding()
        relay.cut()
        running.finish().expect(0, "again")
    assert project.value("SELECT count(*) FROM changes.document") == ROWS * (1 + loaded_before)
    assert project.value("SELECT sum(n) FROM staging.document") == ROWS * loaded_before


@on_kinds("mysql", "mariadb", "odbc_postgres", "odbc_mariadb")
def test_a_password_is_never_shown(project: Project, source: Served) -> None:
    source.execute("CREATE TABLE item (id integer PRIMARY KEY)")
    write_feeds(project, item="from: shop.item")
    right, wrong = source.server.password, "s3cret-tide"
    project.command("run", env={"SOURCE_URL": source.url}).expect(0)
    for command in ("run", "check", "status"):
        result = project.command(command, env={"SOURCE_URL": source.url.replace(right, wrong)})
        assert result.status == (command != "status")
        assert wrong not in str(result) and "again" not in result.stderr
    for path in project.folder.rglob("*"):
        content = b"" if path.is_dir() else path.read_bytes()
        assert right.encode() not in content and wrong.encode() not in content, path
