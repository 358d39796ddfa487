"""A full disk, Ctrl-C and kill -9 lose nothing."""

import itertools
import resource
import shutil
import signal

import pytest

from tests.harness.probes import killed_at_write
from tests.harness.project import Project
from tests.harness.samples import create_documents, write_feeds
from tests.harness.sources import PostgresSource, SqliteSource
from tools.proxy import Proxy


@pytest.mark.parametrize("rows", [50_000, 300_000], ids=["in the log", "in the file"])
def test_a_full_disk(rows: int, project: Project, postgres: PostgresSource) -> None:
    create_documents(postgres, rows)
    postgres.execute("CREATE VIEW shown AS SELECT * FROM document WHERE id = 1")
    write_feeds(project, document="from: shop.shown, key: id")
    project.run()
    postgres.execute("CREATE OR REPLACE VIEW shown AS TABLE document")
    limit = project.warehouse.stat().st_size + 300_000

    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    project.command("run", preexec_fn=limit_file_size).expect(1, "File too large")
    assert project.value("SELECT count(*) FROM staging.document") == 1
    assert project.run() == {"document": (rows - 1, 0, 0)}


@pytest.mark.sanitized
@pytest.mark.parametrize("held_after", [0, 5_000_000], ids=["while connecting", "in mid-read"])
def test_ctrl_c_does_not_wait_for_a_silent_source(
    held_after: int, project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    create_documents(postgres, 100_000)
    write_feeds(project, document="from: shop.document")
    project.run()
    postgres.execute("UPDATE document SET code = 'edited'")
    proxy.hold_after(held_after)
    with project.start("run") as running:
        proxy.wait_until_holding()
        running.send_signal(signal.SIGINT)
        running.finish().expect(130)
    proxy.cut()
    assert project.run() == {"document": (0, 100_000, 0)}
    statuses = project.tuples("SELECT status FROM tidemark.runs ORDER BY run")
    assert statuses == [("ok",), ("interrupted",), ("ok",)]


def test_a_killed_run_leaves_a_period_old_or_new(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute("""
        CREATE TABLE sale (id integer PRIMARY KEY, sold_on date, amount integer);
        INSERT INTO sale VALUES (1, '2025-05-01', 100);
    """)
    project.write("""
        sources:
          shop: ${SOURCE_URL}
        feeds:
          sale: {from: shop.sale, deletes: apply}
        rollups:
          daily: {from: sale, time: sold_on, every: day, measures: {amount: sum(amount)}}
    """)
    project.run()
    before = shutil.copytree(project.folder, project.folder.with_name("before"))
    sqlite.execute("INSERT INTO sale VALUES (2, '2025-05-01', 30)")
    seen = set()
    for write in itertools.count(1):
        shutil.rmtree(project.folder)
        shutil.copytree(before, project.folder)
        if not killed_at_write(project, write, "run"):
            break
        seen.add(project.value("SELECT amount FROM daily"))
        project.run()
        assert project.value("SELECT amount FROM daily") == 130
    assert seen == {100, 130}
