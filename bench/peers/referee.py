"""Judges each contestant's warehouse by the source, and by the days that have passed in it."""

from bench import totals
from bench.peers.contestants import Contestant
from bench.process import BenchError
from bench.shop import Shop
from bench.totals import CUSTOMER_SUMS, ORDER_SUMS, Totals, same

_IS_LATE = "order_date < timestamp '{}' AND order_number > {}"


class Referee:
    """Made just before the first loads. The source then changes only through `pass_day`."""

    def __init__(self, shop: Shop, workload: str) -> None:
        self._shop, self._workload = shop, workload
        # No peer lets a first version reach back, so each must begin before the first order.
        shop.change(
            "UPDATE customer SET updated_at = '2024-06-01' WHERE updated_at >= '2025-01-01'"
        )
        [(self._customers, self._highest)] = shop.query("""
            SELECT count(*),
                   greatest(max(customer_number), (SELECT max(customer_number) FROM sales_order))
            FROM customer""")
        self._moves = self._changes = 0
        self._is_late = "false"

    def pass_day(self) -> None:
        [(now, last)] = self._shop.change(
            "SELECT localtimestamp, max(order_number) FROM sales_order"
        )
        self._shop.pass_day()
        street = f"{self._shop.day} New Road"
        [(moves, changes)] = self._shop.query(f"""
            SELECT count(*) FILTER (WHERE customer_street_address = '{street}'), count(*)
            FROM customer WHERE updated_at > '{now}'""")
        self._moves += moves
        self._changes += changes
        self._is_late += f" OR {_IS_LATE.format(now, last)}"

    def flaw(self, contestant: Contestant) -> str | None:
        """What a contestant misses by its design. Any other difference raises BenchError."""
        if self._workload == "copy":
            same("orders", ORDER_SUMS, "sales_order", "orders").check(self._shop, contestant)
            return None

        stays = self._is_still_a_customer()
        live = f"versions WHERE is_current AND {stays}"
        same("customers", CUSTOMER_SUMS, "customer", live).check(self._shop, contestant)
        expected = self._customers + (self._changes if contestant.versions_renames else self._moves)
        [(versions, stale)] = contestant.query(
            f"SELECT count(*), count(*) FILTER (WHERE is_current AND NOT ({stays})) FROM versions"
        )
        if versions != expected:
            raise BenchError(f"there are {versions} versions, not {expected}")
        if stale:
            return "misses deletes"
        return self._flaw_of_star(contestant, stays) if self._workload == "star" else None

    def _flaw_of_star(self, contestant: Contestant, stays: str) -> str | None:
        late = f"SELECT count(*) FROM {{}} WHERE {self._is_late}"
        if contestant.query(late.format("sales_order_fact")) < self._shop.query(
            late.format("sales_order")
        ):
            return "misses late rows"
        # No peer has a member for the orders of a customer who has left, so only tidemark's own
        # cases follow those keys. The rollup counts those orders too.
        facts = Totals(
            "sales_order_fact",
            f"{ORDER_SUMS} FROM sales_order WHERE {stays}",
            f"{ORDER_SUMS} FROM {totals.facts_with('versions')} AND {stays}",
        )
        for each in (facts, totals.ROLLUP):
            each.check(self._shop, contestant)
        return None

    def _is_still_a_customer(self) -> str:
        gone = self._shop.query(f"""
            SELECT n FROM generate_series(1, {self._highest}) AS n
            WHERE NOT EXISTS (SELECT FROM customer WHERE customer_number = n)""")
        return f"customer_number NOT IN (0{''.join(f', {number}' for (number,) in gone)})"
