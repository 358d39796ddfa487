"""A project folder, and the tidemark program run in it."""

import json
import os
import re
import subprocess
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from tests.harness.warehouses import new_store

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = REPOSITORY / os.environ.get("TIDEMARK_BUILD", "build") / "tidemark-probed"

# Only there so that a hung program fails its test instead of the whole suite.
PATIENCE_SECONDS = 120

type Row = dict[str, Any]
type Environment = Mapping[str, str] | None


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str

    def rows(self) -> list[Row]:
        """What the command printed under `--format json`, with decimals exact."""
        rows: list[Row] = json.loads(self.stdout, parse_float=Decimal)
        return rows

    def expect(self, status: int, *message_parts: str) -> "Result":
        assert self.status == status, f"exit status {self.status}, not {status}:\n{self}"
        for part in message_parts:
            assert part in self.stderr, f"no {part!r} in the messages:\n{self}"
        return self

    def __str__(self) -> str:
        return self.stderr + self.stdout


class Project:
    """Commands run with `environment` added to the caller's, for the file's `${NAME}`s."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.warehouse = folder / "warehouse.duckdb"
        self.store = new_store(folder)
        self.environment = {"WAREHOUSE_URL": self.store.url} if self.store.url else {}

    def write(self, yaml_text: str) -> None:
        text = textwrap.dedent(yaml_text).lstrip("\n")
        if self.store.url and not re.search(r"^warehouse:", text, re.MULTILINE):
            text += "\nwarehouse: ${WAREHOUSE_URL}\n"
        (self.folder / "tidemark.yml").write_text(text)

    def start(self, *args: str, env: Environment = None, **options: Any) -> "Running":
        """Starts a command without waiting for it. `options` go to `subprocess.Popen`."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = pipes | options
        running = Running(
            [PROGRAM, "-C", self.folder, *args],
            env={**os.environ, **self.environment, **(env or {})},
            encoding="utf-8",
            **options,
        )
        running.patience *= self.store.slowness
        return running

    def command(self, *args: str, env: Environment = None, **options: Any) -> Result:
        with self.start(*args, env=env, **options) as running:
            return running.finish()

    def rows(self, *args: str, env: Environment = None) -> list[Row]:
        """The rows that a command prints. It must succeed."""
        return self.command("--format", "json", *args, env=env).expect(0).rows()

    def query(self, sql: str) -> list[Row]:
        return self.rows("sql", sql)

    def tuples(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row.values()) for row in self.query(sql)]

    def value(self, sql: str) -> Any:
        [(value,)] = self.tuples(sql)
        return value

    def column_types(self, table: str) -> dict[str, str]:
        """The columns of a warehouse table, written `name` or `schema.name`, in order."""
        schema, _, name = table.rpartition(".")
        in_schema = f"'{schema}'" if schema else "current_schema"
        return dict(
            self.tuples(f"""
                SELECT column_name, data_type FROM information_schema.columns
                WHERE table_schema = {in_schema} AND table_name = '{name}'
                ORDER BY ordinal_position
            """)
        )

    def run(self, *args: str) -> dict[str, tuple[int, int, int]]:
        """What each step of a run added, changed and deleted. The run must succeed."""
        rows = self.rows("run", *args)
        return {row["name"]: (row["added"], row["changed"], row["deleted"]) for row in rows}

    def tamper(self, sql: str) -> None:
        """Changes the warehouse behind tidemark's back."""
        self.store.execute(sql)


class Running(subprocess.Popen[str]):
    """A command under way. Leaving its context kills it, if it has not ended."""

    patience = PATIENCE_SECONDS

    def finish(self) -> Result:
        stdout, stderr = self.communicate(timeout=self.patience)
        return Result(self.returncode, stdout or "", stderr or "")

    def __exit__(self, *exception: Any) -> None:
        self.kill()
        super().__exit__(*exception)
