"""Runs a case: a first load, a few changes, and for triggers and logs a backlog."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.capture.cases import FEW_CHANGES, Case
from bench.capture.databases import Database
from bench.process import BenchError, Measurement, typical
from bench.project import Project, rows_written
from tools.odbc import through_odbc
from tools.proxy import Proxy

_TRANSACTION_ROWS = 1000
_TOTALS = "SELECT count(*), sum(zip), sum(revision), sum(length(name)) FROM"


@dataclass(frozen=True)
class Result:
    first: Measurement
    few: Measurement
    traffic: float | None  # the share of the table's bytes that the few changes moved
    backlog: Measurement | None = None  # half of the rows are updated
    tool: Measurement | None = None
    slowdowns: tuple[float, ...] = ()  # of one-row and of 1,000-row transactions


class Runner:
    def __init__(self, case: Case, database: Database, binary: Path, folder: Path) -> None:
        self._case, self._database = case, database
        self._url = through_odbc(database.url) if case.method == "odbc" else database.url
        text = f"sources:\n  shop: ${{SHOP_URL}}\nfeeds:\n  customer: {{{case.feed}}}\n"
        self._project = Project(text, binary, folder / case.name, self._url)

    def run(self, repeat: int) -> Result:
        def timed(step: Callable[[], Measurement]) -> Measurement:
            return typical(step() for _ in range(repeat))

        if not self._case.is_recorded:
            return Result(timed(self._first_load), timed(self._few_changes), self._traffic())

        self._write_seconds()  # warms the server up
        before = self._write_seconds()
        self._project.tidemark("setup", "--apply")
        after = self._write_seconds()
        self._first_load()  # consumes what those writes left
        first, few, traffic = timed(self._first_load), timed(self._few_changes), self._traffic()
        runs, tools = zip(*(self._drain() for _ in range(repeat)), strict=True)
        self._project.tidemark("teardown", "--apply")
        tool = typical(tools) if tools[0] else None
        slowdowns = after[0] / before[0], after[1] / before[1]
        return Result(first, few, traffic, typical(runs), tool, slowdowns)

    def _first_load(self) -> Measurement:
        self._project.drop_warehouse()
        return self._load((self._database.rows, 0, 0))

    def _few_changes(self, url: str | None = None) -> Measurement:
        for number in range(FEW_CHANGES):
            self._database.update(number * self._database.rows // FEW_CHANGES, 1)
        return self._load((0, FEW_CHANGES, 0), url)

    def _traffic(self) -> float | None:
        if self._database.port is None:
            return None
        with Proxy(self._database.port) as proxy:
            self._few_changes(proxy.reroute(self._url))
            return (proxy.received + proxy.sent) / self._database.table_bytes()

    def _drain(self) -> tuple[Measurement, Measurement | None]:
        has_log, changes = self._case.method == "log", self._database.rows // 2
        if has_log:
            self._database.mark_log()
        for first in range(0, changes, _TRANSACTION_ROWS):
            self._database.update(first, min(_TRANSACTION_ROWS, changes - first))
        tool = self._database.stream_log() if has_log else None
        return self._load((0, changes, 0)), tool

    def _write_seconds(self) -> tuple[float, float]:
        """The median time of an application's small transaction, and of its large one."""

        def seconds(first: int, count: int) -> float:
            started = time.perf_counter()
            self._database.update(first % self._database.rows, count)
            return time.perf_counter() - started

        return (
            median(seconds(number * 997, 1) for number in range(1000)),
            median(seconds(number * _TRANSACTION_ROWS, _TRANSACTION_ROWS) for number in range(25)),
        )

    def _load(self, expected: tuple[int, int, int], url: str | None = None) -> Measurement:
        run = self._project.tidemark("run", source_url=url)
        if (written := rows_written(run)) != {"customer": expected}:
            raise BenchError(f"the run wrote {written}, not {expected}")
        totals = self._database.execute(f"{_TOTALS} customer")
        if (found := self._project.query(f"{_TOTALS} staging.customer")) != totals:
            raise BenchError(f"the source has {totals}, the warehouse {found}")
        return run
