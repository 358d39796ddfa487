"""A project whose feed `item` reads the files that a test drops into its folder."""

from collections import Counter
from pathlib import Path
from typing import Any

import duckdb
import yaml  # type: ignore[import-untyped]

from tests.harness.project import Project, Result, Row

type Content = str | bytes
type Rows = list[tuple[Any, ...]]


class Drop:
    """`sections` is the project file. Files are read at once, unless the feed sets `settle`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.sections: dict[str, Any] = {}

    def configure(self, **sections: Any) -> None:
        """Sets these top-level keys of the project file, and keeps the others."""
        self.sections |= sections
        self.project.write(yaml.safe_dump(self.sections, sort_keys=False, allow_unicode=True))

    def declare(self, files: str | list[str] = "*.csv", **keys: Any) -> None:
        self.configure(feeds={"item": {"files": files, "settle": "0s", **keys}})

    def put(self, name: str, content: Content) -> Path:
        path = self.project.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *args: str) -> tuple[int, int, int]:
        """The rows that a run added to the feed, changed and deleted. It must succeed."""
        return self.project.run(*args)["item"]

    def fail(self, *message_parts: str) -> Result:
        """A run must fail, with all of these in its messages."""
        return self.project.command("--format", "json", "run").expect(1, *message_parts)

    def load(self, name: str, content: Content, **keys: Any) -> Rows:
        """The rows of a feed of this one file."""
        self.put(name, content)
        self.declare(name, **keys)
        self.run()
        return self.rows()

    def refuse(self, name: str, content: Content, *message_parts: str, **keys: Any) -> Result:
        """A feed of this one file must fail, and load nothing."""
        self.put(name, content)
        self.declare(name, **keys)
        result = self.fail(*message_parts)
        assert self.rows() == []
        return result

    def rows(self, table: str = "staging.item") -> Rows:
        """In order, with Python's types. A table that was never created has none."""
        try:
            return self.select(f"FROM {table} ORDER BY ALL")
        except duckdb.CatalogException:
            return []

    def columns(self, table: str = "staging.item") -> dict[str, str]:
        return {name: kind for name, kind, *_ in self.select(f"DESCRIBE {table}")}

    def rejects(self) -> list[Row]:
        names = ["file", "line", "reason", "row"]
        rows = self.select(f"SELECT {', '.join(names)} FROM tidemark.rejects ORDER BY ALL")
        return [dict(zip(names, row, strict=True)) for row in rows]

    def rejected_lines(self) -> list[int]:
        return [reject["line"] for reject in self.rejects()]

    def raw_rejects(self) -> bytes:
        path = self.project.folder.parent / "raw-rejects"
        with path.open("wb") as output:
            self.project.command("rejects", "item", "--raw", stdout=output).expect(0)
        return path.read_bytes()

    def select(self, sql: str) -> Rows:
        with duckdb.connect(self.project.warehouse, read_only=True) as connection:
            connection.execute("SET TimeZone = 'UTC'")
            return connection.execute(sql).fetchall()


def assert_same_rows(actual: Rows, expected: Rows) -> None:
    """In any order, but each as often."""
    assert Counter(actual) == Counter(expected)
