"""Oracle: its numbers and dates, a snapshot and a watermark."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.sources.scripted import server as odbc
from tests.sources.scripted.server import ORACLE, Column, ScriptedServer, serving

COLUMNS = [
    Column("ID", "NUMBER", odbc.DECIMAL, 9, stored_as="INTEGER"),
    Column("NAME", "VARCHAR2", size=40),
    Column("RATE", "NUMBER", odbc.DOUBLE, 38),
    Column("EDITED", "DATE", odbc.TIMESTAMP, 19, stored_as="TIMESTAMP"),
]
RATE = "0.12345678901234567891"


@pytest.fixture
def server(project: Project, tmp_path_factory: pytest.TempPathFactory) -> Iterator[ScriptedServer]:
    server = ScriptedServer(ORACLE, COLUMNS)
    server.execute(f"INSERT INTO item VALUES (1, 'bolt', '{RATE[1:]}', '2025-05-01 09:30:05')")
    server.on("STANDARD_HASH", [[0, 1, 0]])  # a checksum that differs
    with serving(server, Path(tmp_path_factory.mktemp("odbc"), "socket")) as url:
        project.environment["SOURCE_URL"] = url
        yield server


def test_a_snapshot(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item")
    project.run()
    rows = project.tuples("SELECT typeof(id), rate::text, edited::text FROM staging.item")
    assert rows == [("BIGINT", RATE, "2025-05-01 09:30:05")]
    server.execute("UPDATE item SET name = 'nut'")
    assert project.run() == {"item": (0, 1, 0)}
    assert server.heard("STANDARD_HASH") and server.heard("SET TRANSACTION READ ONLY")


def test_a_table_with_a_large_object_is_read_whole(
    project: Project, server: ScriptedServer
) -> None:
    server.columns = [COLUMNS[0], Column("NAME", "CLOB", size=0)]
    write_feeds(project, item="from: shop.item")
    project.run()
    server.execute("UPDATE item SET name = 'nut'")
    assert project.run() == {"item": (0, 1, 0)}
    assert not server.heard("STANDARD_HASH")


@pytest.mark.parametrize("watermark", ["id", "edited", "edited, window: day"])
def test_a_watermark(watermark: str, project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item=f"from: shop.item, capture: watermark, watermark: {watermark}")
    assert project.run("--now", "2025-05-02") == {"item": (1, 0, 0)}
    server.execute("INSERT INTO item VALUES (2, 'pin', '1', '2025-05-02 08:00')")
    assert project.run("--now", "2025-05-03") == {"item": (1, 0, 0)}
    assert server.heard(f'"{watermark.partition(",")[0].upper()}" >= ')
