"""Runs the capture cases, and prints their table a row at a time."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from bench import setting
from bench.capture.cases import FEW_CHANGES, MOST_DRAIN_RATIO, MOST_TRAFFIC, Case
from bench.capture.databases import empty_database
from bench.capture.runner import Result, Runner
from bench.process import BenchError

ROW = "{:<20}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}{:>14}  {}"


def run(cases: Sequence[Case], binary: Path, folder: Path, rows: int, repeat: int) -> None:
    print(f"\nHardware  {setting.hardware()}")
    print(f"Times     whole processes, median of {repeat}, each result checked against the source")
    print(f"first     a first load of {rows:,} rows")
    print(f"few       {FEW_CHANGES} rows changed; moved: the traffic, over the table's bytes")
    print(f"backlog   {rows // 2:,} rows changed; tool: the server's own log reader")
    print("writes    the application's time over that before setup, for 1 row and for 1,000\n")
    _print_row("case", "first", "few", "moved", "backlog", "tool", "peak MB", "writes", "goal")
    for system, its_cases in groupby(cases, lambda case: case.system):
        with empty_database(system, folder / "capture") as database:
            database.build(rows)
            print(database.version(), flush=True)
            for case in its_cases:
                try:
                    result = Runner(case, database, binary, folder / "capture").run(repeat)
                except BenchError as error:
                    raise BenchError(f"{case.name}: {error}") from error
                _print_result(case, result)


def _print_result(case: Case, result: Result) -> None:
    cells = [_time(result.first_seconds), _time(result.few_seconds)]
    cells.append("" if result.traffic is None else f"{result.traffic:.2%}")
    if backlog := result.backlog:
        cells += [_time(backlog.seconds), _time(backlog.tool_seconds)]
        cells.append(f"{backlog.peak_bytes / 1e6:,.0f}")
        cells.append(" ".join(f"{ratio:.2f}x" for ratio in backlog.slowdowns))
    else:
        cells += [""] * 4
    _print_row(case.name, *cells, _verdict(case, result))


def _verdict(case: Case, result: Result) -> str:
    if case.method in ("snapshot", "checksum") and result.traffic is not None:
        return f"moves {MOST_TRAFFIC:.0%}: {'met' if result.traffic < MOST_TRAFFIC else 'MISSED'}"
    if result.backlog and result.backlog.tool_seconds:
        ratio = result.backlog.seconds / result.backlog.tool_seconds
        verdict = "met" if ratio <= MOST_DRAIN_RATIO else "MISSED"
        return f"{MOST_DRAIN_RATIO:g}x tool: {verdict} ({ratio:.2f}x)"
    return ""


def _time(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.2f} s"


def _print_row(*cells: str) -> None:
    print(ROW.format(*cells).rstrip(), flush=True)
