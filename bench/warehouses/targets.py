"""The servers that are loaded, each started for the benchmark."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from bench.process import Measurement, measure
from bench.server import SETTINGS
from bench.shop import Shop
from tools.postgres_server import PostgresServer, program
from tools.trino_server import TrinoServer


class Target(Protocol):
    def empty(self) -> str:
        """Removes the warehouse, and returns the URL for a new one."""

    def rest(self) -> None:
        """Does what the server would do by itself between two nightly runs."""

    def statements(self) -> int | None:
        """How many it has been sent since the last call, where that matters."""


class Postgres:
    def __init__(self, server: PostgresServer) -> None:
        self._server = server
        self._database = server.create_database()

    def empty(self) -> str:
        self._server.drop_database(self._database)
        self._database = self._server.create_database()
        self.rest()
        return self._server.url(self._database)

    def rest(self) -> None:
        for chore in ("VACUUM", "CHECKPOINT"):
            self._server.execute(chore, self._database)
        os.sync()

    def statements(self) -> None:
        return None

    def piped_copy(self, shop: Shop, table: str) -> Measurement:
        """The baseline: one psql's binary COPY into another's, and a table with no index."""
        url = self.empty()
        [(columns,)] = shop.query(f"""
            SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ','
                              ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0""")
        self._server.execute(f"CREATE TABLE {table} ({columns})", self._database)
        ends = [
            shlex.join([program("psql"), "-X", f"--command=COPY {table} {way} (FORMAT binary)", at])
            for way, at in (("TO STDOUT", shop.url), ("FROM STDIN", url))
        ]
        return measure(["bash", "-o", "pipefail", "-c", " | ".join(ends)])


class Trino:
    def __init__(self, server: TrinoServer) -> None:
        self._server = server
        self._seen = 0

    def empty(self) -> str:
        self._server.drop_schemas()
        return self._server.url

    def rest(self) -> None:
        os.sync()

    def statements(self) -> int:
        # Trino numbers its queries, this one too.
        [[newest]] = self._server.query("SELECT max(query_id) FROM system.runtime.queries")[1]
        before, self._seen = self._seen, int(newest.split("_")[2])
        return self._seen - before - 1


@contextmanager
def postgres() -> Iterator[Postgres]:
    with PostgresServer(SETTINGS, durable=True) as server:
        yield Postgres(server)


@contextmanager
def trino() -> Iterator[Trino]:
    with TrinoServer() as server:
        yield Trino(server)
