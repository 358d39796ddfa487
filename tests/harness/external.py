"""A server that the tests do not start: $TIDEMARK_TEST_SERVER, an `odbc:` URL.

It must name a scratch database whose user may create tables. Tests take turns in it, so run them
in one process. Each drops the tables and views that it created, and nothing else.
"""

import ctypes
import os
import re
import sys
from contextlib import closing, suppress
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from tests.harness.dialects import translated
from tests.harness.sources import Session, Source

VARIABLE = "TIDEMARK_TEST_SERVER"

_DIALECTS = {"Microsoft SQL Server": "tsql", "Oracle": "oracle", "PostgreSQL": "postgres"}
_OWN_OBJECTS = {
    "tsql": "SELECT name FROM sys.objects WHERE name LIKE 'tidemark%'",
    "oracle": """SELECT "OBJECT_NAME" FROM "USER_OBJECTS" WHERE "OBJECT_NAME" LIKE 'tidemark%'""",
    "postgres": "SELECT relname FROM pg_class WHERE relname LIKE 'tidemark%'",
}
_CREATED = re.compile(r'CREATE (TABLE|VIEW) ("[^"]+"|\w+)')

# From sql.h and sqlext.h.
_ENVIRONMENT, _CONNECTION, _STATEMENT = 1, 2, 3
_ODBC_VERSION, _AUTOCOMMIT, _DBMS_NAME, _COLUMN_TYPE = 200, 102, 17, 2
_ERROR, _NO_DATA, _NULL, _UTF16 = -1, 100, -1, -8
_NUMBER_TYPES = {2, 3, 4, 5, 6, 7, 8, -5, -6}


@cache
def external_system() -> str | None:
    """The server's dialect, or None if no server is named."""
    if VARIABLE not in os.environ:
        return None
    with closing(_OdbcSession(os.environ[VARIABLE])) as session:
        return session.dialect


class ExternalSource(Source):
    kind = "external"

    def __init__(self) -> None:
        self.system = str(external_system())
        self._created: list[tuple[str, str]] = []
        super().__init__(os.environ[VARIABLE])

    def execute(self, sql: str) -> None:
        self._created += _CREATED.findall(sql)
        super().execute(sql)
        if self.system == "tsql":
            # With the Agent stopped, nothing else fills CDC's change tables.
            self.native("""
                IF @@TRANCOUNT = 0 AND EXISTS (SELECT 1 FROM sys.tables WHERE is_tracked_by_cdc = 1)
                EXEC sys.sp_cdc_scan
            """)

    def footprint(self) -> list[str]:
        return [name for (name,) in self.query(_OWN_OBJECTS[self.system])]

    def close(self) -> None:
        super().close()
        with closing(self._connect()) as session:
            for kind, name in reversed(self._created):
                with suppress(OSError):  # The test may have dropped it.
                    session.execute(f"DROP {kind} {name}")

    def _connect(self) -> Session:
        return _OdbcSession(self.url)


class _OdbcSession:
    """Numbers come back as Decimal, and all else as text."""

    def __init__(self, url: str) -> None:
        self._odbc = ctypes.CDLL(Path(sys.prefix, "lib/libodbc.so.2"))
        self._environment = self._new(_ENVIRONMENT, None)
        self._odbc.SQLSetEnvAttr(self._environment, _ODBC_VERSION, ctypes.c_void_p(3), 0)
        self._connection = self._new(_CONNECTION, self._environment)
        login = _wide(url.removeprefix("odbc:"))
        self._call(_CONNECTION, "SQLDriverConnectW", None, *login, None, 0, None, 0)
        name = ctypes.create_string_buffer(100)
        self._call(_CONNECTION, "SQLGetInfo", _DBMS_NAME, name, len(name), None)
        self.dialect = _DIALECTS[name.value.decode()]
        self._statement = self._new(_STATEMENT, self._connection)
        if self.dialect == "oracle":
            self.native("""
                ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD'
                NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'
                NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FFTZH:TZM'
            """)

    def execute(self, sql: str) -> None:
        for statement in translated(sql, self.dialect):
            if statement.startswith("BEGIN"):
                self._commit_each_statement(False)
            elif (verb := statement.partition(" ")[0]) in ("COMMIT", "ROLLBACK"):
                self._odbc.SQLEndTran(_CONNECTION, self._connection, verb == "ROLLBACK")
                self._commit_each_statement(True)
            else:
                self.native(statement)

    def native(self, sql: str) -> None:
        self._call(_STATEMENT, "SQLFreeStmt", 0)
        self._call(_STATEMENT, "SQLExecDirectW", *_wide(sql))

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        self.execute(sql)
        count = ctypes.c_short()
        self._call(_STATEMENT, "SQLNumResultCols", ctypes.byref(count))
        rows = []
        while self._call(_STATEMENT, "SQLFetch") != _NO_DATA:
            rows.append(tuple(self._value(column + 1) for column in range(count.value)))
        return rows

    def close(self) -> None:
        self._odbc.SQLEndTran(_CONNECTION, self._connection, 1)
        self._odbc.SQLDisconnect(self._connection)
        self._odbc.SQLFreeHandle(_CONNECTION, self._connection)
        self._odbc.SQLFreeHandle(_ENVIRONMENT, self._environment)

    def _value(self, column: int) -> str | Decimal | None:
        kind, size, data = ctypes.c_long(), ctypes.c_long(), ctypes.create_string_buffer(8000)
        attribute = (column, _COLUMN_TYPE, None, 0, None, ctypes.byref(kind))
        self._call(_STATEMENT, "SQLColAttribute", *attribute)
        room = ctypes.c_long(len(data))
        self._call(_STATEMENT, "SQLGetData", column, _UTF16, data, room, ctypes.byref(size))
        if size.value == _NULL:
            return None
        text = data.raw[: size.value].decode("utf-16-le")
        return Decimal(text) if kind.value in _NUMBER_TYPES else text

    def _commit_each_statement(self, is_on: bool) -> None:
        self._call(_CONNECTION, "SQLSetConnectAttr", _AUTOCOMMIT, ctypes.c_void_p(is_on), 0)

    def _new(self, kind: int, parent: ctypes.c_void_p | None) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self._odbc.SQLAllocHandle(kind, parent, ctypes.byref(handle))
        return handle

    def _call(self, kind: int, function: str, *arguments: object) -> int:
        handle = self._connection if kind == _CONNECTION else self._statement
        status = ctypes.c_short(getattr(self._odbc, function)(handle, *arguments)).value
        if status <= _ERROR:
            state, message = ctypes.create_string_buffer(6), ctypes.create_string_buffer(1000)
            code = ctypes.byref(ctypes.c_int())
            self._odbc.SQLGetDiagRec(kind, handle, 1, state, code, message, len(message), None)
            raise OSError(f"{function}: {message.value.decode(errors='replace')}")
        return status


def _wide(text: str) -> tuple[bytes, int]:
    encoded = text.encode("utf-16-le")
    return encoded + b"\0\0", len(encoded) // 2
