"""The warehouses that a project can load, seen from outside the program."""

import atexit
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import psycopg

from tools.postgres_server import PostgresServer
from tools.trino_server import SCHEMA, TrinoError, TrinoServer

type Row = dict[str, Any]


class Store(ABC):
    """An empty warehouse. Tables are named `schema.name`, with `main` for the default schema."""

    kind: str
    url: str | None = None  # None for the project's default.
    slowness = 1  # How many times as long a test waits for a command.

    @abstractmethod
    def execute(self, sql: str) -> None:
        """Runs any number of statements."""

    @abstractmethod
    def read(self, tables: Iterable[str]) -> dict[str, list[Row]]:
        """The rows of each table, with Python's types; none if it does not exist."""

    @abstractmethod
    def back_up(self) -> Callable[[], None]:
        """Returns a function that makes the warehouse what it is now, as often as it is called."""

    @abstractmethod
    def close(self) -> None: ...


class DuckDbStore(Store):
    kind = "duckdb"

    def __init__(self, folder: Path) -> None:
        self.path = folder / "warehouse.duckdb"

    def execute(self, sql: str) -> None:
        with duckdb.connect(self.path) as connection:
            connection.execute(sql)

    def read(self, tables: Iterable[str]) -> dict[str, list[Row]]:
        if not self.path.exists():
            return {name: [] for name in tables}
        _duckdb().execute(f"ATTACH '{self.path}' AS warehouse (READ_ONLY); USE warehouse")
        try:
            return {name: self._read(name) for name in tables}
        finally:
            _duckdb().execute("USE memory; DETACH warehouse")

    def back_up(self) -> Callable[[], None]:
        saved = {path: path.read_bytes() for path in self._files()}

        def restore() -> None:
            for path in self._files():
                path.unlink()
            for path, content in saved.items():
                path.write_bytes(content)

        return restore

    def close(self) -> None:
        """The file goes with the project's folder."""

    def _files(self) -> list[Path]:
        return list(self.path.parent.glob(f"{self.path.name}*"))

    def _read(self, table: str) -> list[Row]:
        try:
            result = _duckdb().execute(f"SELECT * FROM {table}")
        except duckdb.CatalogException:
            return []
        columns = [column[0] for column in result.description]
        return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


class PostgresStore(Store):
    """A database that belongs to a role with no other rights, which is named as a schema is."""

    kind = "postgres"
    url: str

    def __init__(self, _: Path) -> None:
        self.server = _postgres()
        self._databases = [self.server.create_database()]
        self.database = self._databases[0]
        self.server.execute(f"ALTER DATABASE {self.database} OWNER TO tidemark")
        self.url = self.server.url(self.database, user="tidemark")

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, autocommit=True, options="-c search_path=public")

    def execute(self, sql: str) -> None:
        with self.connect() as connection:
            connection.execute(sql.encode())

    def read(self, tables: Iterable[str]) -> dict[str, list[Row]]:
        with self.connect() as connection:
            # A program that was killed may have sent a COMMIT that is still under way.
            for lock in (1835102827, 1835102828):
                connection.execute("SELECT pg_advisory_lock(1953064037, %s)", [lock])
            rows = {name: self._read(connection, name.removeprefix("main.")) for name in tables}
            connection.execute("SELECT pg_advisory_unlock_all()")
            return rows

    def back_up(self) -> Callable[[], None]:
        copy = f"{self.database}_{len(self._databases)}"
        self._copy(self.database, copy)
        self._databases.append(copy)

        def restore() -> None:
            self.server.drop_database(self.database)
            self._copy(copy, self.database)

        return restore

    def close(self) -> None:
        for database in self._databases:
            self.server.drop_database(database)

    def _copy(self, source: str, target: str) -> None:
        self.server.execute(
            f"CREATE DATABASE {target} TEMPLATE {source} OWNER tidemark STRATEGY file_copy"
        )

    @staticmethod
    def _read(connection: psycopg.Connection[Any], table: str) -> list[Row]:
        cursor = connection.cursor(row_factory=psycopg.rows.dict_row)
        try:
            return cursor.execute(f"SELECT * FROM {table}".encode()).fetchall()
        except psycopg.errors.UndefinedTable:
            return []


class TrinoStore(Store):
    """The server's one catalog, so there is one such store at a time."""

    kind = "trino"
    slowness = 10
    url: str

    def __init__(self, _: Path) -> None:
        self.server = _trino()
        self.url = self.server.url

    def execute(self, sql: str) -> None:
        self.server.query(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
        for statement in filter(str.strip, sql.split(";")):
            self.server.query(re.sub(r'(_tidemark\."\w+):', r"\1__", statement))

    def read(self, tables: Iterable[str]) -> dict[str, list[Row]]:
        return {name: self._read(name.removeprefix("main.")) for name in tables}

    def back_up(self) -> Callable[[], None]:
        raise NotImplementedError("too slow to be of use on Trino")

    def close(self) -> None:
        self.server.drop_schemas()

    def _read(self, table: str) -> list[Row]:
        try:
            columns, rows = self.server.query(f"SELECT * FROM {table}")
        except TrinoError as error:
            if "_NOT_FOUND" in str(error):
                return []
            raise
        return [
            {
                column["name"]: self._value(value, column["type"])
                for column, value in zip(columns, row, strict=True)
            }
            for row in rows
        ]

    @staticmethod
    def _value(value: Any, type_name: str) -> Any:
        if value is not None and type_name.startswith("timestamp"):
            return datetime.fromisoformat(value.replace(" UTC", "Z"))
        if value is not None and type_name.startswith("decimal"):
            return Decimal(value)
        return date.fromisoformat(value) if value and type_name == "date" else value


STORES: dict[str, Callable[[Path], Store]] = {
    DuckDbStore.kind: DuckDbStore,
    PostgresStore.kind: PostgresStore,
    TrinoStore.kind: TrinoStore,
}

_choices: list[tuple[str, ExitStack]] = [(DuckDbStore.kind, ExitStack())]


@contextmanager
def chosen(kind: str) -> Iterator[None]:
    """Gives every project that is made meanwhile a warehouse of that kind, until the end."""
    with ExitStack() as stores:
        _choices.append((kind, stores))
        stores.callback(_choices.pop)
        yield


def new_store(folder: Path) -> Store:
    kind, stores = _choices[-1]
    store = STORES[kind](folder)
    stores.callback(store.close)
    return store


@cache
def _duckdb() -> duckdb.DuckDBPyConnection:
    """One for all warehouses, because attaching a file is much cheaper than opening it."""
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.execute("SET TimeZone = 'UTC'")
    return database


@cache
def _postgres() -> PostgresServer:
    """Apart from the sources' server, whose tests watch its transactions."""
    server = PostgresServer({"autovacuum": "off"}).__enter__()
    atexit.register(server.__exit__)
    server.execute("CREATE ROLE tidemark LOGIN")
    return server


@cache
def _trino() -> TrinoServer:
    """With the URL of `./dev trino` in TIDEMARK_TEST_TRINO, the tests use and empty that."""
    if url := os.environ.get("TIDEMARK_TEST_TRINO"):
        server = TrinoServer.running_at(url)
        server.drop_schemas()
        return server
    server = TrinoServer(tiny=True).__enter__()
    atexit.register(server.__exit__)
    return server
