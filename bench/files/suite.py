"""Runs the file cases, each at two sizes to show how its memory grows."""

from importlib.metadata import version

from bench import setting, table
from bench.files.cases import CASES
from bench.files.runner import Runner
from bench.process import during
from bench.suite import Bench, Suite
from bench.table import Table

COLUMNS = {
    "case": "<11",
    "rows": ">10",
    "tidemark": ">8",
    "DuckDB": ">8",
    "ratio": ">6",
    "peak": ">8",
    "at 1/10": ">8",
    "goal": "<30",
}


def _run(bench: Bench, names: list[str]) -> None:
    print(f"\nHardware  {setting.hardware()}")
    print(f"Versions  {setting.version(bench.binary)}, DuckDB {version('duckdb')}")
    print(f"Times     median of {bench.repeat}; tidemark's process, DuckDB from open to close")
    print("Memory    tidemark's peak, and its peak with a tenth of the rows")
    report = Table(COLUMNS)
    whole, tenth = (Runner(bench.binary, bench.folder / name) for name in ("files", "files-tenth"))
    for case in (case for case in CASES if case.name in names):
        count = case.rows(bench.options.file_rows)
        with during(case.name):
            run, duckdb = whole.run(case, count, bench.repeat)
            small, _ = tenth.run(case, max(1, count // 10), 1)
        times = table.seconds(run), table.seconds(duckdb), table.ratio(run, duckdb)
        peaks = table.megabytes(run), table.megabytes(small)
        verdict = table.within(case.goal, run, duckdb, "DuckDB") if case.goal and duckdb else ""
        report.add(case.name, f"{count:,}", *times, *peaks, verdict)


_SUMMARIES = {case.name: case.summary for case in CASES}
SUITE = Suite("files", "files in and out, beside DuckDB's own", _SUMMARIES, _run, usual=_SUMMARIES)
