"""A tidemark project over the shop: runs the binary, and reads the warehouse without it."""

import json
from pathlib import Path

from bench import duck
from bench.process import Measurement, measure
from bench.source import Row

PROJECTS = Path(__file__).parent / "projects"


def project_text(*parts: str) -> str:
    """Those files of projects/, one after the other."""
    return "".join((PROJECTS / f"{part}.yml").read_text() for part in parts)


class Project:
    """A project file's text, in a folder of its own, not yet loaded."""

    def __init__(self, text: str, binary: Path, folder: Path, source_url: str) -> None:
        self._binary = binary
        self._source_url = source_url
        self._folder = folder
        self._warehouse = self._folder / "warehouse.duckdb"
        self._folder.mkdir(parents=True, exist_ok=True)
        self.edit(text)
        self.drop_warehouse()

    def edit(self, text: str) -> None:
        (self._folder / "tidemark.yml").write_text(text)

    def drop_warehouse(self) -> None:
        duck.remove(self._warehouse)

    def command(self, *arguments: str) -> list[str]:
        return [str(self._binary), "-C", str(self._folder), "--format", "json", *arguments]

    def tidemark(self, *command: str, source_url: str | None = None) -> Measurement:
        variables = {"SHOP_URL": source_url or self._source_url}
        return measure(self.command(*command), variables=variables)

    def query(self, sql: str) -> list[Row]:
        return duck.query(sql, self._warehouse)


def rows_written(run: Measurement) -> dict[str, tuple[int, int, int]]:
    """A run's closing table: the rows added, changed and deleted, for each step that wrote any."""
    steps = json.loads(run.output)
    counts = {step["name"]: (step["added"], step["changed"], step["deleted"]) for step in steps}
    return {name: count for name, count in counts.items() if any(count)}
