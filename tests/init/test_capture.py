"""The capture method that init proposes, and check's warnings of what will be slow."""

import pytest

from tests.harness.cells import on_kinds
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource, Source, SqliteSource
from tests.init.proposals import propose, propose_and_run

SALE = """
    CREATE TABLE sale (id integer PRIMARY KEY, amount integer, sold_at timestamp,
                       created_at timestamp, price_updated_at timestamp, updated_at timestamp);
    INSERT INTO sale (id, amount, updated_at) VALUES (1, 5, '2025-01-01 10:00:00');
"""


@on_kinds()
def test_an_indexed_time_of_writing_is_the_watermark(project: Project, source: Source) -> None:
    source.execute(SALE)
    source.native("CREATE INDEX written ON sale (updated_at)")
    proposal = propose_and_run(project)
    assert proposal["feeds"]["sale"]["watermark"] == "updated_at"
    assert "warning" not in project.command("check").expect(0).stderr


@pytest.mark.parametrize(
    "index",
    [
        "(sold_at)",
        "(created_at)",
        "(price_updated_at)",
        "(amount, updated_at)",
        "(updated_at) WHERE amount > 0",
    ],
)
def test_nothing_else_is(index: str, project: Project, source: Source) -> None:
    source.execute(SALE + f"CREATE INDEX other ON sale {index}")
    proposal = propose(project)
    assert "watermark" not in proposal["feeds"]["sale"]
    assert "updated_at has no index" in proposal.comments()


@on_kinds("mysql", "mariadb")
def test_a_column_that_the_server_stamps_needs_no_telling_name(
    project: Project, source: Source
) -> None:
    source.native("""
        CREATE TABLE sale (id integer PRIMARY KEY, sold_on date,
                           stand timestamp NULL ON UPDATE CURRENT_TIMESTAMP, KEY (stand))
    """)
    assert propose(project)["feeds"]["sale"]["watermark"] == "stand"


@on_kinds()
def test_check_warns_of_a_watermark_without_an_index(project: Project, source: Source) -> None:
    source.execute(SALE + "CREATE VIEW shown AS SELECT * FROM sale")
    write_feeds(
        project,
        by_time="from: shop.sale, capture: watermark, watermark: at, rename: {at: updated_at}",
        by_key="from: shop.sale, capture: watermark, watermark: ID",
        by_view="from: shop.shown, capture: watermark, watermark: updated_at",
    )
    messages = project.command("check").expect(0, "by_time: warning", "'updated_at'").stderr
    assert messages.count("warning") == 1
    source.native(messages[messages.index("CREATE INDEX") :].splitlines()[0])
    assert "warning" not in project.command("check").expect(0).stderr


def test_every_partition_needs_the_index(project: Project, postgres: PostgresSource) -> None:
    postgres.execute("""
        CREATE TABLE sale (id integer, updated_at timestamp) PARTITION BY LIST (id);
        CREATE TABLE first PARTITION OF sale FOR VALUES IN (1);
        CREATE TABLE rest PARTITION OF sale DEFAULT;
        CREATE INDEX ON first (updated_at);
    """)
    write_feeds(project, sale="from: shop.sale, capture: watermark, watermark: updated_at")
    project.command("check").expect(0, "sale: warning")
    postgres.execute("CREATE INDEX ON rest USING brin (updated_at)")
    assert "warning" not in project.command("check").expect(0).stderr


def test_check_warns_of_a_large_snapshot_without_a_shortcut(
    project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute(SALE)
    write_feeds(project, sale="from: shop.sale")
    assert "warning" not in project.command("check").expect(0).stderr
    sqlite.execute("""
        WITH RECURSIVE ids(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM ids WHERE n < 1000000)
        INSERT INTO sale (id) SELECT n FROM ids
    """)
    project.command("check").expect(0, "sale: warning", "1,000,000 rows")
