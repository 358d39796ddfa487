"""DuckDB in a process of its own, since this one's memory would count as tidemark's."""

import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.process import BenchError
from bench.source import Row


@dataclass(frozen=True)
class Answer:
    """`seconds` runs from opening the database to closing it, and leaves out Python's start."""

    rows: list[Row]
    seconds: float


def execute(sql: str, database: Path | str = ":memory:") -> Answer:
    with ProcessPoolExecutor(max_workers=1) as pool:
        return pool.submit(_execute, sql, database).result()


def query(sql: str, database: Path) -> list[Row]:
    return execute(f"SET TimeZone = 'UTC'; {sql}", database).rows


def remove(database: Path) -> None:
    database.unlink(missing_ok=True)
    database.with_suffix(".duckdb.wal").unlink(missing_ok=True)


def _execute(sql: str, database: Path | str) -> Answer:
    import duckdb

    started = time.perf_counter()
    try:
        with duckdb.connect(database) as connection:
            connection.execute("SET enable_progress_bar = false")
            rows = connection.execute(sql).fetchall()
    except duckdb.Error as error:
        raise BenchError(str(error)) from None
    return Answer(rows, time.perf_counter() - started)
