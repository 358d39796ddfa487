"""init on a folder of files."""

import gzip
import os
from pathlib import Path

import duckdb

from tests.harness.project import Project
from tests.init.proposals import propose_and_run


def put(project: Project, name: str, content: str | bytes) -> Path:
    """A file that has settled."""
    path = project.folder / "in" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    os.utime(path, (0, 0))
    return path


def test_a_series_of_files_becomes_a_fact(project: Project) -> None:
    header = "Sale ID,Customer ID,Sold On,Amount\n"
    put(project, "sales_2025-01.csv", header + "1,1,2025-01-05,2.50\n2,2,2025-01-06,4\n")
    put(project, "sales_2025-02.csv", header + "3,1,2025-02-05,1.25\n")
    put(project, "sales_targets.csv", "region,target\nNorth,7\n")
    put(project, "crm/customers.jsonl.gz", gzip.compress(b'{"id": 1, "country": "Peru"}\n'))
    put(project, "README.txt", "Not data.")
    proposal = propose_and_run(project, "in")
    assert set(proposal["feeds"]) == {"sales", "sales_targets", "crm_customers"}
    put(project, "sales_2025-03.csv", header + "4,1,2025-03-05,8\n")
    project.run()
    sums = "SELECT country, sum(amount)::text FROM sale_by_month GROUP BY 1 ORDER BY 1"
    assert project.tuples(sums) == [("Peru", "11.75"), (None, "4.00")]


def test_each_field_gets_the_narrowest_type_that_loses_nothing(project: Project) -> None:
    day_first = {"type": "date", "format": "%d/%m/%Y"}
    fields = {
        "whole": (["1", "-20"], "integer"),
        "round": (["1.00", "2.00"], "decimal(18,2)"),
        "fine": (["1.5", "0.125"], "decimal(18,4)"),
        "german": (["1.234,50", "0,07"], "decimal(18,2)"),
        "tiny": (["1.5e-30", "2"], "double"),
        "padded": (["007", "8"], "text"),
        "zip": (["10115", "80331"], "text"),
        "long": (["12345678901234567890123", "1"], "text"),
        "grouped": (["1,234", "5"], "text"),
        "sex": (["F", "F"], "text"),
        "flag": (["true", "No"], "boolean"),
        "iso": (["2025-01-02", ""], "date"),
        "due_date": (["20250102", "20250103"], "date"),
        "british": (["03/04/2025", "14/03/2025"], day_first),
        "either": (["03/04/2025", "05/06/2025"], "text"),
        "local": (["2025-01-02 10:00", "2025-01-02"], "timestamp"),
        "zoned": (["2025-01-02 10:00", "2025-01-02T10:00:00+02:00"], "timestamptz"),
        "mixed": (["1", "n/a"], "text"),
        "blank": (["", ""], "text"),
    }
    rows = [list(fields), *zip(*(values for values, _ in fields.values()), strict=True)]
    put(project, "mix.csv", "".join(";".join(row) + "\n" for row in rows))
    proposal = propose_and_run(project, "file:in")
    assert proposal["feeds"]["mix"]["fields"] == {name: kind for name, (_, kind) in fields.items()}
    assert "either may have the day or the month first" in proposal.comments()
    assert project.value("SELECT count(*) FROM staging.mix") == 2


def test_fields_that_stay_text_are_named(project: Project) -> None:
    put(
        project,
        "orders.csv",
        "id,sold_on,amount,note\n1,01/02/2025,$5.00,a\n2,03/04/2025,$6.50,b\n",
    )
    result = project.command("init", str(project.folder / "in"))
    result.expect(0, "orders: sold_on may have the day or the month", "orders: amount stays text")
    assert "note stays" not in result.stderr


def test_an_id_that_repeats_is_no_key(project: Project) -> None:
    put(project, "till1.csv", "id,words\n1,a\n")
    put(project, "till2.csv", "id,words\n1,b\n")
    assert "id repeats" in propose_and_run(project, "in").comments()
    assert project.value("SELECT count(*) FROM staging.till") == 2


def test_a_secret_that_only_a_later_file_has_is_left_out_too(project: Project) -> None:
    put(project, "users1.csv", "id,name\n1,Ana\n")
    put(project, "users2.csv", "id,name,password\n2,Ken,x\n")
    assert "users2.password" in propose_and_run(project, "in").messages


def test_untidy_files(project: Project) -> None:
    put(project, "ragged.csv", "a,b\n1,2\n3\n4,5\n")
    put(project, "bare.csv", "1,Bolt,2.50\n2,Nut,1.00\n")
    put(project, "twice [a].csv", ",n,n,password\n0,1,2,x\n")
    put(project, "latin.csv", "name\nZoë\n".encode("latin-1"))
    put(project, "empty.csv", "")
    put(project, "part1.csv", "a,b\n1,2\n")
    put(project, "part2.csv", "c,d\n1,2\n")
    typed = put(project, "typed.parquet", "")
    duckdb.sql("SELECT 1 AS id, '7' AS code").write_parquet(str(typed))
    os.utime(typed, (0, 0))
    proposal = propose_and_run(project, "in")
    assert set(proposal["feeds"]) == {"ragged", "bare", "twice_a", "part1", "part2", "typed"}
    assert "encoding" in proposal.uses["latin.csv"]
    assert [row["line"] for row in project.rows("rejects")] == [3]
    assert project.value("SELECT count(*) FROM staging.bare") == 2
    assert project.tuples("SELECT * FROM staging.typed") == [(1, "7")]
    assert "password" not in project.column_types("staging.twice_a")
