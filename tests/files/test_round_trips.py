"""A second project that loads an export ends with the same rows and types."""

from typing import Any

import pytest

from tests.files.samples import parquet
from tests.files.test_parquet import VALUES
from tests.harness.drop import Drop

FORMATS = ["parquet", "csv", "tsv", "jsonl", "xml"]
FIELDS = {
    "id": "integer",
    "note": "text",
    "价格 (net)": "decimal(38,3)",
    "whole": "decimal(9,0)",
    "ratio": "double",
    "ok": "boolean",
    "day": "date",
    "local": "timestamp",
    "instant": "timestamptz",
}
AWKWARD = """
    FROM (VALUES
        (-9223372036854775807, '', 1.234, 1000, 0.1::double + 0.2, true, date '0001-01-01',
         timestamp '2025-03-30 02:30:00.000001', timestamptz '2025-10-26 02:30:00.5+02'),
        (2, ' a ', -99999999999999999999999999999999999.999, 0, 1e-300, false, date '9999-12-31',
         timestamp '1900-01-01', timestamptz '1850-01-01 00:00:00+00'),
        (3, e'"a",;|\\t<b>&amp;]]>\\r\\n\\\\ 自行车 🚲', 0, -1, '-infinity',
         NULL, NULL, NULL, NULL),
        (4, 'NULL', NULL, NULL, 1.234, NULL, NULL, NULL, NULL),
        (5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
    ) AS awkward(id, note, "价格 (net)", whole, ratio, ok, day, local, instant)
"""
CHANGED = f"""
    SELECT * REPLACE (CASE id WHEN 2 THEN NULL WHEN 5 THEN '' ELSE note END AS note)
    FROM ({AWKWARD}) WHERE id <> 4
    UNION ALL BY NAME SELECT 6 AS id
"""
PARQUET_LACKS = {"HUGEINT": "DECIMAL(38,0)"}
MODES: dict[str, dict[str, Any]] = {
    "whole": {},
    "parts": {"parts": 2},
    "changes": {"changes_only": True},
    "changes in parts": {"changes_only": True, "parts": 2},
}


def connect(drop: Drop, second: Drop, extension: str, export: dict[str, Any], **feed: Any) -> None:
    drop.configure(exports={"out": {"from": "item", "to": f"out/x.{extension}", **export}})
    second.configure(sources={"first": f"file:{drop.project.folder}/out"})
    second.declare(f"x*.{extension}", source="first", **feed)


def assert_arrives(drop: Drop, second: Drop, table: str = "staging.item") -> None:
    second.run()
    types = drop.columns(table).items()
    assert second.columns() == {name: PARQUET_LACKS.get(kind, kind) for name, kind in types}
    assert second.rows() == drop.rows(table) != []


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("extension", FORMATS)
def test_awkward_values(drop: Drop, second: Drop, extension: str, mode: str) -> None:
    fields = {} if extension == "parquet" else {"fields": FIELDS}
    drop.configure(timezone="Europe/Berlin")
    connect(drop, second, extension, MODES[mode], key="id", **fields)
    for query in (AWKWARD, CHANGED):
        drop.load("a.parquet", parquet(query), fields=FIELDS, key="id")
        assert_arrives(drop, second)


@pytest.mark.parametrize("extension", FORMATS)
def test_rows_that_look_empty_or_like_the_header(drop: Drop, second: Drop, extension: str) -> None:
    connect(drop, second, extension, {}, fields={"a": "text", "b": "text"}, empty_rows="keep")
    rows = "('a', 'b'), ('', ''), ('x', NULL), ('x', NULL), (NULL, NULL)"
    drop.load("a.parquet", parquet(f"FROM (VALUES {rows}) AS odd(a, b)"))
    assert_arrives(drop, second)


def test_parquet_keeps_the_types_that_fields_cannot_name(drop: Drop, second: Drop) -> None:
    connect(drop, second, "parquet", {})
    drop.load("a.parquet", parquet(VALUES))
    assert_arrives(drop, second)


def test_an_empty_parquet_export_keeps_its_columns(drop: Drop, second: Drop) -> None:
    connect(drop, second, "parquet", {"parts": 2})
    drop.load("a.parquet", parquet(f"{AWKWARD} LIMIT 0"))
    second.run()
    assert second.columns() == drop.columns()


def test_a_reader_may_take_several_change_files_at_once(drop: Drop, second: Drop) -> None:
    connect(drop, second, "parquet", {"changes_only": True}, key="id")
    for query in (AWKWARD, CHANGED, AWKWARD):
        drop.load("a.parquet", parquet(query), key="id")
    assert_arrives(drop, second)


STAR = {
    "tables": {"dear": {"from": "item", "columns": ["city", {"twice": "qty * 2"}]}},
    "dimensions": {"item_dim": {"from": "item", "history": "city"}},
    "facts": {
        "item_fact": {
            "from": "item",
            "time": "day",
            "dimensions": {"item_sk": "item_dim(id)"},
            "columns": "qty",
        }
    },
    "rollups": {
        "daily": {
            "from": "item_fact",
            "every": "day",
            "by": "item_dim.city",
            "measures": {"qty": "sum(qty)", "mean": "avg(qty)"},
        }
    },
}
KEYS = {
    "dear": ["id"],
    "item_dim": ["item_dim_sk"],
    "item_fact": ["id"],
    "daily": ["period_start", "city"],
}


@pytest.mark.parametrize("changes_only", [False, True], ids=["whole", "changes"])
@pytest.mark.parametrize("name", KEYS)
def test_every_kind_of_step(drop: Drop, second: Drop, name: str, changes_only: bool) -> None:
    drop.configure(**STAR)
    connect(drop, second, "parquet", {"from": name, "changes_only": changes_only}, key=KEYS[name])
    fields = {"id": "integer", "city": "text", "day": "date", "qty": "integer"}
    for lines in (
        "1,Bern,2025-03-01,5\n2,Graz,2025-03-01,6\n3,Pisa,2025-03-02,7\n",
        "1,Linz,2025-03-01,5\n2,Graz,2025-03-01,9\n4,Graz,2025-03-03,8\n",
    ):
        drop.load("a.csv", f"id,city,day,qty\n{lines}", fields=fields, key="id", deletes="apply")
        assert_arrives(drop, second, f"staging.{name}" if name == "dear" else name)
