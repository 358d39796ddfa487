"""Rows that commit after later ones have been loaded. The project's role may only SELECT."""

import pytest

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource

WATERMARK = "from: shop.orders, capture: watermark, reconcile: never"
FEEDS = {
    "by_time": f"{WATERMARK}, watermark: stamp",
    "by_zoneless_time": f"{WATERMARK}, watermark: local_stamp",
    "by_window": f"{WATERMARK}, watermark: stamp, window: hour",
    "by_identity": f"{WATERMARK}, watermark: id",
    "by_snapshot": "from: shop.orders",
}
INSERT = "INSERT INTO orders DEFAULT VALUES"


@pytest.fixture(autouse=True)
def orders(project: Project, postgres: PostgresSource) -> None:
    """Order 40 is there, and the source numbers and stamps those that follow."""
    postgres.execute(f"""
        CREATE TABLE orders (
            id integer GENERATED ALWAYS AS IDENTITY (START 40) PRIMARY KEY,
            stamp timestamptz DEFAULT now(),
            local_stamp timestamp DEFAULT now());
        {INSERT};
    """)
    write_feeds(project, **FEEDS)


def assert_each_feed_captured(project: Project, *ids: int) -> None:
    lists = (f"(SELECT list(id ORDER BY id) FROM changes.{name}) AS {name}" for name in FEEDS)
    assert project.query(f"SELECT {', '.join(lists)}") == [{name: list(ids) for name in FEEDS}]


@pytest.mark.sanitized
@pytest.mark.parametrize("loaded_before", [True, False], ids=["later load", "first load"])
def test_a_transaction_stays_open_over_two_runs(
    loaded_before: bool, project: Project, postgres: PostgresSource
) -> None:
    if loaded_before:
        project.run()
    slow = postgres.session()
    slow.execute(f"BEGIN; {INSERT}")
    postgres.execute(INSERT)
    project.run()
    project.run()
    assert_each_feed_captured(project, 40, 42)
    slow.execute("COMMIT")
    project.run()
    assert_each_feed_captured(project, 40, 41, 42)


def test_a_transaction_takes_its_stamp_long_before_it_writes(
    project: Project, postgres: PostgresSource
) -> None:
    project.run()
    slow = postgres.session()
    slow.execute("BEGIN; SELECT now()")
    for _ in range(2):
        postgres.execute(INSERT)
        project.run()
    slow.execute(f"{INSERT}; COMMIT")
    project.run()
    assert_each_feed_captured(project, 40, 41, 42, 43)


def test_a_transaction_is_prepared_between_runs(project: Project, postgres: PostgresSource) -> None:
    project.run()
    slow = postgres.session()
    slow.execute(f"BEGIN; SAVEPOINT inner_part; {INSERT}; RELEASE inner_part")
    postgres.execute(INSERT)
    project.run()
    slow.execute("PREPARE TRANSACTION 'slow'")
    try:
        project.run()
        project.run()
    finally:
        postgres.execute("COMMIT PREPARED 'slow'")
    project.run()
    assert_each_feed_captured(project, 40, 41, 42)


def test_some_transaction_is_open_at_every_run(project: Project, postgres: PostgresSource) -> None:
    older, newer = postgres.session(), postgres.session()
    older.execute(f"BEGIN; {INSERT}")
    for _ in range(3):
        newer.execute(f"BEGIN; {INSERT}")
        postgres.execute(INSERT)
        project.run()
        older.execute("COMMIT")
        older, newer = newer, older
    older.execute("COMMIT")
    project.run()
    assert_each_feed_captured(project, *range(40, 48))


def test_a_session_draws_on_cached_numbers(project: Project, postgres: PostgresSource) -> None:
    postgres.execute("ALTER TABLE orders ALTER id SET CACHE 10")
    early, late = postgres.session(), postgres.session()
    early.execute(INSERT)
    late.execute(INSERT)
    project.run()
    project.run()
    early.execute(INSERT)
    project.run()
    assert_each_feed_captured(project, 40, 41, 42, 51)
