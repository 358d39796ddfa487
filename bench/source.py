"""A PostgreSQL database that is loaded from."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg

from bench.process import Measurement, measure
from tools.postgres_server import program

HERE = Path(__file__).parent

type Row = tuple[Any, ...]


def psql(url: str, *arguments: str) -> list[str]:
    return [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", *arguments, url]


def execute(url: str, sql: str, options: str = "") -> list[Row]:
    # Rows are stamped with zoneless times, which the projects read as UTC.
    with psycopg.connect(url, autocommit=True, options=f"-c timezone=UTC {options}") as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


class Source:
    def __init__(self, url: str) -> None:
        self.url = url
        self._answers: dict[str, list[Row]] = {}

    def query(self, sql: str) -> list[Row]:
        """The answer is kept until the next `change` or `run_script`."""
        if sql not in self._answers:
            self._answers[sql] = execute(self.url, sql)
        return self._answers[sql]

    def change(self, sql: str) -> list[Row]:
        self._answers.clear()
        return execute(self.url, sql)

    def run_script(self, name: str, **values: object) -> None:
        self._answers.clear()
        settings = [f"--set={key}={value}" for key, value in values.items()]
        measure(psql(self.url, *settings, f"--file={HERE / name}"), variables={"PGTZ": "UTC"})

    def flush(self) -> None:
        """So that no timed run pays for earlier writes."""
        execute(self.url, "CHECKPOINT")
        os.sync()

    def raw_copy(self, tables: Sequence[str]) -> Measurement:
        """The baseline: the tables' rows leave the server, and nothing is done with them."""
        copies = [f"--command=COPY {table} TO STDOUT (FORMAT binary)" for table in tables]
        return measure(psql(self.url, *copies), discard_output=True)

    def new_database(self, name: str) -> str:
        """The URL of an empty database on the same server. It replaces an earlier one."""
        execute(self.url, f"DROP DATABASE IF EXISTS bench_{name} WITH (FORCE)")
        execute(self.url, f"CREATE DATABASE bench_{name}")
        return urlsplit(self.url)._replace(path=f"/bench_{name}").geturl()
