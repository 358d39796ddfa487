"""Where a contestant loads to. Each has a warehouse of its own."""

import os
from pathlib import Path

from bench import duck
from bench.source import Row, execute
from tools.postgres_server import PostgresServer


class DuckdbFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.location = str(path)

    def empty(self) -> None:
        duck.remove(self._path)

    def rest(self) -> None:
        os.sync()

    def query(self, sql: str) -> list[Row]:
        return duck.query(sql, self._path)


class PostgresDatabase:
    def __init__(self, server: PostgresServer) -> None:
        self._server, self._name = server, server.create_database()
        self.location = server.url(self._name)

    def empty(self) -> None:
        self._server.drop_database(self._name)
        self._server.execute(f"CREATE DATABASE {self._name}")

    def rest(self) -> None:
        """Does what the server would do by itself before the next night."""
        for chore in ("VACUUM ANALYZE", "CHECKPOINT"):
            self._server.execute(chore, self._name)
        os.sync()

    def query(self, sql: str) -> list[Row]:
        # The planner takes a join on two related columns to give one row, and would loop for hours.
        return execute(self.location, sql, "-c enable_nestloop=off")


type Warehouse = DuckdbFile | PostgresDatabase
