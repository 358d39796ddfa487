"""The source: the PostgreSQL database of shop.sql, and what can happen to it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg

from bench.process import BenchError, Measurement, measure
from tools.postgres_server import program

HERE = Path(__file__).parent
MID_HISTORY = "timestamp '2026-01-01'"

type Row = tuple[Any, ...]


@dataclass(frozen=True)
class Sizes:
    customers: int
    products: int
    orders: int


FULL_SIZE = Sizes(customers=2_000_000, products=100_000, orders=10_000_000)


@dataclass(frozen=True)
class Move:
    """A backdated move: the customer's orders since then, and the hours that they fall in."""

    customer: int
    later_orders: int
    hours: int


class Shop:
    def __init__(self, url: str) -> None:
        self.url = url
        self._answers: dict[str, list[Row]] = {}

    def build(self, sizes: Sizes) -> None:
        self._run_script("shop.sql", **vars(sizes))
        self._execute("CHECKPOINT")
        os.sync()

    def require_built(self) -> None:
        """The cases edit and delete rows, so they must never meet a real shop."""
        if self.query("SELECT to_regprocedure('pick(bigint, int, bigint)')") == [(None,)]:
            raise BenchError("That database was not built by bench/shop.sql. --serve builds one.")

    @cached_property
    def sizes(self) -> Sizes:
        """The row counts before any case has run."""
        tables = ("customer", "product", "sales_order")
        return Sizes(*(self.query(f"SELECT count(*) FROM {table}")[0][0] for table in tables))

    def query(self, sql: str) -> list[Row]:
        """The answer is kept until the shop changes."""
        if sql not in self._answers:
            self._answers[sql] = self._execute(sql)
        return self._answers[sql]

    def raw_copy(self, tables: Sequence[str]) -> Measurement:
        """The baseline: the tables' rows leave the server, and nothing is done with them."""
        copies = [f"--command=COPY {table} TO STDOUT (FORMAT binary)" for table in tables]
        return measure(self._psql(*copies), discard_output=True)

    def pass_day(self) -> None:
        # The database counts the days, so that a reused one never sees the same day twice.
        self._execute("CREATE SEQUENCE IF NOT EXISTS day_number")
        [(day,)] = self._execute("SELECT nextval('day_number')")
        self._run_script("day.sql", day=day, new_orders=max(1, self.sizes.orders // 1000))

    def write_elsewhere(self) -> None:
        """Commits a write that changes no value and no customer: real servers are never idle."""
        self._execute("UPDATE product SET product_name = product_name WHERE product_code = 1")

    def backdate_move(self) -> Move:
        """Moves one more customer to another state, as of the middle of the orders' two years."""
        moved = self._execute(f"""
            UPDATE customer SET customer_state = 'ZZ', updated_at = {MID_HISTORY}
            WHERE customer_number = (
                SELECT customer_number FROM sales_order JOIN customer USING (customer_number)
                WHERE entry_date >= {MID_HISTORY} AND order_date >= {MID_HISTORY}
                  AND updated_at < {MID_HISTORY}
                ORDER BY entry_date LIMIT 1)
            RETURNING customer_number""")
        if not moved:
            raise BenchError("No customer is left to move. Build a larger shop.")
        self._answers.clear()
        [(customer,)] = moved
        [(orders, hours)] = self._execute(f"""
            SELECT count(*), count(DISTINCT date_trunc('hour', order_date)) FROM sales_order
            WHERE customer_number = {customer} AND order_date >= {MID_HISTORY}""")
        return Move(customer, orders, hours)

    def _execute(self, sql: str) -> list[Row]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def _run_script(self, name: str, **values: int) -> None:
        settings = [f"--set={key}={value}" for key, value in values.items()]
        # The scripts stamp rows with zoneless times, which the projects read as UTC.
        measure(self._psql(*settings, f"--file={HERE / name}"), variables={"PGTZ": "UTC"})
        self._answers.clear()

    def _psql(self, *arguments: str) -> list[str]:
        return [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", *arguments, self.url]
