"""What every source owes its feeds, where a script cannot say it."""

import itertools

from tests.harness.probes import killed_at_write, paused_at, resume
from tests.harness.project import Project
from tests.harness.samples import create_customers, write_feeds
from tests.harness.sources import Source


def test_a_row_changes_while_a_run_reads(project: Project, source: Source) -> None:
    current = "SELECT city FROM customer_dim WHERE id = 2 AND is_current"
    create_customers(project, source)
    project.run()
    with paused_at(project, "source.view_open", "run") as running:
        source.execute("UPDATE customer SET city = 'Pisa' WHERE id = 2")
        resume(running).expect(0)
    assert project.tuples(current) == [("Graz",)]
    project.run()
    assert project.tuples(current) == [("Pisa",)]


def test_the_feeds_of_a_source_share_one_view(project: Project, source: Source) -> None:
    source.execute("""
        CREATE TABLE debit (id integer PRIMARY KEY);
        CREATE TABLE credit (id integer PRIMARY KEY);
    """)
    write_feeds(
        project,
        debit="from: shop.debit",
        credit="from: shop.credit, capture: watermark, watermark: id",
    )
    project.run()
    with paused_at(project, "source.view_open", "--format", "json", "run") as running:
        source.execute("BEGIN; INSERT INTO debit VALUES (1); INSERT INTO credit VALUES (1); COMMIT")
        assert [row["added"] for row in resume(running).expect(0).rows()] == [0, 0]
    assert project.run() == {"debit": (1, 0, 0), "credit": (1, 0, 0)}


def test_a_query_cannot_write(project: Project, source: Source) -> None:
    create_customers(project, source)
    if source.kind == "postgres":
        source.execute("""
            CREATE FUNCTION purge() RETURNS integer LANGUAGE sql
            AS 'DELETE FROM customer RETURNING id'
        """)
        query = "SELECT purge() AS id"
    else:
        query = "DELETE FROM customer RETURNING id"
    write_feeds(project, customer=f"source: shop, query: {query}")
    project.command("run", env={"SOURCE_URL": source.url}).expect(1)
    assert source.query("SELECT count(*) FROM customer") == [(2,)]


def test_a_keyless_load_by_day_resumes_wherever_it_is_killed(
    project: Project, source: Source
) -> None:
    now = ("--now", "2025-05-01")
    per_day = "SELECT day, count(*) FROM {} GROUP BY day ORDER BY day"
    write_feeds(
        project, click="from: shop.click, capture: watermark, watermark: stamp, window: day"
    )
    source.execute("""
        CREATE TABLE click (day integer, stamp timestamp);
        INSERT INTO click VALUES
            (1, '2025-04-01 08:00:00'), (1, '2025-04-01 08:00:00'), (1, '2025-04-01 23:59:59.5'),
            (2, '2025-04-02 00:00:00'), (2, '2025-04-02 00:00:00'), (2, '2025-04-02 00:00:00.5'),
            (9, '2025-04-09 08:00:00');
    """)
    left_for_the_next_run = set()
    for write in itertools.count(1):
        project.warehouse.unlink(missing_ok=True)
        if not killed_at_write(project, write, "run", *now):
            break
        added, changed, deleted = project.run(*now)["click"]
        assert (changed, deleted) == (0, 0)
        left_for_the_next_run.add(added)
        loaded = project.tuples(per_day.format("staging.click"))
        assert loaded == source.query(per_day.format("click"))
    assert left_for_the_next_run == {7, 4, 1, 0}
