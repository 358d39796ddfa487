"""Runs tidemark and the raw COPY by turns. Each result is checked before its time counts."""

import os
from dataclasses import dataclass

from bench import table
from bench.loads import changes
from bench.loads.cases import CASES, Case, select
from bench.process import Measurement, during, typical
from bench.suite import Bench, Suite
from bench.table import Table

COLUMNS = {
    "case": "<14",
    "tidemark": ">8",
    "raw COPY": ">8",
    "ratio": ">6",
    "peak": ">8",
    "goal": "<30",
}


@dataclass(frozen=True)
class Result:
    run: Measurement
    copy: Measurement
    remarks: list[str]


def time_case(bench: Bench, case: Case) -> Result:
    shop, project = bench.shop, bench.project(*case.workload.parts)
    if case.change:
        project.tidemark("run")

    copies, runs, remarks = [], [], []
    for _ in range(bench.repeat):
        if not case.change:
            project.drop_warehouse()
        audit = (case.change or changes.untouched)(shop)
        os.sync()  # so that neither side pays for earlier writes
        copies.append(shop.raw_copy(case.workload.tables))
        runs.append(project.tidemark(case.command))
        for totals in case.workload.checks:
            totals.check(shop, project)
        if remark := audit(runs[-1]):
            remarks.append(remark)
    return Result(typical(runs), typical(copies), remarks)


def _run(bench: Bench, names: list[str]) -> None:
    bench.shop.flush()
    report, results = Table(COLUMNS), {}
    for case in select(names):
        with during(case.name):
            result = results[case.name] = time_case(bench, case)
        run, copy, verdict = result.run, result.copy, ""
        if goal := case.goal:
            yardstick = results[goal.of].run if goal.of else copy
            verdict = table.within(goal.ratio, run, yardstick, goal.of or "COPY")
        times = table.seconds(run), table.seconds(copy), table.ratio(run, copy)
        report.add(case.name, *times, table.megabytes(run), verdict)
    for name, result in results.items():
        for remark in result.remarks:
            print(f"\n{name}: {remark}")


SUITE = Suite(
    "loads",
    "the shop into DuckDB, beside a raw binary COPY",
    {case.name: case.summary for case in CASES},
    _run,
    usual=[case.name for case in CASES if not case.on_request],
)
