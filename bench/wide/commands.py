"""The commands other than `run`, on the shop's star."""

import json

from bench.loads.cases import STAR
from bench.process import BenchError, Measurement, typical
from bench.project import Project, rows_written
from bench.suite import Bench
from bench.wide.results import Results

OPENING = "`sql SELECT 1`"


def opening(project: Project, repeat: int) -> Measurement:
    """The floor of whatever only looks: a process starts, and opens the warehouse."""
    return typical(project.tidemark("sql", "SELECT 1") for _ in range(repeat))


def time_commands(bench: Bench, results: Results) -> None:
    shop, project, turns = bench.shop, bench.project(*STAR.parts), range(bench.repeat)
    project.drop_warehouse()
    first_load = project.tidemark("run")

    plans, days = [], []
    for _ in turns:
        shop.pass_day()
        plans.append(project.tidemark("plan"))
        days.append(project.tidemark("run"))
        if (planned := rows_written(plans[-1])) != (written := rows_written(days[-1])):
            raise BenchError(f"the plan was {planned}, but the run wrote {written}")
    results.add("plan", typical(plans), "the day's run", typical(days))

    for command in ("verify", "rebuild"):  # a difference makes `verify` fail
        run = typical(project.tidemark(command) for _ in turns)
        results.add(command, run, "the first load", first_load)
    for totals in STAR.checks:
        totals.check(shop, project)

    [(orders, customer)] = shop.query("SELECT count(*), min(customer_number) FROM sales_order")
    floor = opening(project, bench.repeat)
    for command, arguments, expected in (
        ("status", [], {"name": "sales_order_fact", "rows": orders}),
        ("history", ["customer_dim", str(customer)], {"version": 1}),
    ):
        runs = [project.tidemark(command, *arguments) for _ in turns]
        for run in runs:
            if not any(expected.items() <= row.items() for row in json.loads(run.output)):
                raise BenchError(f"`{command}` shows no row with {expected}:\n{run.output}")
        results.add(command, typical(runs), OPENING, floor)
