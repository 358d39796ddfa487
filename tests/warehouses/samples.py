"""A small star, and the choice of warehouses for a test."""

from pathlib import Path

import pytest

from tests.harness.project import Project
from tests.harness.sources import Source
from tests.harness.warehouses import chosen

POSTGRES = pytest.param("postgres")
TRINO = pytest.param("trino", marks=pytest.mark.slow)

on_postgres = pytest.mark.parametrize("warehouse", [POSTGRES], indirect=True)
on_trino = pytest.mark.parametrize("warehouse", [TRINO], indirect=True)
on_servers = pytest.mark.parametrize("warehouse", [POSTGRES, TRINO], indirect=True)

STAR = """\
sources:
  shop: ${SOURCE_URL}
feeds:
  customer: {from: shop.customer}
  sale: {from: shop.sale, deletes: apply}
dimensions:
  customer_dim: {from: customer, surrogate_key: sk, history: [city]}
facts:
  sale_fact: {from: sale, time: sold_on, dimensions: {sk: customer_dim(buyer)}, columns: [amount]}
rollups:
  monthly: {from: sale_fact, every: month, by: [customer_dim.city], measures: {total: sum(amount)}}
"""


def create_star(project: Project, source: Source) -> None:
    source.execute("""
        CREATE TABLE customer (id integer PRIMARY KEY, city text, tier text);
        CREATE TABLE sale (id integer PRIMARY KEY, buyer integer, sold_on date, amount integer);
        INSERT INTO customer VALUES (1, 'Bern', 'gold'), (2, 'Graz', NULL);
        INSERT INTO sale VALUES (1, 1, '2025-03-01', 10), (2, 2, '2025-04-01', 20);
    """)
    project.write(STAR)


def duckdb_twin(project: Project, folder: Path) -> Project:
    """The same project file, with a DuckDB warehouse."""
    with chosen("duckdb"):
        twin = Project(folder)
    twin.environment = project.environment | {"WAREHOUSE_URL": "warehouse.duckdb"}
    twin.write((project.folder / "tidemark.yml").read_text())
    return twin
