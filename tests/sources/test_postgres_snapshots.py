"""A snapshot finds the changes that row versions or checksums alone would miss."""

import pytest

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource

PLAIN = """
    CREATE TABLE item (id integer PRIMARY KEY, n numeric(12,0));
    INSERT INTO item VALUES (1, 5), (2, 1), (3, 30);
"""
PARTITIONED = """
    CREATE TABLE item (id integer PRIMARY KEY, n integer) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF item FOR VALUES FROM (0) TO (10);
    CREATE TABLE middle PARTITION OF item FOR VALUES FROM (10) TO (20);
    CREATE TABLE spare (id integer PRIMARY KEY, n integer);
    INSERT INTO spare VALUES (11, 99);
    INSERT INTO item VALUES (1, 1), (2, 2), (11, 3);
"""
VIEW = PLAIN + "ALTER TABLE item RENAME TO base; CREATE VIEW item AS SELECT * FROM base;"

# What is loaded, and what then happens to it.
STORIES = {
    "truncated and refilled": (PLAIN, "TRUNCATE item; INSERT INTO item VALUES (3, 31), (4, 4)"),
    "rewritten by a type change": (PLAIN, "ALTER TABLE item ALTER n TYPE numeric(12,0) USING -n"),
    "column dropped and added again": (
        PLAIN,
        "ALTER TABLE item DROP n; ALTER TABLE item ADD n numeric(12,0) DEFAULT 7",
    ),
    "swapped for an older table": (
        "CREATE TABLE older AS SELECT i AS id, 0::numeric(12,0) AS n FROM generate_series(1, 3) i;"
        + PLAIN,
        "DROP TABLE item; ALTER TABLE older RENAME TO item",
    ),
    "written in a savepoint": (
        PLAIN,
        "BEGIN; SAVEPOINT s; UPDATE item SET n = 0 WHERE id = 1; RELEASE s; COMMIT",
    ),
    "row moved between partitions": (PARTITIONED, "UPDATE item SET id = 12 WHERE id = 2"),
    "partition detached": (PARTITIONED, "ALTER TABLE item DETACH PARTITION middle"),
    "partition exchanged for old rows": (
        PARTITIONED,
        "ALTER TABLE item DETACH PARTITION middle;"
        "ALTER TABLE item ATTACH PARTITION spare FOR VALUES FROM (10) TO (20)",
    ),
    "child table inherited": (
        PLAIN + "CREATE TABLE child (LIKE item); INSERT INTO child VALUES (9, 9)",
        "DELETE FROM item WHERE id = 3; ALTER TABLE child INHERIT item",
    ),
    "enum label renamed": (
        "CREATE TYPE size AS ENUM ('big'); CREATE TABLE item (id integer, n size);"
        "INSERT INTO item VALUES (1, 'big')",
        "ALTER TYPE size RENAME VALUE 'big' TO 'large'",
    ),
    "generated column redefined": (
        "CREATE TABLE item (id integer, n integer GENERATED ALWAYS AS (id * 2) VIRTUAL);"
        "INSERT INTO item VALUES (1)",
        "ALTER TABLE item ALTER n SET EXPRESSION AS (id * 3)",
    ),
    "view with a sign flipped": (VIEW, "UPDATE base SET n = -5 WHERE id = 1"),
    "view with values exchanged": (VIEW, "UPDATE base SET n = 6 - n WHERE id < 3"),
    "view redefined": (
        VIEW,
        "CREATE OR REPLACE VIEW item AS SELECT id, (n + 1)::numeric(12,0) AS n FROM base",
    ),
    "materialized view refreshed": (
        PLAIN + "ALTER TABLE item RENAME TO base; CREATE MATERIALIZED VIEW item AS TABLE base",
        "UPDATE base SET n = 0 WHERE id = 1; REFRESH MATERIALIZED VIEW item",
    ),
}


@pytest.mark.parametrize("story", STORIES)
def test_the_feed_equals_its_source(story: str, project: Project, postgres: PostgresSource) -> None:
    setup, change = STORIES[story]
    postgres.execute(setup)
    write_feeds(project, item="from: shop.item, key: id")
    project.run()
    postgres.execute(change)
    assert project.run()["item"] != (0, 0, 0)
    loaded = project.tuples("SELECT id, n FROM staging.item ORDER BY id")
    assert loaded == postgres.query("SELECT id, n FROM item ORDER BY id")


def test_a_condition_on_another_table(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(PLAIN + "CREATE TABLE wanted AS SELECT i AS id FROM generate_series(1, 2) i")
    write_feeds(project, item="from: shop.item, where: id IN (SELECT id FROM wanted)")
    project.run()
    postgres.execute("UPDATE wanted SET id = 3 WHERE id = 2")
    project.run()
    assert project.tuples("SELECT id FROM staging.item ORDER BY id") == [(1,), (3,)]


def test_rows_hidden_by_a_policy_are_an_error_and_no_deletes(
    project: Project, postgres: PostgresSource
) -> None:
    postgres.execute(PLAIN)
    write_feeds(project, item="from: shop.item")
    project.run()
    postgres.execute("""
        ALTER TABLE item ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON item USING (id < 3);
    """)
    project.command("run").expect(1, "row-level security")
    assert project.value("SELECT count(*) FROM staging.item") == 3


def test_rights_on_the_listed_columns_are_enough(
    project: Project, postgres: PostgresSource
) -> None:
    postgres.execute(f"""
        {PLAIN}
        REVOKE SELECT ON item FROM {postgres.reader};
        GRANT SELECT (id) ON item TO {postgres.reader};
    """)
    write_feeds(project, item="from: shop.item, columns: [id]")
    project.run()
    postgres.execute("UPDATE item SET id = 4 WHERE id = 3")
    assert project.run() == {"item": (1, 0, 1)}
