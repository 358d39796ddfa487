"""A source that went back in time stops its feeds until `--full` accepts it."""

import pytest

from tests.harness.cells import METHODS, POSTGRES_SETTINGS
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource
from tools.postgres_server import PostgresServer

ITEMS = "CREATE TABLE item (id integer PRIMARY KEY); INSERT INTO item VALUES (1), (2), (3)"


@pytest.fixture(autouse=True)
def feeds(project: Project) -> None:
    write_feeds(
        project,
        by_snapshot="from: shop.item",
        by_watermark="from: shop.item, capture: watermark, watermark: id",
    )


def assert_stops_until_accepted(project: Project, change: tuple[int, int, int]) -> None:
    stopped = project.command("--format", "json", "run").expect(1, "--full")
    assert [row["status"] for row in stopped.rows()] == ["failed", "failed"]
    assert set(project.run("--full").values()) == {change}
    assert set(project.run().values()) == {(0, 0, 0)}


def test_restored_from_a_backup(project: Project, own_server: PostgresServer) -> None:
    project.environment["SOURCE_URL"] = own_server.url()
    own_server.execute(ITEMS)
    own_server.back_up()
    own_server.execute("INSERT INTO item VALUES (4)")
    project.run()
    own_server.restore()
    assert_stops_until_accepted(project, (0, 0, 1))


def test_replaced_by_another_server(
    project: Project, postgres: PostgresSource, own_server: PostgresServer
) -> None:
    own_server.execute(ITEMS)
    project.command("run", env={"SOURCE_URL": own_server.url()}).expect(0)
    postgres.execute(f"{ITEMS}, (4)")
    assert_stops_until_accepted(project, (1, 0, 0))


def test_a_restart_is_neither(project: Project, own_server: PostgresServer) -> None:
    project.environment["SOURCE_URL"] = own_server.url()
    own_server.execute(ITEMS)
    project.run()
    own_server.restart()
    own_server.execute("INSERT INTO item VALUES (4)")
    assert set(project.run().values()) == {(1, 0, 0)}


@pytest.mark.parametrize("has_caught_up", [False, True])
def test_restored_under_every_method(project: Project, has_caught_up: bool) -> None:
    """Once it has handed out as many transaction ids again, it looks merely restarted."""
    feeds = {method: f"from: shop.item, capture: {method}" for method in METHODS["postgres"]}
    feeds["watermark"] += ", watermark: id"
    write_feeds(project, **{f"by_{method}": keys for method, keys in feeds.items()})
    with PostgresServer(POSTGRES_SETTINGS) as server:
        project.environment["SOURCE_URL"] = server.url()
        server.execute(ITEMS)
        project.command("setup", "--apply").expect(0)
        project.run()
        server.back_up()
        for number in (10, 11, 12):
            server.execute(f"INSERT INTO item VALUES ({number})")
        project.run()

        server.restore()
        server.execute("INSERT INTO item VALUES (4)")
        if has_caught_up:
            for number in (20, 21) * 10:
                server.execute(f"DELETE FROM item WHERE id > 4; INSERT INTO item VALUES ({number})")
            project.run()
        else:
            stopped = project.command("--format", "json", "run").expect(1, "restored")
            assert {row["status"] for row in stopped.rows()} == {"failed"}
            project.run("--full")
        server.execute("INSERT INTO item VALUES (22)")
        project.run()
        expected = [1, 2, 3, 4, *[21] * has_caught_up, 22]
        for method in feeds:
            rows = project.tuples(f"SELECT id FROM staging.by_{method} ORDER BY id")
            assert [number for (number,) in rows] == expected, method
