"""A project whose feeds use one capture method, set up as the manual tells users to."""

from typing import Any

from tests.harness.cells import COMPARING
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import Source


def set_up(project: Project, source: Source, method: str) -> None:
    """The project's own user prints the SQL, and an administrator runs it."""
    if method in COMPARING:
        return
    if method == "log":
        source.allow_log()
    if script := project.command("setup").expect(0).stdout.strip():
        source.apply(script)


class Capture:
    def __init__(self, project: Project, source: Source, method: str) -> None:
        self.project, self.source, self.method = project, source, method

    def define(self, more: str = "", **feeds: str) -> None:
        """A feed for each named table, with these further keys. `more` ends the project file.

        A watermark that the keys do not name is `id`, and reconciles in each run.
        """
        entries = {name: self._entry(name, keys) for name, keys in feeds.items()}
        write_feeds(self.project, **entries)
        with (self.project.folder / "tidemark.yml").open("a") as file:
            file.write(more)

    def set_up(self) -> None:
        set_up(self.project, self.source, self.method)

    def start(self, more: str = "", **feeds: str) -> None:
        """Defines the feeds, sets them up and loads them."""
        self.define(more, **feeds)
        self.set_up()
        self.project.run()

    def assert_in_step(self, table: str, columns: str = "*") -> None:
        """For columns of integers and text."""
        held = self.project.tuples(f"SELECT {columns} FROM staging.{table}")
        expected = self.source.query(f"SELECT {columns} FROM {table}")
        assert sorted(held, key=_order) == sorted(expected, key=_order)

    def history(self, table: str, columns: str, where: str = "true") -> list[tuple[Any, ...]]:
        """`_change` and the columns of each change, by time."""
        return self.project.tuples(
            f"SELECT _change, {columns} FROM changes.{table} WHERE {where} ORDER BY _at, {columns}"
        )

    def _entry(self, table: str, keys: str) -> str:
        parts = [f"from: shop.{table}", f"capture: {self.method}", keys]
        if self.method == "watermark" and "watermark:" not in keys:
            parts.append("watermark: id, reconcile: 0s")
        return ", ".join(part for part in parts if part)


def _order(row: tuple[Any, ...]) -> list[str]:
    return [str(value) for value in row]
