"""JSON Lines, and JSON arrays."""

import json
from decimal import Decimal

import pytest

from tests.files.samples import FIELDS, JSON_LINES, ROWS, STOCK
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

OBJECTS = [json.loads(line) for line in JSON_LINES.splitlines()]
LAYOUTS = {
    "byte order mark and crlf": "\ufeff" + JSON_LINES.replace("\n", "\r\n"),
    "blank lines": "\n" + JSON_LINES.replace("\n", "\n  \n"),
    "no last line end": JSON_LINES.rstrip(),
    "escapes": "".join(json.dumps(each) + "\n" for each in OBJECTS),
    "another order": "".join(json.dumps(each, sort_keys=True) + "\n" for each in OBJECTS),
    "other spellings of names": JSON_LINES.replace("part_name", "Part Name").replace("id", "ID"),
    "numbers as strings": JSON_LINES.replace("1234.50", '"1234.50"').replace(": 2,", ': "2",'),
    "array on one line": json.dumps(OBJECTS),
    "indented array": json.dumps(OBJECTS, indent=2),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(drop: Drop, layout: str) -> None:
    assert drop.load("parts.jsonl", LAYOUTS[layout], fields=FIELDS) == ROWS


def test_undeclared_members_are_text_and_nested_ones_their_json(drop: Drop) -> None:
    content = '{"n": 1.10, "ok": true, "tags": [1,{"a":"]"}], "none": null, "empty": ""}\n'
    assert drop.load("a.jsonl", content) == [("1.10", "true", '[1,{"a":"]"}]', None, "")]


def test_a_member_that_first_appears_far_down_is_not_lost(drop: Drop) -> None:
    content = '{"id": 1}\n' * 300_000 + '{"id": 2, "note": "late"}\n'
    drop.put("a.jsonl", content)
    drop.declare("a.jsonl")
    drop.run()
    assert drop.select("SELECT count(*), max(note) FROM staging.item") == [(300_001, "late")]


def test_numbers_keep_all_their_digits(drop: Drop) -> None:
    content = '{"id": 9007199254740993, "price": 12345678901234567890.123456789}\n'
    rows = drop.load("a.jsonl", content, fields={"id": "integer", "price": "decimal(38,9)"})
    assert rows == [(9007199254740993, Decimal("12345678901234567890.123456789"))]


def test_a_json_number_is_never_ambiguous(drop: Drop) -> None:
    rows = drop.load(
        "a.jsonl", '{"x": 1.234, "y": "1,5"}\n', fields={"x": "double", "y": "double"}, decimal=","
    )
    assert rows == [(1.234, 1.5)]


def test_each_bad_line_is_rejected_by_itself(drop: Drop) -> None:
    bad = [
        '{"id": 2, "qty": "many"}',
        '{"id": 3, "qty": ',
        "[4, 5]",
        '{"id": 5, "qty": [1]}',
        '{"id": 6, "qty": 1} x',
        '{"id": 7, "qty": 1, "qty": 2}',
    ]
    content = "\n".join(['{"id": 1, "qty": 5}', *bad, '{"id": 8, "qty": 9}'])
    assert drop.load("a.jsonl", content, fields=STOCK, reject_limit=6) == [(1, 5), (8, 9)]
    rejects = drop.rejects()
    assert [(each["line"], each["row"]) for each in rejects] == list(enumerate(bad, start=2))
    assert "qty" in rejects[0]["reason"]


def test_a_reject_in_an_array_has_the_line_where_it_starts(drop: Drop) -> None:
    content = '[\n {"id": 1,\n  "qty": 5},\n {"id": 2,\n  "qty": "x"}\n]'
    assert drop.load("a.json", content, fields=STOCK, reject_limit=1) == [(1, 5)]
    [reject] = drop.rejects()
    assert (reject["line"], reject["row"]) == (4, '{"id": 2,\n  "qty": "x"}')
