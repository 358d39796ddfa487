"""The databases that tests load from, behind one interface."""

import sqlite3
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Protocol, Self

import psycopg

from tests.harness.dialects import translated
from tools.mysql_server import BinlogServer
from tools.odbc import through_odbc
from tools.postgres_server import PostgresServer, program


class Session(Protocol):
    """A connection that commits each statement, unless it was told to BEGIN."""

    def execute(self, sql: str) -> None:
        """Runs any number of statements, written as for PostgreSQL."""

    def native(self, sql: str) -> None:
        """Runs statements in the database's own dialect."""

    def query(self, sql: str) -> list[tuple[Any, ...]]: ...

    def close(self) -> None: ...


class Source(ABC):
    """An empty database. `url` logs in with all rights, and `reader_url` with SELECT alone."""

    kind: str  # how tidemark reaches it, as cells.py names that
    system: str  # whose SQL it speaks

    def __init__(self, url: str) -> None:
        self.url = self.reader_url = url
        self._sessions: list[Session] = []
        self._main = self.session()

    def execute(self, sql: str) -> None:
        self._main.execute(sql)

    def commit_each(self, statements: str) -> None:
        """Given several statements at once, PostgreSQL would make one transaction of them."""
        for statement in statements.strip().rstrip(";").split(";"):
            self.execute(statement)

    def native(self, sql: str) -> None:
        self._main.native(sql)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self._main.query(sql)

    def via_odbc(self) -> Self:
        """Makes the URLs go through the database's ODBC driver."""
        self.kind = f"odbc_{self.kind}"
        self.url, self.reader_url = through_odbc(self.url), through_odbc(self.reader_url)
        return self

    def allow_log(self) -> None:  # noqa: B027
        """Gives the reader what the manual says that log capture needs."""

    def apply(self, script: str) -> None:
        """Runs what `setup` or `teardown` printed, as an administrator's client would."""
        self.native(script)

    @abstractmethod
    def footprint(self) -> list[str]:
        """The names of the objects that tidemark has in the database."""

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
    """A database of its own on `server`."""

    kind = system = "postgres"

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

    def allow_log(self) -> None:
        self.execute(f"ALTER ROLE {self.reader} REPLICATION")

    def apply(self, script: str) -> None:
        options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1"]
        _run_client([program("psql"), *options, self.server.url(self.database)], script)

    def footprint(self) -> list[str]:
        names = self.query("""
            SELECT name FROM (
                SELECT relname FROM pg_class UNION ALL SELECT proname FROM pg_proc
                UNION ALL SELECT tgname FROM pg_trigger UNION ALL SELECT nspname FROM pg_namespace
                UNION ALL SELECT pubname FROM pg_publication
                UNION ALL SELECT slot_name FROM pg_replication_slots
                          WHERE database = current_database()
            ) AS objects (name) WHERE name LIKE 'tidemark%' ORDER BY name
        """)
        return [name for (name,) in names]

    def close(self) -> None:
        super().close()
        self.server.drop_database(self.database)

    def _connect(self) -> Session:
        return _PostgresSession(self.server.url(self.database))


class MysqlSource(Source):
    """A database of its own on a MySQL or MariaDB `server`. Its text compares exactly."""

    system = "mysql"

    def __init__(self, server: BinlogServer) -> None:
        self.server, self.kind = server, server.kind
        self.database = server.create_database()
        super().__init__(server.url(self.database))
        self.reader = f"{self.database}_reader"
        self.reader_url = server.url(self.database, user=self.reader)
        server.create_user(self.reader)
        exact = {"mysql": "utf8mb4_0900_bin", "mariadb": "utf8mb4_nopad_bin"}[server.kind]
        self.native(f"""
            ALTER DATABASE {self.database} COLLATE {exact};
            GRANT SELECT ON {self.database}.* TO {self.reader};
        """)

    def allow_log(self) -> None:
        rights = "REPLICATION SLAVE, REPLICATION CLIENT"
        rights += ", RELOAD" if self.server.kind == "mysql" else ""
        self.native(f"GRANT {rights} ON *.* TO {self.reader}")

    def apply(self, script: str) -> None:
        login = [f"--socket={self.server.socket}", "--user=root", "--default-character-set=utf8mb4"]
        _run_client([self.server.program("client"), "--no-defaults", *login, self.database], script)

    def footprint(self) -> list[str]:
        names = self.query(f"""
            SELECT name FROM (
                SELECT table_schema AS place, table_name AS name FROM information_schema.tables
                UNION ALL SELECT trigger_schema, trigger_name FROM information_schema.triggers
                UNION ALL SELECT routine_schema, routine_name FROM information_schema.routines
            ) AS objects WHERE place = '{self.database}' AND name LIKE 'tidemark%' ORDER BY name
        """)
        return [name for (name,) in names]

    def close(self) -> None:
        super().close()
        self.server.execute(f"DROP DATABASE {self.database}; DROP USER {self.reader}")

    def _connect(self) -> Session:
        return _MysqlSession(self.server.connect(self.database))


class SqliteSource(Source):
    """A file in WAL mode, so that a writer and tidemark do not wait for each other."""

    kind = system = "sqlite"

    def __init__(self, path: Path) -> None:
        self.path = path
        super().__init__(f"sqlite:{path}")
        self.execute("PRAGMA journal_mode = WAL")

    def footprint(self) -> list[str]:
        names = self.query("SELECT name FROM sqlite_schema WHERE name LIKE 'tidemark%' ORDER BY 1")
        return [name for (name,) in names]

    def _connect(self) -> Session:
        return _SqliteSession(self.path)


# The kinds that the quick tests read. Each is also the name of a fixture.
SOURCE_KINDS = [PostgresSource.kind, SqliteSource.kind]


def _run_client(command: list[str | Path], script: str) -> None:
    client = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
    assert client.returncode == 0, f"{client.stderr}\n{script}"


class _PostgresSession:
    def __init__(self, url: str) -> None:
        self._connection = psycopg.connect(url, autocommit=True, prepare_threshold=None)

    def execute(self, sql: str) -> None:
        self._connection.execute(sql)

    native = execute

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def close(self) -> None:
        self._connection.close()


class _MysqlSession:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._cursor = connection.cursor()

    def execute(self, sql: str) -> None:
        for statement in translated(sql, "mysql"):
            self._cursor.execute(statement)

    def native(self, sql: str) -> None:
        self._cursor.execute(sql)
        while self._cursor.nextset():
            pass

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        self.execute(sql)
        return list(self._cursor.fetchall())

    def close(self) -> None:
        if self._connection.open:
            self._connection.close()


class _SqliteSession:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(
            path, timeout=60, autocommit=True, check_same_thread=False
        )
        self.execute("PRAGMA synchronous = OFF")

    def execute(self, sql: str) -> None:
        self._connection.executescript(sql)

    native = execute

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def close(self) -> None:
        self._connection.close()
