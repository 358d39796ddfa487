"""The server with PostgreSQL: as the source of a log, and as the warehouse."""

import pytest

from tests.harness.project import Project
from tests.harness.sources import PostgresSource
from tests.serve.server import Server, eventually


def test_metrics_show_the_log_that_a_source_retains(
    project: Project, postgres: PostgresSource, server: Server
) -> None:
    postgres.execute("CREATE TABLE item (id integer PRIMARY KEY)")
    project.environment["SOURCE_URL"] = postgres.url
    project.write("""
        sources: {shop: "${SOURCE_URL}"}
        feeds: {item: {from: shop.item, capture: log}}
    """)
    project.command("setup", "--apply").expect(0)
    project.run()
    postgres.execute("INSERT INTO item SELECT generate_series(1, 10000)")
    server.start()
    gauge = 'tidemark_step_retained_bytes{step="item",kind="feed"}'
    assert eventually(lambda: server.metrics().get(gauge, 0)) > 100_000


@pytest.mark.parametrize("warehouse", ["postgres"], indirect=True)
def test_jobs_pushes_and_pages_on_a_server_warehouse(project: Project, server: Server) -> None:
    project.write("""
        feeds:
          item: {capture: push, key: id, fields: {id: integer, name: text}, reject_limit: 1}
        dimensions:
          item_dim: {from: item, history: [name]}
        jobs:
          hourly: {schedule: every 1h}
    """)
    server.set_clock("2025-01-01 00:30")
    server.start().push("item", "id,name\n1,bolt\n1,screw\nx,nut\n").expect(200)
    server.expect("done")
    server.settle()
    server.stop()
    server.set_clock("2025-01-01 01:30")
    assert server.start().expect("done")["name"] == "hourly"
    server.settle()
    assert "run hourly" in server.get("/")
    assert "<del>bolt</del>" in server.get("/step?name=item_dim&key0=1")
    assert "x,nut" in server.get("/step?name=item")
