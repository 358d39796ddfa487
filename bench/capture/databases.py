"""One table of customers in each system, the application's writes, and the server's log reader."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg

from bench.process import BenchError, Measurement, measure
from bench.server import SETTINGS
from bench.source import Row
from tools.daemon import LOOPBACK
from tools.mysql_server import SERVERS, SUPERUSER, BinlogServer
from tools.postgres_server import PostgresServer, program

_COLUMNS = ("id", "name", "street", "zip", "city", "balance", "created_at", "revision")


class Database(ABC):
    """No server waits for the disk, which would hide what a trigger costs."""

    time_type = "timestamp"

    def __init__(self, url: str, port: int | None, connection: Any) -> None:
        self.url, self.port = url, port
        self._cursor = connection.cursor()
        self.rows = self._revision = 0

    def execute(self, sql: str) -> list[Row]:
        self._cursor.execute(sql)
        return list(self._cursor.fetchall()) if self._cursor.description else []

    def build(self, rows: int) -> None:
        self.rows = self._revision = rows
        self.execute("CREATE TABLE counter (n bigint)")
        self.execute("INSERT INTO counter VALUES " + ", ".join(f"({n})" for n in range(10_000)))
        self.execute(f"""
            CREATE TABLE customer (
                id integer PRIMARY KEY, name varchar(40), street varchar(40), zip integer,
                city varchar(40), balance decimal(10,2), created_at {self.time_type},
                revision bigint NOT NULL)""")
        for start in range(0, rows, 10_000):
            self.execute(f"""
                INSERT INTO customer
                SELECT id, concat('Customer ', id * 48271 % 2147483647),
                       concat(id % 9973, ' Street ', id * 7919 % 500009), 10000 + id * 31 % 89989,
                       concat('City ', id % 4999), id % 100003 / 100.0, '2025-01-01 09:30:00', id
                FROM (SELECT {start} + n AS id FROM counter) AS numbers WHERE id < {rows}""")
        self.execute("CREATE INDEX by_revision ON customer (revision)")

    def table_bytes(self) -> int:
        """The values as text, with nothing between them."""
        return int(
            self.execute(f"SELECT sum(length(concat({', '.join(_COLUMNS)}))) FROM customer")[0][0]
        )

    def update(self, first: int, count: int) -> None:
        """One transaction, which changes that many neighbouring customers."""
        self.execute(f"""
            UPDATE customer SET zip = zip + 1, revision = id + {self._revision - first}
            WHERE id >= {first} AND id < {first + count}""")
        self._revision += count

    def mark_log(self) -> None:
        """Notes where the log ends now."""
        raise BenchError("this source has no log")

    def stream_log(self) -> Measurement:
        """The baseline: the server's own tool fetches the log from the mark on, and drops it."""
        raise BenchError("this source has no log")

    @abstractmethod
    def version(self) -> str: ...


class _Postgres(Database):
    def version(self) -> str:
        return f"PostgreSQL {self.execute('SHOW server_version')[0][0]}"

    def mark_log(self) -> None:
        self.execute("SELECT pg_create_logical_replication_slot('baseline', 'pgoutput')")

    def stream_log(self) -> Measurement:
        self.execute("CHECKPOINT")
        [(end, publication)] = self.execute(
            "SELECT pg_current_wal_flush_lsn()::text, pubname FROM pg_publication"
        )
        stream = ["--slot=baseline", "--start", f"--endpos={end}", "--no-loop", "--file=-"]
        options = ["--option=proto_version=1", f"--option=publication_names={publication}"]
        command = [program("pg_recvlogical"), f"--dbname={self.url}", "--fsync-interval=0"]
        measurement = measure([*command, *stream, *options], discard_output=True)
        measure([*command, "--slot=baseline", "--drop-slot"])
        return measurement


class _Mysql(Database):
    time_type = "datetime"

    def __init__(self, server: BinlogServer, name: str, connection: Any) -> None:
        super().__init__(server.url(name), server.port, connection)
        self._server = server

    def version(self) -> str:
        number = self.execute("SELECT version()")[0][0].partition("-")[0]
        return f"{'MySQL' if self._server.kind == 'mysql' else 'MariaDB'} {number}"

    def mark_log(self) -> None:
        self.execute("FLUSH BINARY LOGS")
        self._first_file = self.execute("SHOW BINARY LOGS")[-1][0]

    def stream_log(self) -> Measurement:
        command = [str(self._server.program("binlog")), "--no-defaults", f"--user={SUPERUSER}"]
        address = [f"--host={LOOPBACK}", f"--port={self.port}", "--read-from-remote-server"]
        return measure(
            [*command, *address, "--to-last-log", self._first_file],
            variables={"MYSQL_PWD": self._server.password},
            discard_output=True,
        )


class _Sqlite(Database):
    def version(self) -> str:
        return f"SQLite {sqlite3.sqlite_version}"


@contextmanager
def empty_database(system: str, folder: Path) -> Iterator[Database]:
    if system == "postgres":
        with (
            PostgresServer(SETTINGS | {"wal_level": "logical"}) as postgres,
            psycopg.connect(postgres.url(), autocommit=True, prepare_threshold=None) as connection,
        ):
            yield _Postgres(postgres.url(), postgres.port, connection)
    elif system == "sqlite":
        folder.mkdir(parents=True, exist_ok=True)
        path = folder.resolve() / "source.db"
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path, autocommit=True)) as file:
            file.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
            yield _Sqlite(f"sqlite:{path}", None, file)
    else:
        redo = "innodb-redo-log-capacity" if system == "mysql" else "innodb-log-file-size"
        with SERVERS[system]({"innodb-buffer-pool-size": "2G", redo: "512M"}) as server:
            name = server.create_database()
            with server.connect(name) as client:
                yield _Mysql(server, name, client)
