"""Throw-away MySQL and MariaDB servers. `python -m tools.mysql_server mysql|mariadb` runs one."""

import getpass
import itertools
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import pymysql  # type: ignore[import-untyped]
from pymysql.constants import CLIENT  # type: ignore[import-untyped]

from tools.daemon import LOOPBACK
from tools.packages import cached, conda_environment, debian_file
from tools.postgres_server import free_port

SUPERUSER = "admin"

_SMALL = {"innodb-buffer-pool-size": "32M", "innodb-log-buffer-size": "4M"}
_NOT_DURABLE = {
    "innodb-flush-log-at-trx-commit": "0",
    "innodb-doublewrite": "OFF",
    "sync-binlog": "0",
}
_START_SECONDS = 120


class BinlogServer(ABC):
    """Runs on a free loopback port while the context is open, and leaves nothing behind.

    It writes a row binlog. All users log in with `password`. A setting of None is left out.
    """

    kind: ClassVar[str]
    _own_settings: ClassVar[dict[str, str]]

    def __init__(
        self, settings: dict[str, str | None] | None = None, durable: bool = False
    ) -> None:
        self.port = 0
        self.password = secrets.token_hex(12)
        self.settings: dict[str, str | None] = {
            "bind-address": LOOPBACK,
            "skip-name-resolve": "ON",
            "character-set-server": "utf8mb4",
            "default-time-zone": "+00:00",
            "server-id": "1",
            "log-bin": "binlog",
            "binlog-format": "ROW",
            **_SMALL,
            **self._own_settings,
            **({} if durable else _NOT_DURABLE),
            **(settings or {}),
        }
        self._database_numbers = itertools.count(1)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"tidemark-{self.kind}-"))
        self.socket = self.folder / "socket"
        try:
            # Making the system tables takes many times as long as copying them.
            template = cached(f"{self.kind}-data", self._initialise)
            subprocess.run(["cp", "-r", "--sparse=always", template, self._data], check=True)
            self.port = free_port()
            self._start()
            self._create_superuser()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(signal.SIGKILL)
        shutil.rmtree(self.folder)

    def url(self, database: str = "mysql", user: str = SUPERUSER) -> str:
        return f"mysql://{user}:{self.password}@{LOOPBACK}:{self.port}/{database}"

    def connect(self, database: str | None = None) -> Any:
        """A PyMySQL connection of the superuser, which commits each statement."""
        return pymysql.connect(
            unix_socket=str(self.socket),
            user="root",
            database=database,
            autocommit=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
            ssl_disabled=True,
        )

    def execute(self, statements: str) -> None:
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statements)
            while cursor.nextset():
                pass

    def create_database(self) -> str:
        """Creates an empty database and returns its name."""
        name = f"database_{next(self._database_numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return name

    def create_user(self, name: str) -> None:
        self.execute(f"CREATE USER {name} IDENTIFIED BY '{self.password}'")

    def restart(self) -> None:
        """Ends every connection, shuts down cleanly and comes back with today's `settings`."""
        self._stop(signal.SIGTERM)
        self._start()

    def back_up(self) -> None:
        """Restarts, and meanwhile copies the server's files for `restore`."""
        self._stop(signal.SIGTERM)
        shutil.copytree(self._data, self.folder / "backup")
        self._start()

    def restore(self) -> None:
        """Restarts as the server was at `back_up`."""
        self._stop(signal.SIGKILL)
        shutil.rmtree(self._data)
        (self.folder / "backup").rename(self._data)
        self._start()

    @abstractmethod
    def program(self, name: str) -> Path:
        """`name` is `server`, `client` or `binlog`."""

    @abstractmethod
    def _initialise(self, data: Path) -> None: ...

    @property
    def _data(self) -> Path:
        return self.folder / "data"

    def _create_superuser(self) -> None:
        self.create_user(SUPERUSER)
        self.execute(f"GRANT ALL ON *.* TO {SUPERUSER} WITH GRANT OPTION")

    def _command(self, program: Path, data: Path, settings: dict[str, Any]) -> list[str]:
        settings = {"datadir": data, "user": getpass.getuser(), **settings}
        options = [f"--{name}={value}" for name, value in settings.items() if value is not None]
        return [str(program), "--no-defaults", *options]

    def _start(self) -> None:
        place = {"port": self.port, "socket": self.socket, "tmpdir": self.folder}
        command = self._command(self.program("server"), self._data, self.settings | place)
        log_path = self.folder / "log"
        with log_path.open("ab") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            if self.socket.exists():
                try:
                    self.connect().close()
                    return
                except pymysql.OperationalError:
                    pass
            time.sleep(0.05)
        raise RuntimeError(f"{self.kind} did not start:\n{log_path.read_text()}")

    def _stop(self, mode: signal.Signals) -> None:
        if self._process is not None:
            self._process.send_signal(mode)
            self._process.wait()
            self._process = None


class MysqlServer(BinlogServer):
    """MySQL from conda-forge, which is installed on first use."""

    kind = "mysql"
    _own_settings: ClassVar = {
        "mysqlx": "OFF",
        "innodb-redo-log-capacity": "32M",
        "innodb-log-writer-threads": "OFF",
        "innodb-use-native-aio": "OFF",
    }

    def program(self, name: str) -> Path:
        folder = conda_environment("mysql", "mysql-server=9.6", "mysql-client=9.6") / "bin"
        return folder / {"server": "mysqld", "client": "mysql", "binlog": "mysqlbinlog"}[name]

    def _initialise(self, data: Path) -> None:
        command = self._command(self.program("server"), data, self._own_settings)
        subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)


class MariadbServer(BinlogServer):
    """MariaDB from Debian."""

    kind = "mariadb"
    _own_settings: ClassVar = {"innodb-log-file-size": "32M", "innodb-use-native-aio": "OFF"}

    def program(self, name: str) -> Path:
        paths = {"server": "sbin/mariadbd", "client": "bin/mariadb", "binlog": "bin/mariadb-binlog"}
        return debian_file(paths[name])

    def _initialise(self, data: Path) -> None:
        command = self._command(debian_file("bin/mariadb-install-db"), data, self._own_settings)
        options = ["--auth-root-authentication-method=normal", "--skip-test-db", "--force"]
        subprocess.run([*command, *options], check=True, capture_output=True)


SERVERS: dict[str, type[BinlogServer]] = {"mysql": MysqlServer, "mariadb": MariadbServer}


def main(kind: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with SERVERS[kind]() as server:
        database = server.create_database()
        print(server.url(database))
        print(f"{server.program('client')} -S {server.socket} -u root {database}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main(*sys.argv[1:])
