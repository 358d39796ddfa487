"""Runs the file cases, and prints their table a row at a time."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from bench import setting
from bench.files.cases import Case
from bench.files.runner import Result, Runner
from bench.process import BenchError, measure

ROW = "{:<14}{:>12}{:>10}{:>10}{:>8}{:>9}{:>9}  {}"


def run(cases: Sequence[Case], binary: Path, folder: Path, size: int, repeat: int) -> None:
    tidemark = measure([str(binary), "--version"]).output.strip()
    print(f"\nHardware  {setting.hardware()}")
    print(f"Versions  {tidemark}, DuckDB {version('duckdb')}")
    print(f"Times     median of {repeat}; tidemark's whole process, DuckDB from open to close")
    print("Memory    tidemark's peak, and its peak with a tenth of the rows\n")
    _print_row("case", "rows", "tidemark", "DuckDB", "ratio", "peak MB", "at 1/10", "goal")
    whole, tenth = Runner(binary, folder / "files"), Runner(binary, folder / "files-tenth")
    for case in cases:
        count = case.rows(size)
        try:
            results = whole.run(case, count, repeat), tenth.run(case, max(1, count // 10), 1)
        except BenchError as error:
            raise BenchError(f"{case.name}: {error}") from error
        _print_result(case, count, *results)


def _print_result(case: Case, count: int, result: Result, tenth: Result) -> None:
    baseline, verdict = ("", ""), ""
    if result.duckdb_seconds:
        ratio = result.seconds / result.duckdb_seconds
        baseline = (f"{result.duckdb_seconds:.2f} s", f"{ratio:.2f}x")
        if case.goal:
            verdict = f"{case.goal:g}x: {'met' if ratio <= case.goal else 'MISSED'}"
    peaks = (f"{each.peak_bytes / 1e6:,.0f}" for each in (result, tenth))
    _print_row(case.name, f"{count:,}", f"{result.seconds:.2f} s", *baseline, *peaks, verdict)


def _print_row(*cells: str) -> None:
    print(ROW.format(*cells).rstrip(), flush=True)
