"""Reads the tables that tidemark left in its warehouse."""

import json
from collections.abc import Collection

from tests.harness.warehouses import Store
from tests.model.contract.steps import Row, Tables

# The model knows neither the numbers of runs nor the hidden keys of keyless rows.
UNMODELLED = ("_run", "_row")
REJECTS = "tidemark.rejects"


def read_tables(store: Store, names: Collection[str]) -> Tables:
    """The rows of each table; none if it does not exist. `rejects.NAME` is that step's rejects."""
    stored = store.read({REJECTS if name.startswith("rejects.") else name for name in names})

    def rows_of(name: str) -> list[Row]:
        schema, step = name.split(".")
        if schema == "rejects":
            return [json.loads(each["row"]) for each in stored[REJECTS] if each["name"] == step]
        return [{key: row[key] for key in row if key not in UNMODELLED} for row in stored[name]]

    return {name: rows_of(name) for name in names}
