"""Times undo, forget and import on the whole star, beside its first load."""

import os
from collections.abc import Callable

from bench import table, totals
from bench.process import BenchError, Measurement, during, typical
from bench.project import Project, project_text
from bench.shop import Shop
from bench.suite import Bench, Suite
from bench.table import Table

COLUMNS = {"case": "<8", "tidemark": ">8", "first load": ">10", "ratio": ">6", "peak": ">8"}
STAR = project_text("star").replace(
    "changed_at: updated_at",
    "changed_at: updated_at, personal: [customer_name, customer_street_address]",
)
DELIVERED = ("customer_dim", "product_dim", "order_dim", "sales_order_fact", "sales_by_hour")

# Every customer as it is now, and an earlier address of every tenth.
OLD_DIMENSION = """
    SELECT 2 * customer_number - earlier AS old_sk, customer_number, customer_name,
           CASE earlier WHEN 1 THEN 'Old Road' ELSE customer_street_address END
             AS customer_street_address, customer_zip_code, customer_city, customer_state,
           updated_at - earlier * interval '1 year' AS since
    FROM customer JOIN generate_series(0, 1) AS earlier
      ON earlier = 0 OR customer_number % 10 = 0"""
_VERSIONS = "SELECT count(*), sum({0}::bigint * (customer_number % 97)) FROM {1}"
OLD_VERSIONS = totals.Totals(
    "the imported versions",
    _VERSIONS.format("old_sk", f"({OLD_DIMENSION}) AS old"),
    _VERSIONS.format("customer_sk", "customer_dim WHERE customer_sk > 0 AND NOT is_inferred"),
)


def _timed(project: Project, *command: str) -> Measurement:
    os.sync()
    return project.tidemark(*command)


def _checksums(project: Project, *tables: str) -> list[object]:
    return [project.query(f"SELECT count(*), sum(hash(t)) FROM {name} t") for name in tables]


def _check(shop: Shop, project: Project, *more: totals.Totals) -> None:
    for each in (totals.FACTS, totals.ROLLUP, *more):
        each.check(shop, project)


def undo(shop: Shop, project: Project) -> Measurement:
    """take back a day of changes"""
    before = _checksums(project, *DELIVERED)
    shop.pass_day()
    project.tidemark("run")
    [(last_run,)] = project.query("SELECT max(run) FROM tidemark.runs")
    if _checksums(project, *DELIVERED) == before:
        raise BenchError("the day changed nothing")
    result = _timed(project, "undo", str(last_run), "--yes")
    if _checksums(project, *DELIVERED) != before:
        raise BenchError("the star is not as it was before the run")
    project.tidemark("run")
    _check(shop, project, totals.CUSTOMER_DIM)
    return result


def forget(shop: Shop, project: Project) -> Measurement:
    """erase one customer, which writes the file anew"""
    known = "customer_name IS NOT NULL OR customer_street_address IS NOT NULL"
    count = f"SELECT count(DISTINCT customer_number) FROM {{}} WHERE {known}"
    [(before,)] = project.query(count.format("changes.customer"))
    [(customer,)] = project.query(f"SELECT min(customer_number) FROM customer_dim WHERE {known}")
    result = _timed(project, "forget", "customer", str(customer), "--yes")
    for name in ("changes.customer", "customer_dim"):
        if project.query(count.format(name)) != [(before - 1,)]:
            raise BenchError(f"{name} has not lost the values of exactly one customer")
    _check(shop, project)
    return result


def import_history(shop: Shop, project: Project) -> Measurement:
    """a first load that takes over an old customer dimension, with its keys"""
    query = " ".join(OLD_DIMENSION.split())
    entry = f'import: {{source: shop, query: "{query}", effective: since, surrogate_key: old_sk}}'
    project.edit(STAR.replace("from: customer\n", f"from: customer\n    {entry}\n"))
    project.drop_warehouse()
    result = _timed(project, "run")
    _check(shop, project, totals.CUSTOMER_DIM, OLD_VERSIONS)
    return result


# In running order: each leaves a warehouse that the next can use.
CASES: dict[str, Callable[[Shop, Project], Measurement]] = {
    "undo": undo,
    "forget": forget,
    "import": import_history,
}


def _run(bench: Bench, names: list[str]) -> None:
    shop = bench.shop
    project = Project(STAR, bench.binary, bench.folder / "amending", shop.url)
    first_load = _timed(project, "run")
    _check(shop, project, totals.CUSTOMER_DIM)
    report = Table(COLUMNS)
    for name in names:
        with during(name):
            run = typical([CASES[name](shop, project) for _ in range(bench.repeat)])
        times = table.seconds(run), table.seconds(first_load), table.ratio(run, first_load)
        report.add(name, *times, table.megabytes(run))


SUITE = Suite(
    "amending",
    "rare days of the whole star, beside its first load",
    {name: str(case.__doc__) for name, case in CASES.items()},
    _run,
)
