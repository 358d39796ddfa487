"""A tidemark project over the shop: runs the binary, and reads the warehouse without it."""

import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.process import Measurement, measure
from bench.shop import Row


class Project:
    """A project file's text, in a folder of its own, not yet loaded."""

    def __init__(self, text: str, binary: Path, folder: Path, source_url: str) -> None:
        self._binary = binary
        self._source_url = source_url
        self._folder = folder
        self._warehouse = self._folder / "warehouse.duckdb"
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / "tidemark.yml").write_text(text)
        self.drop_warehouse()

    def drop_warehouse(self) -> None:
        self._warehouse.unlink(missing_ok=True)
        self._warehouse.with_suffix(".duckdb.wal").unlink(missing_ok=True)

    def tidemark(self, *command: str, source_url: str | None = None) -> Measurement:
        return measure(
            [str(self._binary), "-C", str(self._folder), "--format", "json", *command],
            variables={"SHOP_URL": source_url or self._source_url},
        )

    def query(self, sql: str) -> list[Row]:
        # In a process of its own, since this one's memory would count as tidemark's: see `measure`.
        with ProcessPoolExecutor(max_workers=1) as pool:
            return pool.submit(_query, self._warehouse, sql).result()


def rows_written(run: Measurement) -> dict[str, tuple[int, int, int]]:
    """A run's closing table: the rows added, changed and deleted, for each step that wrote any."""
    steps = json.loads(run.output)
    counts = {step["name"]: (step["added"], step["changed"], step["deleted"]) for step in steps}
    return {name: count for name, count in counts.items() if any(count)}


def _query(warehouse: Path, sql: str) -> list[Row]:
    import duckdb

    with duckdb.connect(warehouse, read_only=True) as connection:
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        return connection.execute(sql).fetchall()
