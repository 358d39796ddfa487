"""Every kind of source with each of its capture methods, and the servers behind them."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.harness.external import ExternalSource, external_system
from tests.harness.sources import SOURCE_KINDS, MysqlSource, PostgresSource, Source, SqliteSource
from tools.mysql_server import SERVERS, BinlogServer
from tools.postgres_server import PostgresServer

COMPARING = ("snapshot", "watermark")
RECORDING = ("trigger", "log")

METHODS: dict[str, tuple[str, ...]] = {
    "postgres": (*COMPARING, *RECORDING),
    "sqlite": (*COMPARING, "trigger"),
    "mysql": (*COMPARING, *RECORDING),
    "mariadb": (*COMPARING, *RECORDING),
    "odbc_postgres": COMPARING,
    "odbc_mariadb": COMPARING,
    "odbc_sqlite": COMPARING,
}
if external_system():
    METHODS["external"] = COMPARING + (("log", "tracking") if external_system() == "tsql" else ())

POSTGRES_SETTINGS = {"wal_level": "logical", "max_prepared_transactions": "2", "autovacuum": "off"}


def system_of(kind: str) -> str:
    """`Source.system`, for a source that is not open yet."""
    if kind == "external":
        return str(external_system())
    return kind.removeprefix("odbc_").replace("mariadb", "mysql")


def marks(kind: str) -> list[pytest.MarkDecorator]:
    return [] if kind in SOURCE_KINDS else [pytest.mark.slow]


@dataclass(frozen=True)
class Cell:
    kind: str
    method: str

    def __str__(self) -> str:
        return f"{self.kind}-{self.method}"


def cells(methods: Collection[str] = (), kinds: Collection[str] = ()) -> Iterator[Cell]:
    """With no `methods` or no `kinds`, all of them."""
    for kind, offered in METHODS.items():
        for method in offered:
            if kind in (kinds or METHODS) and method in (methods or offered):
                yield Cell(kind, method)


def on_cells(*methods: str, kinds: Collection[str] = ()) -> pytest.MarkDecorator:
    """Runs a test, or a module's tests, with `source` and `method` set to each such cell."""
    cases = [
        pytest.param(cell.kind, cell.method, id=str(cell), marks=marks(cell.kind))
        for cell in cells(methods, kinds)
    ]
    return pytest.mark.parametrize(("kind", "method"), cases)


def on_kinds(*kinds: str) -> pytest.MarkDecorator:
    """Runs a test with `source` set to each of these kinds, or to every kind."""
    cases = [pytest.param(kind, marks=marks(kind)) for kind in kinds or METHODS]
    return pytest.mark.parametrize("kind", cases)


class Servers(ExitStack):
    """Starts each server when it is first needed, and stops them when the context ends."""

    def __init__(self) -> None:
        super().__init__()
        self._postgres: PostgresServer | None = None
        self._mysql: dict[str, BinlogServer] = {}

    def postgres(self) -> PostgresServer:
        self._postgres = self._postgres or self.enter_context(PostgresServer(POSTGRES_SETTINGS))
        return self._postgres

    def mysql(self, kind: str) -> BinlogServer:
        if kind not in self._mysql:
            self._mysql[kind] = self.enter_context(SERVERS[kind]())
        return self._mysql[kind]

    def new_source(self, kind: str, folder: Path) -> Source:
        if kind.startswith("odbc_"):
            return self.new_source(kind.removeprefix("odbc_"), folder).via_odbc()
        match kind:
            case "postgres":
                return PostgresSource(self.postgres())
            case "sqlite":
                return SqliteSource(folder / "source.db")
            case "external":
                return ExternalSource()
            case _:
                return MysqlSource(self.mysql(kind))
