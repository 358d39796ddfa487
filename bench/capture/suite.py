"""Runs the capture cases, with one database for each system."""

from itertools import groupby

from bench import setting, table
from bench.capture.cases import CASES, FEW_CHANGES, MOST_DRAIN_RATIO, MOST_TRAFFIC, Case
from bench.capture.databases import empty_database
from bench.capture.runner import Result, Runner
from bench.process import during
from bench.suite import Bench, Suite
from bench.table import Table

COLUMNS = {
    "case": "<18",
    "first": ">8",
    "few": ">8",
    "moved": ">7",
    "backlog": ">8",
    "tool": ">8",
    "peak": ">8",
    "writes": ">11",
    "goal": "<26",
}


def _run(bench: Bench, names: list[str]) -> None:
    rows, folder = bench.options.capture_rows, bench.folder / "capture"
    print(f"\nHardware  {setting.hardware()}")
    print(f"Times     {setting.method(bench.repeat)}")
    print(f"first     a first load of {rows:,} rows")
    print(f"few       {FEW_CHANGES} rows changed; moved: the traffic, over the table's bytes")
    print(f"backlog   {rows // 2:,} rows changed; tool: the server's own log reader")
    print("writes    the application's time over that before setup, for 1 row and for 1,000")
    report = Table(COLUMNS)
    chosen = (case for case in CASES if case.name in names)
    for system, cases in groupby(chosen, lambda case: case.system):
        with empty_database(system, folder) as database:
            database.build(rows)
            report.add(database.version())
            for case in cases:
                with during(case.name):
                    result = Runner(case, database, bench.binary, folder).run(bench.repeat)
                report.add(case.name, *_cells(result), _verdict(case, result))


def _cells(result: Result) -> list[str]:
    traffic = "" if result.traffic is None else f"{result.traffic:.2%}"
    times = table.seconds(result.backlog), table.seconds(result.tool)
    slowdowns = " ".join(f"{ratio:.2f}x" for ratio in result.slowdowns)
    loads = table.seconds(result.first), table.seconds(result.few)
    return [*loads, traffic, *times, table.megabytes(result.backlog), slowdowns]


def _verdict(case: Case, result: Result) -> str:
    if case.method in ("snapshot", "checksum") and result.traffic is not None:
        return table.verdict(f"moves {MOST_TRAFFIC:.0%}", result.traffic < MOST_TRAFFIC)
    if result.backlog and result.tool:
        return table.within(MOST_DRAIN_RATIO, result.backlog, result.tool, "tool")
    return ""


SUITE = Suite(
    "capture",
    "each capture method on each kind of source",
    {case.name: "" for case in CASES},
    _run,
)
