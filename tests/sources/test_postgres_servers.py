"""Servers and databases that are set up in other ways than the usual one."""

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tools.postgres_server import PostgresServer

CAFE = r"""
    CREATE TABLE place (id integer PRIMARY KEY, name text);
    INSERT INTO place VALUES (1, convert_from('\x636166e9', current_setting('server_encoding')));
"""


def create_cafe(project: Project, server: PostgresServer, encoding: str) -> None:
    server.execute(f"CREATE DATABASE old TEMPLATE template0 ENCODING {encoding}")
    server.execute(CAFE, database="old")
    project.environment["SOURCE_URL"] = server.url("old")
    write_feeds(project, place="from: shop.place")


def test_a_database_in_latin1(project: Project, own_server: PostgresServer) -> None:
    create_cafe(project, own_server, "LATIN1")
    project.run()
    assert project.value("SELECT name FROM staging.place") == "café"
    assert project.run("--full") == {"place": (0, 0, 0)}
    assert project.rows("verify") == []


def test_bytes_of_no_known_encoding(project: Project, own_server: PostgresServer) -> None:
    create_cafe(project, own_server, "SQL_ASCII")
    project.command("run").expect(1, "place", "encoding")


def test_a_standby(project: Project, own_server: PostgresServer) -> None:
    own_server.execute("CREATE TABLE item (id integer PRIMARY KEY); INSERT INTO item VALUES (1)")
    own_server.restart(as_standby=True)
    project.environment["SOURCE_URL"] = own_server.url()
    write_feeds(
        project,
        by_snapshot="from: shop.item",
        by_watermark="from: shop.item, capture: watermark, watermark: id",
    )
    assert set(project.run().values()) == {(1, 0, 0)}
    assert set(project.run().values()) == {(0, 0, 0)}
