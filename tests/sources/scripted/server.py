"""What stands behind driver.cc: one table in DuckDB, and scripted replies for the rest.

Statements are parsed in the vendor's dialect. One that has no scripted reply is translated and
run on the table. That tests tidemark's logic and the form of its SQL, not the vendor's behaviour.
"""

import json
import re
import socketserver
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import duckdb
import sqlglot
from sqlglot import exp

from tests.harness.project import PROGRAM

type Rows = Sequence[Sequence[object]]
type Reply = Rows | Callable[[re.Match[str]], Rows]

# From sql.h and sqlext.h.
BINARY, WVARCHAR, DECIMAL, INTEGER, DOUBLE, TIMESTAMP = -2, -9, 3, 4, 8, 93
_DBMS_NAME, _DBMS_VERSION, _QUOTE, _DRIVER_ODBC_VERSION = 17, 18, 29, 77


@dataclass(frozen=True)
class Column:
    """As a driver describes it. `stored_as` is DuckDB's type."""

    name: str
    native: str = "nvarchar"
    type: int = WVARCHAR
    size: int = 100
    digits: int = 0
    stored_as: str = "VARCHAR"


@dataclass(frozen=True)
class Vendor:
    name: str
    version: str
    dialect: str
    schema: str


SQL_SERVER = Vendor("Microsoft SQL Server", "16.00.1000", "tsql", "dbo")
ORACLE = Vendor("Oracle", "19.00.0000", "oracle", "SHOP")


class ScriptedServer:
    """Has the table `item`, whose key is its first column."""

    def __init__(self, vendor: Vendor, columns: Sequence[Column]) -> None:
        self.vendor, self.columns = vendor, columns
        self.statements: list[str] = []
        self.faults: list[str] = []
        self._replies: list[tuple[str, Reply]] = []
        self._database = duckdb.connect(config={"threads": 1})
        definitions = ", ".join(f'"{column.name}" {column.stored_as}' for column in columns)
        self.execute(f"CREATE SCHEMA {vendor.schema}; USE {vendor.schema}")
        self.execute(f"CREATE TABLE item ({definitions})")

    def execute(self, sql: str) -> None:
        self._database.execute(sql)

    def on(self, pattern: str, reply: Reply = ()) -> None:
        """Answers the statements in which `pattern` is found. The latest rule comes first."""
        self._replies.insert(0, (pattern, reply))

    def heard(self, text: str) -> list[str]:
        """The statements that held `text`."""
        return [statement for statement in self.statements if text in statement]

    def answer(self, call: str, text: str) -> dict[str, Any]:
        vendor = self.vendor
        match call:
            case "info":
                facts = {_DBMS_NAME: vendor.name, _DBMS_VERSION: vendor.version, _QUOTE: '"'}
                facts[_DRIVER_ODBC_VERSION] = "03.80"
                return {"text": facts[int(text)]} if int(text) in facts else {}
            case "tables":
                return _result([["", vendor.schema, "item", "TABLE"]])
            case "keys":
                return _result([["", vendor.schema, "item", self.columns[0].name, 1]])
            case "execute":
                self.statements.append(" ".join(text.split()))
                try:
                    return self._run(self.statements[-1])
                except (sqlglot.errors.SqlglotError, duckdb.Error, AssertionError) as error:
                    self.faults.append(f"{error}\n{text}")
                    return {"error": ["42000", str(error)]}
        return {}

    def _run(self, statement: str) -> dict[str, Any]:
        if statement.startswith(("SET ", "ALTER SESSION ")):  # sqlglot knows few of these.
            return _result([])
        trees = parsed(statement, self.vendor.dialect)
        for pattern, reply in self._replies:
            if found := re.search(pattern, statement):
                return _result(reply(found) if callable(reply) else reply)
        if re.fullmatch(r"SELECT \* FROM \S+ WHERE 1 = 0", statement):
            return {"columns": [asdict(column) for column in self.columns], "rows": []}
        [tree] = trees
        for time in list(tree.find_all(exp.StrToTime)):  # Oracle's fraction is optional.
            time.replace(exp.cast(time.this, "timestamp"))
        for rowversion in list(tree.find_all(exp.HexString)):
            rowversion.replace(exp.Literal.number(int(rowversion.name, 16)))
        return _result(self._database.execute(tree.sql("duckdb")).fetchall())


def parsed(statement: str, dialect: str) -> list[exp.Expression]:
    """Also refuses what sqlglot reads in any dialect, but these two servers do not."""
    known_to_sqlglot = statement.replace("CHANGETABLE(CHANGES ", "CHANGETABLE(")
    trees = [tree for tree in sqlglot.parse(known_to_sqlglot, dialect) if tree]
    bare = re.sub(r"'[^']*'|\"[^\"]*\"", "''", statement)
    mistakes = r"\b(TRUE|FALSE|LIMIT|DISTINCT FROM|RECURSIVE)\b|::|GROUP BY \d"
    mistakes += r"|\|\|" if dialect == "tsql" else r"|%|\bBIGINT\b|[ (]_|\) AS \w+ WHERE"
    assert not (found := re.search(mistakes, bare)), f"{dialect} has no {found and found[0]}"
    for subquery in (each for tree in trees for each in tree.find_all(exp.Subquery)):
        if dialect == "tsql" and isinstance(subquery.parent, exp.From):
            assert subquery.alias and all(each.output_name for each in subquery.selects), "no name"
    return trees


@contextmanager
def serving(server: ScriptedServer, socket: Path) -> Iterator[str]:
    """Yields the source's URL. A statement that could not be parsed or run fails the test."""
    lock = threading.Lock()

    class Connection(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            for line in self.rfile:
                with lock:
                    reply = server.answer(**json.loads(line))
                self.wfile.write(json.dumps(reply).encode() + b"\n")

    with socketserver.ThreadingUnixStreamServer(str(socket), Connection) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield f"odbc:Driver={PROGRAM.with_name('libscripted_odbc.so')};Socket={socket}"
        finally:
            listener.shutdown()
    assert not server.faults, "\n".join(server.faults)


def _result(rows: Rows) -> dict[str, Any]:
    width = len(rows[0]) if rows else 0
    return {
        "columns": [asdict(Column(f"c{index}")) for index in range(width)],
        "rows": [[None if value is None else str(value) for value in row] for row in rows],
    }
