"""SQL Server: its types, rowversion, CDC and Change Tracking."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.sources.scripted import server as odbc
from tests.sources.scripted.server import SQL_SERVER, Column, Rows, ScriptedServer, parsed, serving

COLUMNS = [
    Column("id", "int", odbc.INTEGER, stored_as="INTEGER"),
    Column("name"),
    Column("price", "decimal", odbc.DECIMAL, 10, 2, "DECIMAL(10,2)"),
    Column("edited", "datetime", odbc.TIMESTAMP, 23, 3, "TIMESTAMP"),
    Column("version", "timestamp", odbc.BINARY, 8, stored_as="BIGINT"),
]
EDITED = "2025-05-01 09:30:00.003"


@pytest.fixture
def server(project: Project, tmp_path_factory: pytest.TempPathFactory) -> Iterator[ScriptedServer]:
    server = ScriptedServer(SQL_SERVER, COLUMNS)
    server.execute(f"""
        INSERT INTO item VALUES (1, '汉字 🌊', -0.05, '{EDITED}', 1), (2, 'nut', 2, '{EDITED}', 2)
    """)
    server.on(r"FROM sys\.")
    server.on("snapshot_isolation_state", [[1]])
    server.on("HASHBYTES", [[0, 2, 0]])  # a checksum that differs
    with serving(server, Path(tmp_path_factory.mktemp("odbc"), "socket")) as url:
        project.environment["SOURCE_URL"] = url
        yield server


def item(number: int, name: str) -> list[object]:
    return [number, name, "2.00", EDITED, 2]


def names(project: Project) -> list[tuple[object, ...]]:
    return project.tuples(
        "SELECT id, _change, name FROM changes.item WHERE _run > 1 ORDER BY id, _at"
    )


def script(project: Project, command: str) -> list[str]:
    """The batches that the command prints, each of which must parse."""
    *batches, rest = project.command(command).expect(0).stdout.split(";\nGO\n")
    assert rest.strip() == "" and all(parsed(batch, "tsql") for batch in batches)
    return [batch.strip() for batch in batches]


def test_a_snapshot(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item")
    project.run()
    assert project.tuples(
        "SELECT name, price::text, edited::text FROM staging.item WHERE id = 1"
    ) == [("汉字 🌊", "-0.05", EDITED)]
    assert project.column_types("staging.item")["version"] == "BIGINT"
    server.execute("UPDATE item SET name = 'bolt' WHERE id = 2")
    assert project.run() == {"item": (0, 1, 0)}
    assert server.heard("HASHBYTES") and server.heard("ISOLATION LEVEL SNAPSHOT")


def test_a_rowversion_waits_for_open_transactions(project: Project, server: ScriptedServer) -> None:
    write_feeds(
        project, item="from: shop.item, capture: watermark, watermark: version, lookback: 0"
    )
    server.execute(f"INSERT INTO item VALUES (4, 'prompt', 4, '{EDITED}', 40)")
    server.execute("CREATE MACRO min_active_rowversion() AS 30")
    project.run()
    server.execute(f"INSERT INTO item VALUES (3, 'late', 3, '{EDITED}', 30)")
    server.execute("CREATE OR REPLACE MACRO min_active_rowversion() AS 41")
    assert project.run() == {"item": (1, 0, 0)}
    assert server.heard('"version" >= 0x000000000000001e')


def test_a_time_watermark_by_windows(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item, capture: watermark, watermark: edited, window: day")
    assert project.run("--now", "2025-05-02") == {"item": (2, 0, 0)}
    server.execute("INSERT INTO item VALUES (3, 'pin', 3, '2025-05-02 08:00', 3)")
    assert project.run("--now", "2025-05-03") == {"item": (1, 0, 0)}
    assert server.heard("AS DATETIME2(6)) AS DATETIME)")


class Cdc:
    """Scripts the capture instance, once `setup` has named it. LSNs are small numbers here."""

    def __init__(self, project: Project, server: ScriptedServer) -> None:
        write_feeds(project, item="from: shop.item, capture: log")
        self.setup = script(project, "setup")
        [instance] = re.findall(r"@capture_instance = N'(\w+)'", self.setup[-1])
        self.oldest, self.newest = 10, 10
        self.changes: list[list[object]] = []
        server.on("is_cdc_enabled", [[1]])
        server.on("FROM cdc.change_tables", [[instance, "dbo", "item"]])
        server.on(f"sys.columns.*{instance}_CT", [[column.name] for column in COLUMNS])
        server.on("get_min_lsn", lambda _: [[_lsn(self.oldest - 1), _lsn(self.newest)]])
        server.on(r"lsn\] > (0x\w+) AND \S+ <= (0x\w+)", self._between)

    def record(self, lsn: int, operation: int, row: list[object]) -> None:
        self.newest = lsn
        self.changes.append([operation, _lsn(lsn), f"2025-05-02 12:00:{lsn}", *row])

    def _between(self, bounds: re.Match[str]) -> Rows:
        return [row for row in self.changes if bounds[1] < str(row[1]) <= bounds[2]]


def _lsn(number: int) -> str:
    return f"0x{number:020X}"


def test_cdc_is_set_up_and_torn_down(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item, capture: log")
    server.on("snapshot_isolation_state")
    project.command("run").expect(1, "tidemark setup")
    allow, database, table = Cdc(project, server).setup
    assert "ALLOW_SNAPSHOT_ISOLATION ON" in allow
    assert "sp_cdc_enable_db" in database and "sp_cdc_enable_table" in table
    server.on("snapshot_isolation_state", [[1]])
    assert script(project, "setup") == []
    assert "sp_cdc_disable_table" in script(project, "teardown")[0]


def test_cdc_takes_each_change_once(project: Project, server: ScriptedServer) -> None:
    cdc = Cdc(project, server)
    project.run("--now", "2025-05-02")
    cdc.record(11, 2, item(3, "new"))
    for lsn, before, after in [(12, "nut", "a"), (12, "a", "b"), (13, "b", "c")]:
        cdc.record(lsn, 3, item(2, before))
        cdc.record(lsn, 4, item(2, after))
    project.run("--now", "2025-05-03")
    cdc.record(14, 1, item(3, "new"))
    assert project.run("--now", "2025-05-03") == {"item": (0, 0, 1)}
    assert project.run("--now", "2025-05-03") == {"item": (0, 0, 0)}
    assert names(project) == [
        (2, "update", "b"),
        (2, "update", "c"),
        (3, "insert", "new"),
        (3, "delete", "new"),
    ]
    at = project.value("SELECT _at FROM changes.item WHERE name = 'c'")
    assert at == "2025-05-02T12:00:13+00:00"


@pytest.mark.parametrize(("oldest", "is_lost"), [(11, False), (12, True)])
def test_cdc_after_a_cleanup(
    oldest: int, is_lost: bool, project: Project, server: ScriptedServer
) -> None:
    cdc = Cdc(project, server)
    project.run()
    server.execute(f"INSERT INTO item VALUES (3, 'new', 2, '{EDITED}', 2)")
    if not is_lost:
        cdc.record(11, 2, item(3, "new"))
    cdc.oldest, cdc.newest = oldest, 20
    assert ("compar" in project.command("run").expect(0).stderr) == is_lost
    assert names(project) == [(3, "insert", "new")]


def test_tracking_is_set_up_and_torn_down(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item, capture: tracking")
    server.on("MIN_VALID_VERSION", [[None, None]])
    project.command("check").expect(1, "VIEW CHANGE TRACKING", "tidemark setup")
    database, table, mark = script(project, "setup")
    assert "CHANGE_TRACKING = ON" in database and "ENABLE CHANGE_TRACKING" in table
    [name] = re.findall(r"@name = N'(\w+)'", mark)

    ours, others = ["dbo", "item", name, 1], ["dbo", "item", "tidemark_other", 1]
    for marks, disables in [([ours], True), ([ours, others], False), ([[*ours[:3], 0]], False)]:
        server.on("sys.extended_properties", marks)
        unmark, *rest = script(project, "teardown")
        assert "sp_dropextendedproperty" in unmark
        assert rest == ['ALTER TABLE "dbo"."item" DISABLE CHANGE_TRACKING'] * disables


def test_tracking_follows_versions(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item, capture: tracking")
    server.on("MIN_VALID_VERSION", [[1, 5]])
    project.run()
    server.on("MIN_VALID_VERSION", [[5, 8]])
    changes: Rows = [[*[None] * 6, 1], [*item(2, "bolt"), 1, 2], [*item(3, "new"), 1, 3]]
    server.on(r"CHANGETABLE\(CHANGES \S+, 5\)", changes)
    assert project.run() == {"item": (1, 1, 1)}
    assert project.run() == {"item": (0, 0, 0)}

    server.on("MIN_VALID_VERSION", [[9, 12]])
    project.command("run").expect(0, "compar")
    assert len(server.heard("CHANGETABLE")) == 1
    assert project.tuples("SELECT id FROM staging.item ORDER BY id") == [(1,), (2,)]


def test_triggers_are_not_offered(project: Project, server: ScriptedServer) -> None:
    write_feeds(project, item="from: shop.item, capture: trigger")
    project.command("check").expect(2, "trigger", "log, tracking")
