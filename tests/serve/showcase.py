"""The demo's shop after some weeks of business, with a file feed and jobs: a page worth looking at.

`python -m tests.serve.showcase` renews the picture in the manual.
"""

import random
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from shutil import which

from playwright.sync_api import Page, sync_playwright

from demo.shop import Shop
from tests.harness.project import REPOSITORY, Project
from tests.serve.server import Server

CHROMIUM = which("chromium")

_FILE_FEED = """feeds:
  price_list: {files: prices.csv, key: code, fields: {price: integer}, reject_limit: 5, settle: 0s}
"""
_JOBS = """
exports:
  city_report: {from: sales_by_city, to: out/cities.csv}

jobs:
  orders: {run: sales_by_city, schedule: "*/15 * * * *", retries: 2}
  nightly: {run: city_report, schedule: FREQ=DAILY;BYHOUR=4, timezone: Europe/Berlin}
  weekly_prices:
    run: price_list
    schedule: 0 6 * * tue
    timezone: US/Central
    wait_for: {feed: price_list, every: 5m, until: "08:00"}
"""


def build(project: Project, busy_runs: int = 0) -> None:
    shop = Shop(project.folder)
    file = project.folder / "tidemark.yml"
    file.write_text(file.read_text().replace("feeds:\n", _FILE_FEED) + _JOBS)
    (project.folder / "prices.csv").write_text("code,price\n1,12\n2,<b>ask</b>\n3,9\n")
    for day in ["2025-03-03", "2025-03-05", "2025-03-07"]:
        shop.do_business(day)
        project.run("--now", f"{day} 23:00")
    rng = random.Random(1)
    for _ in range(busy_runs):
        with closing(sqlite3.connect(project.folder / "shop.db")) as database, database:
            order = "SELECT customer_number, product_code, order_date, datetime(), amount"
            database.executemany(
                "INSERT INTO sales_order (customer_number, product_code, order_date, entry_date,"
                f" amount) {order} FROM sales_order LIMIT 1",
                [()] * int(rng.lognormvariate(5, 1.3)),
            )
        project.run()


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page(viewport={"width": 1320, "height": 946})
        browser.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder) / "roastery")
        build(project, busy_runs=30)
        with Server(project) as server, browser_page() as page:
            server.start().settle()
            page.goto(server.url)
            page.screenshot(path=REPOSITORY / "docs" / "page.png")


if __name__ == "__main__":
    main()
