"""Rows as a table, as CSV and as JSON; messages for a pipe and for a terminal."""

import csv
import io
import re
from decimal import Decimal
from pathlib import Path

import pytest

from tests.harness.project import Project
from tests.harness.samples import create_customers, create_documents, write_feeds
from tests.harness.sources import PostgresSource, SqliteSource
from tests.harness.terminal import Terminal
from tools.proxy import Proxy

AWKWARD = 'a,"b"\n\\ 汉\t\x01'


@pytest.fixture
def loaded(project: Project) -> Project:
    project.write("""
        timezone: Asia/Shanghai
        dimensions:
          date_dim: {calendar: {from: 2000-01-01, to: 2040-12-31}}
    """)
    project.run()
    return project


def printed(project: Project, output_format: str, sql: str) -> str:
    return project.command("--format", output_format, "sql", sql).expect(0).stdout


@pytest.mark.sanitized
def test_json_keeps_digits_and_offsets(loaded: Project) -> None:
    values = {
        "12345678901234567890.123456789012345678": Decimal(
            "12345678901234567890.123456789012345678"
        ),
        "9007199254740993": 9007199254740993,
        "170141183460469231731687303715884105727": 2**127 - 1,
        "0.1::DOUBLE + 0.2": Decimal("0.30000000000000004"),
        "'NaN'::DOUBLE": "NaN",
        "true": True,
        "NULL": None,
        f"'{AWKWARD}'": AWKWARD,
        "DATE '2025-05-01'": "2025-05-01",
        "TIMESTAMP '2025-05-01 09:30:00.000001'": "2025-05-01T09:30:00.000001",
        "TIMESTAMPTZ '2025-05-01 00:00:00Z'": "2025-05-01T08:00:00+08:00",
        "[1, NULL]": [1, None],
    }
    select_list = ", ".join(f"{sql} AS c{index}" for index, sql in enumerate(values))
    assert loaded.tuples(f"SELECT {select_list}") == [tuple(values.values())]


def test_csv_reads_back_and_tells_null_from_empty(loaded: Project) -> None:
    text = printed(loaded, "csv", f"SELECT '{AWKWARD}' AS \"a,b\", NULL AS b, '' AS c, 1.50 AS d")
    rows = list(csv.reader(io.StringIO(text)))
    assert rows == [["a,b", "b", "c", "d"], [AWKWARD, "", "", "1.50"]]
    assert text.endswith(',,"",1.50\n')


def test_a_table_lines_up_wide_characters(loaded: Project) -> None:
    text = printed(loaded, "table", "FROM (VALUES ('北京', 'x'), ('Bern', 'x')) t (city, mark)")
    lines = text.replace("北京", "Peki").splitlines()
    assert len({line.index("x") for line in lines[-2:]}) == 1


def test_no_rows(loaded: Project) -> None:
    nothing = "SELECT year, day FROM date_dim WHERE false"
    assert loaded.query(nothing) == []
    assert printed(loaded, "csv", nothing) == "year,day\n"


def test_many_rows(loaded: Project) -> None:
    numbers = loaded.tuples("SELECT range FROM range(200000) ORDER BY 1")
    assert numbers == [(number,) for number in range(200_000)]


def test_a_query_may_end_in_a_semicolon_or_comment(loaded: Project) -> None:
    assert loaded.value("SELECT 1;") == 1
    assert loaded.value("SELECT 1 -- one") == 1


def test_a_pipe_gets_plain_lines(project: Project, sqlite: SqliteSource) -> None:
    create_customers(project, sqlite)
    result = project.command("run").expect(0)
    assert "\x1b" not in str(result)
    assert re.search(r"added\W+changed\W+deleted", result.stdout)
    assert re.search(r"customer\W+feed\W+ok\W+2\W+0\W+0", result.stdout)


def test_a_terminal_shows_progress_and_a_closing_table(
    project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    create_documents(postgres, 200_000)
    write_feeds(project, document="from: shop.document")
    proxy.hold_after(20_000_000)
    with Terminal(project, "run") as terminal:
        terminal.wait_for(r"document.*\d.*rows/s")
        proxy.release()
        assert terminal.finish() == 0
        assert re.search(r"document\W+feed\W+ok\W+200,?000", terminal.text)


def test_output_that_cannot_be_written_is_an_error(loaded: Project) -> None:
    with Path("/dev/full").open("w") as full_disk:
        loaded.command("--format", "csv", "sql", "FROM date_dim", stdout=full_disk).expect(1)
