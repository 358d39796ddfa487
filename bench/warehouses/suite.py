"""Times the loads, checks each result against the source, and prints a row for each."""

import json
from collections.abc import Callable
from decimal import Decimal

from bench import setting, table
from bench.process import Measurement, during, typical
from bench.project import Project, project_text
from bench.server import fresh_shop
from bench.shop import Shop
from bench.source import Row
from bench.suite import Bench, Suite
from bench.table import Table
from bench.totals import ORDER_FEED, ORDER_SUMS, Totals, same
from bench.warehouses import targets

COLUMNS = {"case": "<18", "tidemark": ">8", "peak": ">8", "statements": ">10", "goal": "<32"}

# In SQL that every warehouse runs.
CHECKS = {
    "copy": [ORDER_FEED],
    "star": [
        same(
            "sales_order_fact",
            ORDER_SUMS,
            "sales_order",
            """sales_order_fact JOIN customer_dim c USING (customer_sk)
               JOIN product_dim USING (product_sk)
               WHERE order_date >= c.valid_from AND order_date < c.valid_to""",
        ),
        Totals(
            "sales_by_hour",
            "SELECT count(*), sum(order_amount) FROM sales_order",
            "SELECT sum(orders), sum(amount) FROM sales_by_hour",
        ),
        same("customer_dim", "SELECT count(*)", "customer", "customer_dim WHERE is_current"),
    ],
}


class Loader:
    def __init__(self, name: str, target: targets.Target, shop: Shop, bench: Bench) -> None:
        self._name, self._target, self._shop = name, target, shop
        self._project = Project("", bench.binary, bench.folder / name, shop.url)
        self._checks: list[Totals] = []
        self._statements: int | None = None
        self._table = Table(COLUMNS)

    def first_load(self, workload: str) -> Measurement:
        self._checks = CHECKS[workload]
        self._project.edit(f"{project_text(workload)}warehouse: {self._target.empty()}\n")
        return self._run()

    def after(self, change: Callable[[], None]) -> Measurement:
        change()
        self._target.rest()
        return self._run()

    def query(self, sql: str) -> list[Row]:
        rows = json.loads(self._project.tidemark("sql", sql).output, parse_float=Decimal)
        return [tuple(row.values()) for row in rows]

    def report(self, case: str, run: Measurement, goal: str = "") -> None:
        costs = table.seconds(run), table.megabytes(run), str(self._statements or "")
        self._table.add(f"{self._name} {case}", *costs, goal)

    def _run(self) -> Measurement:
        self._target.statements()
        run = self._project.tidemark("run")
        self._statements = self._target.statements()
        for totals in self._checks:
            totals.check(self._shop, self)
        return run


def _star(loader: Loader, shop: Shop, repeat: int, day_goal: float | None) -> None:
    load = typical(loader.first_load("star") for _ in range(repeat))
    loader.report("star", load)
    day = typical(loader.after(shop.pass_day) for _ in range(repeat))
    loader.report("star-day", day, table.within(day_goal, day, load, "star") if day_goal else "")
    loader.report("star-idle", typical(loader.after(lambda: None) for _ in range(repeat)))


def _postgres(bench: Bench) -> None:
    shop = bench.shop
    with targets.postgres() as postgres:
        loader, pipes, copies = Loader("postgres", postgres, shop, bench), [], []
        for _ in range(bench.repeat):
            pipes.append(postgres.piped_copy(shop, "sales_order"))
            copies.append(loader.first_load("copy"))
        copy, pipe = typical(copies), typical(pipes)
        loader.report("copy", copy, table.within(1.25, copy, pipe, "piped COPY"))
        _star(loader, shop, bench.repeat, 0.05)


def _trino(bench: Bench) -> None:
    with fresh_shop(bench.sizes.tenth()) as shop, targets.trino() as trino:
        print(f"\n{setting.describe(bench.binary, shop, 1)}")
        _star(Loader("trino", trino, shop, bench), shop, 1, None)


def _run(bench: Bench, names: list[str]) -> None:
    for name in names:
        with during(name):
            {"postgres": _postgres, "trino": _trino}[name](bench)


_CASES = {
    "postgres": "a plain copy, the star, and a day of changes",
    "trino": "the star with a tenth of the rows, once, and a day of changes",
}
SUITE = Suite("warehouses", "the shop into other warehouses", _CASES, _run, usual=_CASES)
