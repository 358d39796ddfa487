"""A throw-away PostgreSQL server for tests and benchmarks."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

import psycopg

SUPERUSER = "postgres"

_ACCESS_RULES = f"""\
host all {SUPERUSER} 127.0.0.1/32 scram-sha-256
host all all 127.0.0.1/32 trust
"""
_NOT_DURABLE = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}
_START_SECONDS = 60


def program(name: str) -> str:
    """The path of a PostgreSQL program: the one installed beside this Python, else from PATH."""
    path = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is not installed; run this through ./dev")
    return path


def free_port() -> int:
    """A loopback port on which nothing listens just now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _unprivileged(name: str) -> list[str]:
    # PostgreSQL refuses root. Unlike a real other user, root under another number in a user
    # namespace can still read a toolchain that lies in root's own folders.
    disguise = ["unshare", "--user", "--map-user=1000"] if os.geteuid() == 0 else []
    return [*disguise, program(name)]


class PostgresServer:
    """Runs on a free loopback port while the context is open, and leaves nothing behind.

    The superuser logs in with `password`; roles that the caller creates need none. Unless
    `durable`, the server never waits for the disk.
    """

    def __init__(self, settings: dict[str, str] | None = None, durable: bool = False) -> None:
        self.port = 0
        self.password = secrets.token_hex(12)
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "timezone": "UTC",
            **({} if durable else _NOT_DURABLE),
            **(settings or {}),
        }
        self._database_numbers = itertools.count(1)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="tidemark-postgres-"))
        try:
            self._initialise()
            self.port = free_port()
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(signal.SIGQUIT)
        shutil.rmtree(self._folder)

    def url(self, database: str = "postgres", user: str = SUPERUSER) -> str:
        login = f"{user}:{self.password}" if user == SUPERUSER else user
        return f"postgresql://{login}@127.0.0.1:{self.port}/{database}"

    def create_database(self) -> str:
        """Creates an empty database and returns its name."""
        name = f"database_{next(self._database_numbers)}"
        self.execute(f"CREATE DATABASE {name} STRATEGY file_copy")
        return name

    def drop_database(self, name: str) -> None:
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def restart(self, as_standby: bool = False) -> None:
        """Ends every connection, shuts down cleanly and comes back on the same port."""
        self._stop(signal.SIGINT)
        if as_standby:
            (self._folder / "data" / "standby.signal").touch()
        self._start()

    def back_up(self) -> None:
        """Restarts, and meanwhile copies the server's files for `restore`."""
        self._stop(signal.SIGINT)
        shutil.copytree(self._folder / "data", self._folder / "backup")
        self._start()

    def restore(self) -> None:
        """Restarts as the server was at `back_up`."""
        self._stop(signal.SIGINT)
        shutil.rmtree(self._folder / "data")
        (self._folder / "backup").rename(self._folder / "data")
        self._start()

    def execute(self, statement: str, database: str = "postgres") -> None:
        """Runs as the superuser."""
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement.encode())

    def _initialise(self) -> None:
        data, password_file = self._folder / "data", self._folder / "password"
        password_file.write_text(self.password)
        options = ["--no-sync", "--encoding=UTF8", "--locale=C", "--auth=scram-sha-256"]
        login = [f"--username={SUPERUSER}", f"--pwfile={password_file}"]
        subprocess.run(
            [*_unprivileged("initdb"), *options, *login, data],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        (data / "pg_hba.conf").write_text(_ACCESS_RULES)

    def _start(self) -> None:
        settings = {**self._settings, "port": str(self.port)}
        options = [f"--{name}={value}" for name, value in settings.items()]
        log_path = self._folder / "log"
        with log_path.open("ab") as log:
            self._process = subprocess.Popen(
                [*_unprivileged("postgres"), "-D", self._folder / "data", *options],
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                psycopg.connect(self.url()).close()
                return
            except psycopg.OperationalError:
                time.sleep(0.02)
        raise RuntimeError(f"PostgreSQL did not start:\n{log_path.read_text()}")

    def _stop(self, mode: signal.Signals) -> None:
        if self._process is not None:
            self._process.send_signal(mode)
            self._process.wait()
            self._process = None
