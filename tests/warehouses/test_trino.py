"""What a Trino warehouse does in place of transactions, locks and a vacuum."""

import signal
from pathlib import Path
from urllib.parse import quote

import duckdb
import pytest

from tests.harness.probes import paused_at, resume
from tests.harness.project import Project
from tests.harness.sources import PostgresSource
from tests.harness.warehouses import TrinoStore
from tests.warehouses.samples import create_star, on_trino
from tests.warehouses.test_same_results import load_pagila
from tools.daemon import LOOPBACK
from tools.s3_server import BUCKET, s3_server
from tools.trino_server import TrinoServer

pytestmark = pytest.mark.slow


@pytest.fixture
def store(project: Project) -> TrinoStore:
    assert isinstance(project.store, TrinoStore)
    return project.store


def one_file(project: Project, rows: str = "1,a\n2,b\n") -> None:
    (project.folder / "item.csv").write_text("id,name\n" + rows)
    project.write("feeds: {item: {files: item.csv, key: id, personal: name, settle: 0s}}")


def leftovers(server: TrinoServer) -> list[object]:
    _, tables = server.query("""
        SELECT table_name FROM system.jdbc.tables WHERE table_schem = 'tidemark_staging'
        OR table_schem = '_tidemark' AND regexp_like(table_name, '^(scratch|lease|committing)')
    """)
    return [*tables, *server.staging.glob("*")]


@on_trino
@pytest.mark.sampled
def test_a_star(project: Project, postgres: PostgresSource, store: TrinoStore) -> None:
    create_star(project, postgres)
    project.run()
    for table, time in (("sale_fact", "sold_on"), ("monthly", "period_start")):
        assert f"month({time})" in store.server.query(f"SHOW CREATE TABLE {table}")[1][0][0]

    [[before]] = store.server.query("SELECT max(query_id) FROM system.runtime.queries")[1]
    project.run()
    [[statements]] = store.server.query(f"""
        SELECT count(*) FROM system.runtime.queries
        WHERE query_id > '{before}' AND source LIKE 'tidemark%' AND query NOT LIKE '%lease_beat%'
    """)[1]
    assert statements == 7
    assert project.value("SELECT count(*) FROM tidemark.steps WHERE run = 2") == 5

    # The facts are changed and then moved, and yet a reader sees one change.
    postgres.execute("UPDATE customer SET city = 'Oslo'; UPDATE sale SET sold_on = '2040-01-01'")
    snapshots = 'SELECT count(*) FROM "sale_fact$snapshots"'
    with paused_at(project, "fact.written", "run") as running:
        assert project.value(snapshots) == 1
        resume(running).expect(0)
    assert project.value(snapshots) == 2
    assert project.tuples("SELECT city, total FROM monthly") == [("Oslo", 30)]
    assert leftovers(store.server) == []


@on_trino
def test_a_commit_that_was_cut_short_is_finished(project: Project, store: TrinoStore) -> None:
    one_file(project)
    project.run()
    one_file(project, "1,a\n2,c\n3,d\n")
    with paused_at(project, "write.within_commit", "run") as running:
        running.kill()
    assert leftovers(store.server) != []
    assert project.run() == {"item": (0, 0, 0)}
    changes = project.tuples("SELECT id, name, _run FROM changes.item ORDER BY 1, 3")
    assert changes == [("1", "a", 1), ("2", "b", 1), ("2", "c", 2), ("3", "d", 2)]
    assert leftovers(store.server) == []


@on_trino
def test_the_lease_of_a_run_that_stands_still_is_taken_over(project: Project) -> None:
    one_file(project)
    with paused_at(project, "shortcut.empty_feed", "run") as first:
        second = project.command("run").expect(0, "held by tidemark on", f"process {first.pid}")
        resume(first).expect(1, "another took the warehouse")
    assert "2 added" in second.stderr
    assert project.value("SELECT count(*) FROM changes.item") == 2


@on_trino
def test_a_living_run_keeps_the_lease(project: Project, store: TrinoStore) -> None:
    (project.folder / "item.csv").write_text("id\n1\n")
    project.write("feeds: {item: {files: item.csv, settle: 2m}}")
    with project.start("run") as first:
        assert first.stderr and any("may still be growing" in line for line in first.stderr)
        project.command("pause", "item").expect(1, "is still held by", f"process {first.pid}")
        first.send_signal(signal.SIGINT)
        first.finish().expect(130)


@on_trino
def test_small_files_and_old_values_go(project: Project, store: TrinoStore) -> None:
    def names_in_files() -> list[list[tuple[str | None]]]:
        files = store.server.tables.glob("_tidemark/item__changes-*/data/*.parquet")
        return [duckdb.sql(f"SELECT name FROM '{file}' ORDER BY id").fetchall() for file in files]

    project.environment["WAREHOUSE_URL"] += "&tidy_after=3&keep_snapshots=0s"
    for rows in ("1,a\n", "1,a\n2,b\n"):
        one_file(project, rows)
        project.run()
    assert sorted(names_in_files()) == [[("a",)], [("b",)]]
    project.command("forget", "item", "1", "--yes").expect(0)
    assert names_in_files() == [[(None,), ("b",)]]
    assert len(store.server.query('SELECT 1 FROM _tidemark."item__changes$snapshots"')[1]) == 1
    assert project.value("SELECT count(*) FROM staging.item") == 2


@on_trino
def test_a_catalog_holds_one_warehouse(project: Project, store: TrinoStore) -> None:
    one_file(project)
    project.run()
    elsewhere = {"WAREHOUSE_URL": store.url.replace("/warehouse?", "/other?")}
    project.command("run", env=elsewhere).expect(1, "a catalog of its own")


def test_pagila_on_two_workers_through_s3(
    project: Project, postgres: PostgresSource, tmp_path: Path
) -> None:
    with s3_server() as s3:
        endpoint = f"{LOOPBACK}:{s3.port}"
        storage: dict[str, object] = {
            "hive.s3.endpoint": f"http://{endpoint}",
            "hive.s3.region": "us-east-1",
            "hive.s3.path-style-access": True,
            "hive.s3.aws-access-key": s3.access_key,
            "hive.s3.aws-secret-key": s3.secret_key,
        }
        staging = f"s3://{BUCKET}/in?endpoint_override={endpoint}&scheme=http&region=us-east-1"
        with TrinoServer(workers=2, storage=storage) as cluster:
            project.store.url = cluster.url
            project.environment |= {
                "WAREHOUSE_URL": f"{cluster.url.partition('?')[0]}?staging={quote(staging)}",
                "AWS_ACCESS_KEY_ID": s3.access_key,
                "AWS_SECRET_ACCESS_KEY": s3.secret_key,
                "AWS_EC2_METADATA_DISABLED": "true",
            }
            project.store.slowness = TrinoStore.slowness
            load_pagila(project, postgres, tmp_path / "twin")
            _, nodes = cluster.query("SELECT DISTINCT node_id FROM system.runtime.tasks")
            assert {"worker-1", "worker-2"} <= {node for [node] in nodes}
            assert [name for folder in s3.names("in") for name in s3.names(f"in/{folder}")] == []
