"""The shop's star under other settings than those of projects/star.yml."""

from collections.abc import Mapping

import yaml  # type: ignore[import-untyped]

from bench.loads.cases import STAR
from bench.process import BenchError, Measurement
from bench.project import Project, project_text, rows_written
from bench.shop import Shop
from bench.suite import Bench

type Feeds = Mapping[str, Mapping[str, str]]


class Star:
    """`feeds` take the place of those with the same names, and `settings` are added."""

    def __init__(self, bench: Bench, name: str, shop: Shop, feeds: Feeds, **settings: str) -> None:
        self.shop = shop
        self._document = yaml.safe_load(project_text(*STAR.parts)) | settings
        self.project = Project("", bench.binary, bench.folder / "growth" / name, shop.url)
        self.use(feeds)

    def use(self, feeds: Feeds) -> None:
        for name, keys in feeds.items():
            self._document["feeds"][name] = {"from": f"shop.{name}", **keys}
        self.project.edit(yaml.safe_dump(self._document, sort_keys=False))

    def run(self, *options: str, new_facts: int | None = None) -> Measurement:
        """Counting the new facts is cheap. `check` reads everything, so it follows a series."""
        run = self.project.tidemark("run", *options)
        added = rows_written(run).get("sales_order_fact", (0,))[0]
        if new_facts not in (None, added):
            raise BenchError(f"the run added {added} facts, not {new_facts}")
        return run

    def check(self) -> None:
        for totals in STAR.checks:
            totals.check(self.shop, self.project)
