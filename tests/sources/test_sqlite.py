"""SQLite stores any value in any column, and has no type for times."""

from decimal import Decimal

import pytest

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import SqliteSource

pytestmark = pytest.mark.sanitized


def create_values(project: Project, sqlite: SqliteSource, declared: str, *literals: str) -> None:
    sqlite.execute(f"CREATE TABLE sample (id integer PRIMARY KEY, value {declared})")
    add_values(sqlite, *literals)
    write_feeds(project, sample="from: shop.sample")


def add_values(sqlite: SqliteSource, *literals: str) -> None:
    sqlite.execute("".join(f"INSERT INTO sample (value) VALUES ({each});" for each in literals))


def arrived(project: Project) -> tuple[str, list[str]]:
    rows = project.tuples("SELECT typeof(value), value::VARCHAR FROM staging.sample ORDER BY id")
    return rows[0][0], [text for _, text in rows]


@pytest.mark.parametrize(
    ("declared", "literals", "warehouse_type", "texts"),
    [
        ("TINYINT", ["9223372036854775807"], "BIGINT", ["9223372036854775807"]),
        ("REAL", ["0.1 + 0.2", "1"], "DOUBLE", ["0.30000000000000004", "1.0"]),
        ("DECIMAL(10,2)", ["0.99", "2", "'1.10'"], "DECIMAL(10,2)", ["0.99", "2.00", "1.10"]),
        ("NVARCHAR(2)", ["'汉字 and more'", "7"], "VARCHAR", ["汉字 and more", "7"]),
        ("BLOB", ["x'00ff'", "x''"], "BLOB", [r"\x00\xFF", ""]),
        ("BOOLEAN", ["1", "0"], "BOOLEAN", ["true", "false"]),
        ("DATE", ["'2025-05-01'"], "DATE", ["2025-05-01"]),
        ("", ["1", "2"], "BIGINT", ["1", "2"]),
        ("", ["1", "'one'", "1.5"], "VARCHAR", ["1", "one", "1.5"]),
        ("INTEGER", ["1", "'n/a'", "''"], "VARCHAR", ["1", "n/a", ""]),
        ("DATE", ["'2025-05-01'", "'2025-02-30'"], "VARCHAR", ["2025-05-01", "2025-02-30"]),
    ],
)
def test_a_column_gets_a_type_that_holds_its_values(
    declared: str,
    literals: list[str],
    warehouse_type: str,
    texts: list[str],
    project: Project,
    sqlite: SqliteSource,
) -> None:
    create_values(project, sqlite, declared, *literals)
    project.run()
    assert arrived(project) == (warehouse_type, texts)
    assert project.run() == {"sample": (0, 0, 0)}


@pytest.mark.parametrize(
    ("declared", "first", "later", "values"),
    [
        ("INTEGER", "1", "2.5", [1, Decimal("2.5")]),
        ("INTEGER", "9007199254740993", "2.5", [9007199254740993, Decimal("2.5")]),
        ("DECIMAL(4,2)", "1.25", "123456.125", [Decimal("1.25"), Decimal("123456.125")]),
        ("BOOLEAN", "1", "2", [1, 2]),
        (
            "DATE",
            "'2025-05-01'",
            "'2025-05-01 09:30'",
            ["2025-05-01T00:00:00", "2025-05-01T09:30:00"],
        ),
    ],
)
def test_a_later_value_widens_its_column(
    declared: str,
    first: str,
    later: str,
    values: list[object],
    project: Project,
    sqlite: SqliteSource,
) -> None:
    create_values(project, sqlite, declared, first)
    project.run()
    add_values(sqlite, later)
    assert project.run() == {"sample": (1, 0, 0)}
    assert project.value("SELECT list(value ORDER BY id) FROM staging.sample") == values


