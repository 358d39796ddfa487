"""The demo's script: one week at a coffee roaster."""

import os
import shlex

from demo.screen import Screen
from demo.shop import Shop

VERSIONS = (
    "SELECT name, city, valid_from, valid_to, is_current\n"
    "FROM customer_dim WHERE customer_number = 1 ORDER BY version"
)
ORDERS = (
    "SELECT order_number, order_date, name, city, amount\n"
    "FROM sales_fact JOIN customer_dim USING (customer_sk) ORDER BY order_date"
)
TOTALS = "SELECT city, orders, amount FROM sales_by_city ORDER BY city"


def tell(screen: Screen, shop: Shop) -> None:
    def load(day: str) -> None:
        shop.do_business(day)
        screen.tidemark("run", "--now", f"{day}T22:00")

    screen.heading("Monday 3 March: the first load")
    screen.say(
        "A coffee roaster keeps its customers, products and orders in SQLite. One file, "
        "tidemark.yml, declares a star schema over them, and one command loads it into DuckDB. "
        "(--now sets the clock, so that a week can pass in seconds.)"
    )
    load("2025-03-03")

    screen.heading("Wednesday 5 March: things change")
    screen.say(
        "Lantern Cafe moves from Leeds to York, Blue Door Bakery becomes Blue Door & Co, and two "
        "orders come in. The same command loads only that."
    )
    load("2025-03-05")
    screen.say("The shop has forgotten where Lantern Cafe was. The warehouse has not:")
    screen.tidemark("sql", VERSIONS)
    screen.say("So Monday's order still counts for Leeds, and only today's for York:")
    screen.tidemark("sql", TOTALS)

    screen.heading("Friday 7 March: news arrives late")
    screen.say(
        "An order that Lantern Cafe placed on Tuesday is typed in only today. And Old Mill Hotel "
        "mentions that it left Bath for Wells on Tuesday, before an order that is already loaded."
    )
    load("2025-03-07")
    screen.say(
        "History has repaired itself. The late order, 106, counts for Leeds, where the cafe was "
        "then. Order 105 has moved from Bath to Wells, and the totals have followed."
    )
    screen.tidemark("sql", ORDERS)
    screen.tidemark("sql", TOTALS)
    screen.say("To be sure, compare the warehouse with the shop and with a full recomputation:")
    screen.tidemark("verify")

    screen.heading("Your turn")
    screen.say("The shop, its tidemark.yml and the warehouse are yours to explore:")
    screen.suggest(
        f"cd {shlex.quote(os.path.relpath(shop.folder))}",
        f"alias tidemark={shlex.quote(os.path.relpath(screen.binary, shop.folder))}",
        "tidemark status",
        "tidemark history customer_dim 1",
        "tidemark sql 'SELECT * FROM changes.customer'",
    )
    screen.say(
        "Then change your mind: in tidemark.yml, move customer_dim's `name` from `overwrite` to "
        "`history`. Blue Door Bakery gets its past back."
    )
    screen.suggest("tidemark run", "tidemark history customer_dim 2")
