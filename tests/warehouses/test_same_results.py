"""With another `warehouse:` line, a project gives the tables, files and output of DuckDB."""

import subprocess
from pathlib import Path

import duckdb

from tests.datasets.folders import data_set
from tests.harness.project import REPOSITORY, Project, Row
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource, SqliteSource
from tests.sources.test_postgres_types import NATIVE_LITERALS, create_samples
from tests.warehouses.samples import STAR, create_star, duckdb_twin, on_postgres, on_servers
from tools.postgres_server import program

# Surrogate keys are compared by what they lead to.
PAGILA = [
    "SELECT * FROM staging.film",
    "SELECT * FROM staging.flat_customer",
    "SELECT * FROM date_dim",
    "SELECT * FROM monthly_sales",
    "SELECT customer_id, city, email, valid_from, valid_to, version, is_current FROM customer_dim",
    "SELECT film_id, special_features, category, valid_from, valid_to, is_current FROM film_dim",
    """SELECT payment_id, payment_date, amount, date_sk, customer_id, film_id, c.version
       FROM payment_fact JOIN customer_dim c USING (customer_sk) JOIN film_dim USING (film_sk)""",
]


def assert_same(project: Project, twin: Project, query: str) -> None:
    def rows_of(each: Project) -> list[Row]:
        return sorted(each.query(query), key=lambda row: [str(value) for value in row.values()])

    assert rows_of(project) == rows_of(twin) != []


def load_pagila(project: Project, postgres: PostgresSource, folder: Path) -> None:
    """Loads it beside DuckDB, and compares the tables."""
    files = [f"--file={data_set('pagila') / name}" for name in ("schema.sql", "data.sql")]
    psql = [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", *files, postgres.url]
    subprocess.run(psql, check=True, stdout=subprocess.DEVNULL)
    project.write((REPOSITORY / "tests/datasets/pagila.yml").read_text())
    twin = duckdb_twin(project, folder)
    assert project.run() == twin.run()
    for query in PAGILA:
        assert_same(project, twin, query)


@on_postgres  # Trino loads it on two workers.
def test_pagila(project: Project, postgres: PostgresSource, tmp_path: Path) -> None:
    load_pagila(project, postgres, tmp_path / "twin")


@on_servers
def test_types(project: Project, postgres: PostgresSource, tmp_path: Path, warehouse: str) -> None:
    # PostgreSQL respells `json`. Iceberg has no infinite time, and no end of the day.
    literals = {name: texts for name, texts in NATIVE_LITERALS.items() if name != "json"}
    if warehouse == "trino":
        lacking = ("infinity", "-infinity", "0044-03-15 BC", "24:00")
        literals = {
            name: [t for t in texts if t not in lacking] for name, texts in literals.items()
        }
    create_samples(postgres, literals)
    write_feeds(project, sample="from: shop.sample")
    twin = duckdb_twin(project, tmp_path / "twin")
    assert project.run() == twin.run()
    ours, theirs = (
        each.command("--format", "csv", "sql", "SELECT * FROM staging.sample ORDER BY id").expect(0)
        for each in (project, twin)
    )
    assert ours.stdout == theirs.stdout
    # Each row is replaced, and so must be found again by all of its values.
    assert project.run("--full") == {"sample": (0, 0, 0)}
    postgres.execute('UPDATE sample SET "integer" = 1')
    assert project.run() == twin.run()
    assert_same(project, twin, 'SELECT id, "integer" FROM staging.sample')


@on_servers
def test_files_in_and_out(project: Project, tmp_path: Path) -> None:
    project.write("""
        feeds:
          item:
            files: items*.csv
            settle: 0s
            key: Id
            fields: {Id: integer, Price: "decimal(6,2)", sold: timestamptz}
            reject_limit: unlimited
        tables:
          gross: {from: item, columns: [name, sold, gross: price * 2]}
        exports:
          whole: {from: gross, to: out/whole.csv}
          news: {from: item, to: out/news.jsonl, changes_only: true}
    """)
    twin = duckdb_twin(project, tmp_path / "twin")
    header = "Id,name,Price,sold\n"
    for files in (
        {"items1.csv": '1,"a, b",1.50,2025-05-01 10:00Z\n2,c,cheap,\n3,d,,\n'},
        {"items1.csv": "1,a,1.50,\n", "items2.csv": "1,e,2,\n4,汉,x,\n"},
    ):
        for each in (project, twin):
            for name, rows in files.items():
                (each.folder / name).write_text(header + rows)
        assert project.run() == twin.run()
        assert project.rows("rejects") == twin.rows("rejects") != []
        ours, theirs = (
            {path.name: sorted(path.read_text().splitlines()) for path in each.folder.glob("out/*")}
            for each in (project, twin)
        )
        assert ours == theirs != {}


@on_servers
def test_every_command(project: Project, sqlite: SqliteSource, tmp_path: Path) -> None:
    create_star(project, sqlite)
    twin = duckdb_twin(project, tmp_path / "twin")

    def same(*arguments: str, status: int = 0) -> None:
        ours, theirs = (
            each.command("--format", "json", *arguments).expect(status).rows()
            for each in (project, twin)
        )
        for row in ours + theirs:
            row.pop("seconds", None)
        assert ours == theirs

    same("check")
    same("status")
    same("run", "--now", "2025-05-01")
    sqlite.execute("UPDATE customer SET city = 'Oslo' WHERE id = 1; DELETE FROM sale WHERE id = 2")
    same("plan", "--rows", "--now", "2025-05-02")
    for each in (project, twin):
        each.command("pause", "monthly").expect(0)
    same("run", "--now", "2025-05-02")
    same("status")
    same("history", "customer_dim", "1")
    for each in (project, twin):
        each.command("resume", "monthly").expect(0)
        each.tamper("UPDATE sale_fact SET amount = 99")
    same("verify", "sale_fact", "--now", "2025-05-03", status=3)
    same("rebuild", "sale_fact", "--now", "2025-05-03")
    assert_same(project, twin, "SELECT * FROM monthly")


@on_servers
def test_a_wrong_expression_leaves_nothing(project: Project, sqlite: SqliteSource) -> None:
    create_star(project, sqlite)
    project.write(STAR.replace("sum(amount)", "sum(amuont)"))
    project.command("run").expect(2, "line 11", "amuont")
    project.command("sql", "SELECT 1").expect(1, "there is no warehouse")


@on_servers
def test_sql_only_reads(project: Project) -> None:
    (project.folder / "item.csv").write_text("id\n1\n")
    project.write("feeds: {item: {files: item.csv, settle: 0s}}")
    project.run()
    project.tamper("CREATE TABLE mine AS SELECT 1 AS id")
    for attempt in ("SELECT 1; DROP TABLE mine", "DROP TABLE mine", "INSERT INTO mine VALUES (2)"):
        project.command("sql", attempt).expect(1)
    assert project.tuples("SELECT count(*) FROM mine, staging.item;") == [(1,)]


@on_servers
def test_the_star_is_published(project: Project) -> None:
    project.write("""
        publish: bi.duckdb
        dimensions: {days: {calendar: {from: 2024-12-30, to: 2024-12-30}, surrogate_key: sk}}
    """)
    project.run()
    with duckdb.connect(project.folder / "bi.duckdb", read_only=True) as copy:
        days = copy.execute("SELECT sk, iso_year, day_name FROM days ORDER BY 1").fetchall()
    assert days == [(0, None, None), (20241230, 2025, "Monday")]
