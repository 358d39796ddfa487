"""Reads the tables that tidemark left in its DuckDB file."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import duckdb

from tests.model.contract.steps import Row, Tables

# The model knows neither the numbers of runs nor the hidden keys of keyless rows.
UNMODELLED = ("_run", "_row")


@cache
def connection() -> duckdb.DuckDBPyConnection:
    """One for all warehouses, because attaching a file is much cheaper than opening it."""
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.execute("SET TimeZone = 'UTC'")
    return database


def read_tables(path: Path, names: Iterable[str]) -> Tables:
    """The rows of each table; none if it does not exist. `rejects.NAME` is that step's rejects."""
    if not path.exists():
        return {name: [] for name in names}
    connection().execute(f"ATTACH '{path}' AS warehouse (READ_ONLY); USE warehouse")
    try:
        return {name: _read_table(name) for name in names}
    finally:
        connection().execute("USE memory; DETACH warehouse")


def _read_table(name: str) -> list[Row]:
    schema, step = name.split(".")
    if schema == "rejects":
        rejects = _read_table("tidemark.rejects")
        return [json.loads(reject["row"]) for reject in rejects if reject["name"] == step]
    try:
        result = connection().execute(f"SELECT * FROM {name}")
    except duckdb.CatalogException:
        return []
    columns = [column[0] for column in result.description]
    return [
        {name: value for name, value in zip(columns, row, strict=True) if name not in UNMODELLED}
        for row in result.fetchall()
    ]
