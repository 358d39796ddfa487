"""The source: the PostgreSQL database of shop.sql, and what can happen to it."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from bench.process import BenchError
from bench.source import Source, execute, psql

MID_HISTORY = "timestamp '2026-01-01'"


@dataclass(frozen=True)
class Sizes:
    customers: int
    products: int
    orders: int

    def tenth(self) -> Self:
        return type(self)(*(max(1, rows // 10) for rows in vars(self).values()))


FULL_SIZE = Sizes(customers=2_000_000, products=100_000, orders=10_000_000)


@dataclass(frozen=True)
class Move:
    """A backdated move: the customer's orders since then, and the hours that they fall in."""

    customer: int
    later_orders: int
    hours: int


class Shop(Source):
    def build(self, sizes: Sizes, years_earlier: int = 0) -> None:
        self.run_script("shop.sql", **vars(sizes), years_earlier=years_earlier)
        self.flush()

    def require_built(self) -> None:
        """The cases edit and delete rows, so they must never meet a real shop."""
        if self.query("SELECT to_regprocedure('pick(bigint, int, bigint)')") == [(None,)]:
            raise BenchError("That database was not built by bench/shop.sql. --serve builds one.")

    @cached_property
    def sizes(self) -> Sizes:
        """The row counts before any case has run."""
        tables = ("customer", "product", "sales_order")
        return Sizes(*(self.query(f"SELECT count(*) FROM {table}")[0][0] for table in tables))

    @property
    def day(self) -> int:
        """The number of the last day that passed."""
        return int(self.query("SELECT last_value FROM day_number")[0][0])

    def pass_day(self, at: datetime | None = None) -> None:
        """One order in 1,000 is new. By default the changes are stamped now."""
        # The database counts the days, so that a reused one never sees the same day twice.
        self.change("CREATE SEQUENCE IF NOT EXISTS day_number")
        [(day,)] = self.change("SELECT nextval('day_number')")
        new_orders = max(1, self.sizes.orders // 1000)
        self.run_script("day.sql", day=day, new_orders=new_orders, now=at or "now")

    def add_orders(self, count: int) -> None:
        self.run_script("new_orders.sql", new_orders=count, now="now")

    @contextmanager
    def kept_busy(self) -> Iterator[None]:
        """Meanwhile a table that no one loads takes ten commits a second."""
        self.change("CREATE TABLE IF NOT EXISTS visit (at timestamp)")
        with subprocess.Popen(
            psql(self.url, "--output=/dev/null"), stdin=subprocess.PIPE
        ) as visitor:
            try:
                assert visitor.stdin
                visitor.stdin.write(b"INSERT INTO visit VALUES (now()) \\watch 0.1\n")
                visitor.stdin.flush()
                yield
                if visitor.poll() is not None:
                    raise BenchError("the source did not stay busy")
            finally:
                visitor.terminate()

    def write_elsewhere(self) -> None:
        """Commits a write that changes no value and no customer: real servers are never idle."""
        execute(self.url, "UPDATE product SET product_name = product_name WHERE product_code = 1")

    def backdate_move(self) -> Move:
        """Moves one more customer to another state, as of the middle of the orders' two years."""
        moved = self.change(f"""
            UPDATE customer SET customer_state = 'ZZ', updated_at = {MID_HISTORY}
            WHERE customer_number = (
                SELECT customer_number FROM sales_order JOIN customer USING (customer_number)
                WHERE entry_date >= {MID_HISTORY} AND order_date >= {MID_HISTORY}
                  AND updated_at < {MID_HISTORY}
                ORDER BY entry_date LIMIT 1)
            RETURNING customer_number""")
        if not moved:
            raise BenchError("No customer is left to move. Build a larger shop.")
        [(customer,)] = moved
        [(orders, hours)] = self.query(f"""
            SELECT count(*), count(DISTINCT date_trunc('hour', order_date)) FROM sales_order
            WHERE customer_number = {customer} AND order_date >= {MID_HISTORY}""")
        return Move(customer, orders, hours)
