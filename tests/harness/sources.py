"""The databases that tests load from, behind one interface."""

import sqlite3
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Protocol, Self

import psycopg

from tools.postgres_server import PostgresServer


class Session(Protocol):
    """A connection that commits each statement, unless it was told to BEGIN."""

    def execute(self, sql: str) -> None:
        """Runs any number of statements."""

    def query(self, sql: str) -> list[tuple[Any, ...]]: ...

    def close(self) -> None: ...


class Source(ABC):
    """An empty database. `url` is what a project file calls it."""

    kind: str

    def __init__(self, url: str) -> None:
        self.url = url
        self._sessions: list[Session] = []
        self._main = self.session()

    def execute(self, sql: str) -> None:
        self._main.execute(sql)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self._main.query(sql)

    def session(self) -> Session:
        """Another connection, for a transaction that stays open. It closes with the source."""
        self._sessions.append(self._connect())
        return self._sessions[-1]

    def close(self) -> None:
        for session in self._sessions:
            session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _connect(self) -> Session: ...


class PostgresSource(Source):
    """A database of its own on `server`. `reader_url` logs in as a role that may only SELECT."""

    kind = "postgres"

    def __init__(self, server: PostgresServer) -> None:
        self.server = server
        self.database = server.create_database()
        super().__init__(server.url(self.database))
        self.reader = f"{self.database}_reader"
        self.reader_url = server.url(self.database, user=self.reader)
        self.execute(f"""
            CREATE ROLE {self.reader} LOGIN;
            ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO {self.reader};
            ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {self.reader};
        """)

    def close(self) -> None:
        super().close()
        self.server.drop_database(self.database)

    def _connect(self) -> Session:
        return _PostgresSession(self.url)


class SqliteSource(Source):
    """A file in WAL mode, so that a writer and tidemark do not wait for each other."""

    kind = "sqlite"

    def __init__(self, path: Path) -> None:
        self.path = path
        super().__init__(f"sqlite:{path}")
        self.execute("PRAGMA journal_mode = WAL")

    def _connect(self) -> Session:
        return _SqliteSession(self.path)


# Each is also the name of a fixture.
SOURCE_KINDS = [PostgresSource.kind, SqliteSource.kind]


class _PostgresSession:
    def __init__(self, url: str) -> None:
        self._connection = psycopg.connect(url, autocommit=True, prepare_threshold=None)

    def execute(self, sql: str) -> None:
        self._connection.execute(sql)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def close(self) -> None:
        self._connection.close()


class _SqliteSession:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, autocommit=True)
        self.execute("PRAGMA synchronous = OFF")

    def execute(self, sql: str) -> None:
        self._connection.executescript(sql)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def close(self) -> None:
        self._connection.close()
