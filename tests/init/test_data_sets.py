"""init and then run, with no edit between them, on public data sets."""

import csv
import os
import re
from pathlib import Path

from tests.datasets.folders import data_set, load_pagila
from tests.datasets.test_pagila import CATEGORIES, MONTHS
from tests.harness.cells import on_kinds
from tests.harness.project import Project
from tests.harness.sources import PostgresSource, Source, SqliteSource
from tests.init.proposals import propose_and_run


def test_pagila(project: Project, postgres: PostgresSource) -> None:
    load_pagila(postgres)
    proposal = propose_and_run(project)
    assert set(proposal["facts"]) == {"payment_fact", "rental_fact"}
    things = ("customer", "film", "staff", "store", "date")
    assert set(proposal["dimensions"]) == {f"{thing}_dim" for thing in things}
    assert not any("watermark" in feed for feed in proposal["feeds"].values())
    assert "staff.password" in proposal.messages
    assert "password" not in project.column_types("changes.staff")

    months = project.tuples("""
        SELECT month(period_start), sum(payment_count)::int, sum(amount)::text
        FROM payment_by_month GROUP BY 1 ORDER BY 1
    """)
    assert months == MONTHS
    by_category = "SELECT category, sum(amount)::text FROM payment_by_month GROUP BY 1"
    assert dict(project.tuples(by_category)) == CATEGORIES
    rentals = "SELECT count(*), count(*) FILTER (return_date_sk = 0) FROM rental_fact"
    assert project.tuples(rentals) == [(16044, 183)]
    customers = "SELECT count(country) FROM customer_dim WHERE is_current"
    assert project.value(customers) == 599


def load_chinook(source: Source) -> None:
    script = data_set("chinook") / f"{source.system.replace('postgres', 'postgresql')}.sql"
    own_database = r"^(DROP DATABASE|CREATE DATABASE|USE|\\c) .*"
    source.apply(re.sub(own_database, "", script.read_text("utf-8-sig"), flags=re.MULTILINE))


@on_kinds("sqlite", "postgres", "mysql", "mariadb")
def test_chinook(project: Project, source: Source) -> None:
    load_chinook(source)
    proposal = propose_and_run(project)
    assert set(proposal["facts"]) == {"invoice_fact", "invoice_line_fact"}
    assert set(proposal["dimensions"]) == {"customer_dim", "track_dim", "date_dim"}
    assert_totals_of_chinook(project)


def test_chinook_as_a_folder_of_csv_files(
    project: Project, sqlite: SqliteSource, tmp_path: Path
) -> None:
    load_chinook(sqlite)
    folder = tmp_path / "exports"
    folder.mkdir()
    for (table,) in sqlite.query("SELECT name FROM sqlite_master WHERE type = 'table'"):
        header = [
            name for (name,) in sqlite.query(f"SELECT name FROM pragma_table_info('{table}')")
        ]
        path = folder / f"{table}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *sqlite.query(f"SELECT * FROM {table}")])
        os.utime(path, (0, 0))  # Spares the wait for it to settle.
    propose_and_run(project, str(folder))
    assert_totals_of_chinook(project)


def assert_totals_of_chinook(project: Project) -> None:
    lines = project.tuples("SELECT count(*), sum(amount)::text FROM invoice_line_fact")
    assert lines == [(2240, "2328.60")]
    assert project.value("SELECT sum(total)::text FROM invoice_by_month") == "2328.60"

    def sales_by(group: str) -> dict[object, str]:
        query = f"SELECT {group}, sum(amount)::text FROM invoice_line_by_month GROUP BY 1"
        return dict(project.tuples(query))

    years = {2021: "449.46", 2022: "481.45", 2023: "469.58", 2024: "477.53", 2025: "450.58"}
    assert sales_by("year(period_start)") == years
    assert {"USA": "523.06", "France": "195.10"}.items() <= sales_by("country").items()
    assert {"Rock": "826.65", "Metal": "261.36"}.items() <= sales_by("genre").items()


def test_untidy_public_files(project: Project) -> None:
    proposal = propose_and_run(project, str(data_set("csvw")))
    assert project.value("SELECT count(*) FROM staging.countries") == 30
    assert "encoding" in proposal.uses["test-utf16-bom.csv"]
