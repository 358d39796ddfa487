"""Counts and totals on which the warehouse must agree with the source before a time counts."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol

from bench.process import BenchError
from bench.source import Row, Source


class Readable(Protocol):
    def query(self, sql: str) -> list[Row]: ...


@dataclass(frozen=True)
class Totals:
    """Two queries, one for each side, that must give the same rows."""

    name: str
    in_source: str
    in_warehouse: str

    def check(self, source: Source, warehouse: Readable) -> None:
        pairs = zip_longest(source.query(self.in_source), warehouse.query(self.in_warehouse))
        for expected, found in pairs:
            if found != expected:
                raise BenchError(f"{self.name}: the source has {expected}, the warehouse {found}")


def same(name: str, select: str, source_rows: str, warehouse_rows: str) -> Totals:
    return Totals(name, f"{select} FROM {source_rows}", f"{select} FROM {warehouse_rows}")


CUSTOMER_SUMS = """
    SELECT count(*), sum(customer_number::bigint * ascii(md5(concat_ws('|', customer_name,
        customer_street_address, customer_zip_code, customer_city, customer_state))))"""
ORDER_SUMS = "SELECT count(*), sum(order_amount), sum(customer_number), sum(product_code)"

CUSTOMER_FEED = same("staging.customer", CUSTOMER_SUMS, "customer", "staging.customer")
CUSTOMER_DIM = same("customer_dim", CUSTOMER_SUMS, "customer", "customer_dim WHERE is_current")
ORDER_FEED = same("staging.sales_order", ORDER_SUMS, "sales_order", "staging.sales_order")


def facts_with(customer_versions: str) -> str:
    """A FROM clause in which a fact counts only if each of its keys leads to the right row."""
    return f"""sales_order_fact
        JOIN order_dim USING (order_sk, order_number)
        JOIN {customer_versions} AS customer USING (customer_sk)
        JOIN product_dim USING (product_sk)
        JOIN date_dim USING (date_sk)
        WHERE order_date >= customer.valid_from AND order_date < customer.valid_to
          AND date_dim.date = order_date::date"""


FACTS = same("sales_order_fact", ORDER_SUMS, "sales_order", facts_with("customer_dim"))

ROLLUP = Totals(
    "sales_by_hour",
    in_source="""
        SELECT product_category COLLATE "C", extract(hour FROM order_date),
               count(*), sum(order_amount)
        FROM sales_order JOIN product USING (product_code) GROUP BY 1, 2 ORDER BY 1, 2""",
    in_warehouse="""
        SELECT product_category, extract(hour FROM period_start), sum(orders), sum(amount)
        FROM sales_by_hour GROUP BY 1, 2 ORDER BY 1, 2""",
)
