"""Runs a case: tidemark and DuckDB by turns, each result checked before its time counts."""

import json
import os
from pathlib import Path
from typing import Any

from bench import duck
from bench.files import orders, samples
from bench.files.cases import Case
from bench.process import BenchError, Measurement, measure, typical


class Runner:
    """Works in `folder`, and leaves only the last case's projects there."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self._binary = binary
        self._folder = folder.resolve()
        self._baseline = self._folder / "baseline.duckdb"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._sample: tuple[Path, int] | None = None

    def run(self, case: Case, count: int, repeat: int) -> tuple[Measurement, Measurement | None]:
        """tidemark's figures, and DuckDB's."""
        sample = self._write_sample("orders.parquet" if case.is_export else case.file, count)
        expected = duck.execute(orders.totals(samples.good_rows(sample, count))).rows
        if case.is_export:
            self._prepare_export(case, sample)
        one_turn = self._export if case.is_export else self._load

        runs, baselines = [], []
        for _ in range(repeat):
            runs.append(one_turn(case, sample))
            warehouse = self._folder / "load" / "warehouse.duckdb"
            found = duck.execute(orders.totals("staging.orders"), warehouse).rows
            if found != expected:
                raise BenchError(f"the totals are {found}, not {expected}")
            if case.duckdb:
                baselines.append(self._run_duckdb(case, case.duckdb, sample))
        return typical(runs), typical(baselines) if baselines else None

    def _write_sample(self, name: str, count: int) -> Path:
        path = self._folder / name
        if self._sample != (path, count):
            if self._sample:
                self._sample[0].unlink()
            samples.write(path, count)
            self._sample = (path, count)
        return path

    def _load(self, case: Case, file: Path) -> Measurement:
        self._new_project("load", case, file)
        return self._tidemark("load")

    def _prepare_export(self, case: Case, sample: Path) -> None:
        self._new_project(
            "export", case, sample, exports={"out": {"from": "orders", "to": case.file}}
        )
        self._tidemark("export", "orders")
        duck.remove(self._baseline)
        duck.execute(f"CREATE TABLE orders AS FROM '{sample}'", self._baseline)

    def _export(self, case: Case, _: Path) -> Measurement:
        """Afterwards loads what was written, so that it can be checked like a load."""
        target = self._folder / "export" / case.file
        run = self._tidemark("export")
        self._load(case, target)
        target.unlink()
        return run

    def _run_duckdb(self, case: Case, statement: str, sample: Path) -> Measurement:
        file = self._folder / f"baseline-{case.file}" if case.is_export else sample
        if not case.is_export:
            duck.remove(self._baseline)
        os.sync()
        answer = duck.execute(
            statement.format(file=file, columns=orders.DUCKDB_TYPES), self._baseline
        )
        if case.is_export:
            file.unlink()
        return Measurement(answer.seconds)

    def _new_project(self, name: str, case: Case, file: Path, **sections: Any) -> None:
        feed = {"source": "here", "files": file.name, "settle": "0s", "reject_limit": "unlimited"}
        feed |= samples.feed_keys(file) | ({"key": "order_number"} if case.has_key else {})
        sections |= {"sources": {"here": f"file:{file.parent}"}, "feeds": {"orders": feed}}
        folder = self._folder / name
        folder.mkdir(exist_ok=True)
        (folder / "tidemark.yml").write_text(json.dumps(sections, indent=2))
        duck.remove(folder / "warehouse.duckdb")

    def _tidemark(self, project: str, *names: str) -> Measurement:
        os.sync()  # so that neither side pays for earlier writes
        return measure([str(self._binary), "-C", str(self._folder / project), "run", *names])