def test_later_text_among_numbers_stops_the_feed_until_accepted(
    project: Project, sqlite: SqliteSource
) -> None:
    create_values(project, sqlite, "INTEGER", "1")
    project.run()
    add_values(sqlite, "'n/a'")
    project.command("run").expect(1, "value", "n/a", "--full")
    assert arrived(project) == ("BIGINT", ["1"])
    assert project.run("--full") == {"sample": (1, 0, 0)}
    assert arrived(project) == ("VARCHAR", ["1", "n/a"])


def test_text_that_is_not_utf8_is_named(project: Project, sqlite: SqliteSource) -> None:
    create_values(project, sqlite, "TEXT", "'fine'")
    project.run()
    add_values(sqlite, "CAST(x'636166e9' AS TEXT)")
    project.command("run").expect(1, "value", "UTF-8")
    assert arrived(project) == ("VARCHAR", ["fine"])


@pytest.mark.parametrize(
    "zoned", [[], ["'2025-05-01T12:00:00Z'", "'2025-05-01 20:00:00+08:00'"]], ids=["plain", "zoned"]
)
def test_every_spelling_of_a_time(zoned: list[str], project: Project, sqlite: SqliteSource) -> None:
    spellings = [
        "'2025-05-01 12:00'",
        "'2025-05-01T12:00:00'",
        "'2025-05-01 12:00:00.000'",
        "unixepoch('2025-05-01 12:00')",
        "julianday('2025-05-01 12:00')",
        *zoned,
    ]
    create_values(project, sqlite, "DATETIME", *spellings)
    project.run()
    at_noon = "SELECT count(*) FROM staging.sample WHERE value = TIMESTAMPTZ '2025-05-01 12:00:00Z'"
    assert project.value(at_noon) == len(spellings)


@pytest.mark.parametrize("declared", ["DATETIME", "TEXT"])
def test_a_watermark_compares_times_and_not_their_spellings(
    declared: str, project: Project, sqlite: SqliteSource
) -> None:
    create_values(project, sqlite, declared, "'2025-05-01T08:00:00'")
    write_feeds(project, sample="from: shop.sample, capture: watermark, watermark: value")
    project.run("--now", "2025-05-01T08:00")
    later = ["'2025-05-01 12:00:00'", "'2025-05-01 05:00:00-07:00'"]
    if declared == "DATETIME":
        later += ["unixepoch('2025-05-01 12:00')", "julianday('2025-05-01 12:00')"]
    add_values(sqlite, *later)
    assert project.run("--now", "2025-05-01T13:00") == {"sample": (len(later), 0, 0)}


def test_a_collation_hides_no_difference(project: Project, sqlite: SqliteSource) -> None:
    create_values(project, sqlite, "TEXT COLLATE NOCASE", "'a'", "'A'")
    write_feeds(project, sample="from: shop.sample, key: value")
    assert project.run() == {"sample": (2, 0, 0)}


def test_tables_without_rowid_and_generated_columns(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute("""
        CREATE TABLE sample (code text PRIMARY KEY, n integer, twice integer AS (n * 2))
        WITHOUT ROWID, STRICT;
        INSERT INTO sample VALUES ('a', 2);
    """)
    write_feeds(project, sample="from: shop.sample")
    project.run()
    assert project.query("FROM staging.sample") == [{"code": "a", "n": 2, "twice": 4}]


def test_a_path_is_relative_to_the_project(project: Project) -> None:
    with SqliteSource(project.folder / "my shop?.db") as source:
        create_values(project, source, "TEXT", "'a'")
    project.environment["SOURCE_URL"] = "sqlite:my shop?.db"
    assert project.run() == {"sample": (1, 0, 0)}


def test_a_missing_file_is_not_created(project: Project) -> None:
    write_feeds(project, sample="from: shop.sample")
    project.command("run", env={"SOURCE_URL": "sqlite:absent.db"}).expect(1, "absent.db")
    assert not (project.folder / "absent.db").exists()


def test_a_file_that_is_no_database(project: Project) -> None:
    write_feeds(project, sample="from: shop.sample")
    (project.folder / "notes.db").write_text("id,value\n" * 100)
    project.command("run", env={"SOURCE_URL": "sqlite:notes.db"}).expect(1, "not a database")
