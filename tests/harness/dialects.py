"""Tests write PostgreSQL's SQL, which SQLite also reads. This rewrites it for the others."""

import re
from datetime import UTC, datetime

import sqlglot
from sqlglot import exp

_Type = exp.DataType.Type

# What sqlglot would choose cannot be a key, or drops the fraction of a second.
_TYPES = {
    "mysql": {
        _Type.TEXT: "varchar(200)",
        _Type.TIMESTAMP: "datetime(6)",
        _Type.TIMESTAMPTZ: "timestamp(6)",
    },
    "tsql": {
        _Type.TEXT: "nvarchar(200) COLLATE Latin1_General_BIN2",
        _Type.TIMESTAMP: "datetime2(6)",
        _Type.TIMESTAMPTZ: "datetimeoffset(6)",
    },
    "oracle": {_Type.TEXT: "nvarchar2(200)", _Type.BIGINT: "number(19)"},
}
_TIME_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d(:\d\d)?)")


def translated(sql: str, dialect: str) -> list[str]:
    """The statements of `sql`, in one of sqlglot's dialects."""

    def adapt(node: exp.Expression) -> exp.Expression:
        if isinstance(node, exp.DataType) and (name := _TYPES.get(dialect, {}).get(node.this)):
            return exp.DataType(this=_Type.USERDEFINED, kind=name)
        is_text = isinstance(node, exp.Literal) and node.is_string
        if is_text and dialect == "mysql" and _TIME_WITH_OFFSET.fullmatch(node.name):
            in_utc = datetime.fromisoformat(node.name).astimezone(UTC)
            return exp.Literal.string(in_utc.replace(tzinfo=None))
        if is_text and dialect == "tsql":
            return exp.National(this=node.name)
        return node

    return [
        statement.transform(adapt).sql(dialect, identify=True, comments=False)
        for statement in sqlglot.parse(sql, "postgres")
        if statement
    ]
