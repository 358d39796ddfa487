"""Chinook, a music store, from each kind of source into a star."""

import re
from pathlib import Path

import pytest

from tests.datasets.folders import data_set
from tests.harness.capture import set_up
from tests.harness.cells import on_cells
from tests.harness.project import Project
from tests.harness.sources import Source

# The PostgreSQL edition has other names.
KINDS = ["sqlite", "mysql", "mariadb", "odbc_mariadb", "odbc_sqlite"]
pytestmark = on_cells("snapshot", "trigger", "log", kinds=KINDS)


@pytest.fixture(autouse=True)
def chinook(project: Project, source: Source, method: str) -> None:
    script = (data_set("chinook") / f"{source.system}.sql").read_text(encoding="utf-8-sig")
    source.native(script.rpartition("USE `Chinook`;")[2].strip())
    text = Path(__file__).with_name("chinook.yml").read_text()
    project.write(re.sub(r"(from: store\.\w+)}", rf"\1, capture: {method}}}", text))
    set_up(project, source, method)
    project.run("--now", "2026-01-01")


def sales_by(project: Project, group: str) -> dict[object, str]:
    return dict(project.tuples(f"SELECT {group}, sum(amount)::text FROM yearly_sales GROUP BY 1"))


@pytest.mark.sampled
def test_totals(project: Project) -> None:
    facts = project.tuples("SELECT count(*), sum(amount)::text FROM line_fact")
    assert facts == [(2240, "2328.60")]
    assert sales_by(project, "year(period_start)") == {
        2021: "449.46",
        2022: "481.45",
        2023: "469.58",
        2024: "477.53",
        2025: "450.58",
    }
    countries = {"USA": "523.06", "Canada": "303.96", "France": "195.10"}
    assert countries.items() <= sales_by(project, "Country").items()
    genres = {"Rock": "826.65", "Latin": "382.14", "Metal": "261.36"}
    assert genres.items() <= sales_by(project, "Genre").items()


def test_edits_show_up_as_versions(project: Project, source: Source) -> None:
    source.native("""
        UPDATE Customer SET City = 'Lyon', Country = 'France', FirstName = 'Louis'
        WHERE CustomerId = 1;
        UPDATE Track SET UnitPrice = 1.29 WHERE TrackId = 1;
    """)
    project.run("--now", "2026-01-02")
    source.native("""
        INSERT INTO Invoice (InvoiceId, CustomerId, InvoiceDate, Total)
        VALUES (413, 1, '2026-01-02 10:00:00', 2.58);
        INSERT INTO InvoiceLine VALUES (2241, 413, 1, 1.29, 2);
    """)
    project.run("--now", "2026-01-03")
    versions = project.rows("history", "customer_dim", "1")
    assert [(row["FirstName"], row["Country"]) for row in versions] == [
        ("Louis", "Brazil"),
        ("Louis", "France"),
    ]
    prices = project.tuples("""
        SELECT UnitPrice::text, count(*) FROM line_fact JOIN track_dim USING (track_sk)
        WHERE TrackId = 1 GROUP BY 1 ORDER BY 1
    """)
    assert prices == [("0.99", 1), ("1.29", 1)]
    assert sales_by(project, "Country")["France"] == "197.68"
    assert project.rows("verify", "--now", "2026-01-03") == []
