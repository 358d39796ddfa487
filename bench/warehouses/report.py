"""Times the loads, checks each result against the source, and prints a row for each."""

import json
from collections.abc import Callable, Collection
from decimal import Decimal
from pathlib import Path
from statistics import median

from bench import setting
from bench.process import BenchError, Measurement, measure
from bench.server import fresh_shop
from bench.shop import Shop, Sizes
from bench.warehouses import targets

CASES = {
    "postgres": "a PostgreSQL warehouse: a plain copy, the star, and a day of changes",
    "trino": "a Trino warehouse: the star with a tenth of the rows, once, and a day of changes",
}
PROJECTS = Path(__file__).parents[1] / "projects"
ROW = "{:<22}{:>10}{:>9}{:>12}  {}"

_SUMS = "SELECT count(*), sum(order_amount), sum(customer_number), sum(product_code) FROM "
_ORDERS = _SUMS + "sales_order"

# For each project: queries of the source and of the warehouse that must agree.
TOTALS = {
    "copy": [(_ORDERS, _SUMS + "staging.sales_order")],
    "star": [
        (
            _ORDERS,
            _SUMS
            + """sales_order_fact JOIN customer_dim c USING (customer_sk)
                 JOIN product_dim USING (product_sk)
                 WHERE order_date >= c.valid_from AND order_date < c.valid_to""",
        ),
        (
            "SELECT count(*), sum(order_amount) FROM sales_order",
            "SELECT sum(orders), sum(amount) FROM sales_by_hour",
        ),
        ("SELECT count(*) FROM customer", "SELECT count(*) FROM customer_dim WHERE is_current"),
    ],
}


def select(names: Collection[str]) -> list[str]:
    return [name for name in CASES if not names or name in names]


class Loader:
    def __init__(self, name: str, target: targets.Target, shop: Shop, binary: Path, folder: Path):
        self._name, self._target, self._shop = name, target, shop
        self._binary, self._folder = binary, folder / name
        self._project = self._url = ""
        self._statements: int | None = None

    def first_load(self, project: str) -> Measurement:
        self._project, self._url = project, self._target.empty()
        self._folder.mkdir(parents=True, exist_ok=True)
        text = (PROJECTS / f"{project}.yml").read_text() + "warehouse: ${WAREHOUSE_URL}\n"
        (self._folder / "tidemark.yml").write_text(text)
        return self._run()

    def after(self, change: Callable[[], None]) -> Measurement:
        change()
        self._target.rest()
        return self._run()

    def report(self, case: str, runs: list[Measurement], goal: str = "") -> None:
        seconds, peak = f"{_seconds(runs):.2f} s", max(run.peak_bytes for run in runs) / 1e6
        cells = (f"{self._name} {case}", seconds, f"{peak:,.0f}", self._statements or "", goal)
        print(ROW.format(*cells).rstrip(), flush=True)

    def _run(self) -> Measurement:
        self._target.statements()
        run = self._tidemark("run")
        self._statements = self._target.statements()
        for in_source, in_warehouse in TOTALS[self._project]:
            rows = json.loads(self._tidemark("sql", in_warehouse).output, parse_float=Decimal)
            found, expected = [tuple(row.values()) for row in rows], self._shop.query(in_source)
            if found != expected:
                raise BenchError(f"the source has {expected}, but {self._name} {found}")
        return run

    def _tidemark(self, *command: str) -> Measurement:
        return measure(
            [str(self._binary), "-C", str(self._folder), "--format", "json", *command],
            variables={"SHOP_URL": self._shop.url, "WAREHOUSE_URL": self._url},
        )


def _seconds(runs: list[Measurement]) -> float:
    return median(run.seconds for run in runs)


def _verdict(runs: list[Measurement], most: float, of: str, others: list[Measurement]) -> str:
    ratio = _seconds(runs) / _seconds(others)
    met = "met" if ratio <= most else "MISSED"
    return f"{most:g}x {of} ({_seconds(others):.2f} s): {met} ({ratio:.3f}x)"


def _star(loader: Loader, shop: Shop, repeat: int, day_goal: float | None) -> None:
    loads = [loader.first_load("star") for _ in range(repeat)]
    loader.report("star", loads)
    days = [loader.after(shop.pass_day) for _ in range(repeat)]
    loader.report("star-day", days, _verdict(days, day_goal, "star", loads) if day_goal else "")
    loader.report("star-idle", [loader.after(lambda: None) for _ in range(repeat)])


def run(name: str, binary: Path, folder: Path, sizes: Sizes, repeat: int) -> None:
    if name == "trino":
        sizes, repeat = Sizes(*(max(rows // 10, 1) for rows in vars(sizes).values())), 1
    with fresh_shop(sizes) as shop:
        print(f"\n{setting.describe(binary, shop, repeat)}\n")
        print(ROW.format("case", "tidemark", "peak MB", "statements", "goal"))
        if name == "trino":
            with targets.trino() as trino:
                _star(Loader(name, trino, shop, binary, folder), shop, repeat, None)
            return
        with targets.postgres() as postgres:
            loader = Loader(name, postgres, shop, binary, folder)
            pipes, copies = [], []
            for _ in range(repeat):
                pipes.append(postgres.piped_copy(shop, "sales_order"))
                copies.append(loader.first_load("copy"))
            loader.report("copy", copies, _verdict(copies, 1.25, "piped COPY", pipes))
            _star(loader, shop, repeat, 0.05)
