"""Does the same work on a small and a large star, or early and late, and compares the two."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from bench import table
from bench.growth.star import Feeds, Star
from bench.process import BenchError, Measurement, during, typical
from bench.project import rows_written
from bench.shop import Shop, Sizes
from bench.suite import Bench, Suite
from bench.table import Table

NEW_ORDERS = 1000
MOST_GROWTH = 1.5
_DAYS_COMPARED = 5

# No feed of customers scans its table, since that fixed cost would hide any growth.
_ORDERS = {"capture": "watermark", "watermark": "entry_date", "deletes": "keep"}
_WATERMARKS: Feeds = {
    "customer": {"capture": "watermark", "watermark": "updated_at"},
    "sales_order": _ORDERS,
}
_LOGS: Feeds = {
    "customer": {"capture": "log", "changed_at": "updated_at"},
    "product": {"capture": "log"},
    "sales_order": {"capture": "log", "changed_at": "entry_date", "deletes": "keep"},
}

# A row's title, its figures, and the most that they may grow.
type Finding = tuple[str, Measurement, float | None]


def _series(bench: Bench, star: Star, turn: Callable[[], Measurement]) -> Measurement:
    star.shop.flush()
    run = typical(turn() for _ in range(bench.repeat))
    star.check()
    return run


def _new_orders(bench: Bench, star: Star, method: str) -> Finding:
    def turn() -> Measurement:
        star.shop.add_orders(NEW_ORDERS)
        return star.run(new_facts=NEW_ORDERS)

    return f"{NEW_ORDERS:,} new orders, by {method}", _series(bench, star, turn), MOST_GROWTH


def _memory(bench: Bench, star: Star) -> Iterator[Finding]:
    def turn() -> Measurement:
        star.project.drop_warehouse()
        return star.run()

    yield f"first load under `memory: {bench.options.memory}`", _series(bench, star, turn), None


def _watermark(bench: Bench, star: Star) -> Iterator[Finding]:
    star.run()
    yield _new_orders(bench, star, "watermark")
    star.use({name: {**keys, "reconcile": "0s"} for name, keys in _WATERMARKS.items()})
    yield (
        "a reconcile, which finds nothing",
        _series(bench, star, lambda: star.run(new_facts=0)),
        None,
    )


def _log(bench: Bench, star: Star) -> Iterator[Finding]:
    def backdated() -> Measurement:
        move, run = star.shop.backdate_move(), star.run()
        if rows_written(run).get("sales_order_fact") != (0, move.later_orders, 0):
            raise BenchError(f"after {move}, the run wrote {rows_written(run)}")
        return run

    star.use(_LOGS)
    star.project.tidemark("setup", "--apply")
    try:
        star.run()
        yield _new_orders(bench, star, "log")
        yield "one customer moved a year ago, by log", _series(bench, star, backdated), None
    finally:
        star.project.tidemark("teardown", "--apply")


_BY_SIZE = {"grow-memory": _memory, "grow-watermark": _watermark, "grow-log": _log}


def _another_shop(bench: Bench, name: str, sizes: Sizes, years_earlier: int = 0) -> Shop:
    shop = Shop(bench.shop.new_database(name))
    shop.build(sizes, years_earlier)
    return shop


def _table(before: str, after: str) -> Table:
    figures = {before: ">16", "peak": ">8", after: ">16", "its peak": ">8"}
    return Table({"case": "<37", **figures, "growth": ">6", "goal": "<12"})


def _add(report: Table, before: Measurement, finding: Finding) -> None:
    title, after, most = finding
    figures = [show(run) for run in (before, after) for show in (table.seconds, table.megabytes)]
    goal = table.verdict(f"{most:g}x", after.seconds <= most * before.seconds) if most else ""
    report.add(title, *figures, table.ratio(after, before), goal)


def _compare_sizes(bench: Bench, names: list[str]) -> None:
    sizes = bench.shop.sizes
    tenth = _another_shop(bench, "tenth", replace(sizes, orders=sizes.tenth().orders))
    stars = [
        Star(bench, name, shop, _WATERMARKS, memory=bench.options.memory)
        for name, shop in (("tenth", tenth), ("whole", bench.shop))
    ]
    report = _table(*(f"{star.shop.sizes.orders:,} facts" for star in stars))
    for name in names:
        with during(name):
            findings = (_BY_SIZE[name](bench, star) for star in stars)
            for (_, small, _), large in zip(*findings, strict=True):
                _add(report, small, large)


def _compare_days(bench: Bench) -> None:
    """The shop is built two years earlier, so that each run can have a real day of its own."""
    sizes = bench.shop.sizes.tenth()
    shop, start = _another_shop(bench, "days", sizes, years_earlier=2), datetime(2025, 1, 1)
    star = Star(bench, "days", shop, {"sales_order": _ORDERS | {"reconcile": "never"}})
    star.run("--now", start.isoformat())

    runs, days, new_orders = [], bench.options.days, max(1, sizes.orders // 1000)
    for noon in (start + timedelta(days=day, hours=12) for day in range(days)):
        shop.pass_day(noon)
        runs.append(star.run("--now", noon.replace(hour=23).isoformat(), new_facts=new_orders))
    star.check()

    count = min(_DAYS_COMPARED, max(1, days // 2))
    report = _table(f"days 1 to {count}", f"days {days - count + 1} to {days}")
    title = f"an equal day, on {sizes.orders:,} facts"
    _add(report, typical(runs[:count]), (title, typical(runs[-count:]), MOST_GROWTH))


def _run(bench: Bench, names: list[str]) -> None:
    if by_size := [name for name in names if name in _BY_SIZE]:
        _compare_sizes(bench, by_size)
    if "grow-days" in names:
        with during("grow-days"):
            _compare_days(bench)


SUITE = Suite(
    "growth",
    "the star beside one with a tenth of the orders, and late runs beside early ones",
    {
        "grow-memory": "the first load under --memory",
        "grow-watermark": f"{NEW_ORDERS:,} new orders by watermark, and a reconcile",
        "grow-log": f"{NEW_ORDERS:,} new orders by log, and a backdated change",
        "grow-days": "--days equal daily runs, on a tenth of the shop",
    },
    _run,
)
