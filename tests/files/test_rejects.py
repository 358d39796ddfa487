"""A bad row is kept and shown, or stops the step."""

from typing import Any

import pytest

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized


def test_rows_with_too_many_or_too_few_fields(drop: Drop) -> None:
    content = stock("1,5", "2,6,x", "3", "4,8")
    assert drop.load("a.csv", content, fields=STOCK, reject_limit="unlimited") == [(1, 5), (4, 8)]
    long, short = drop.rejects()
    assert (long["line"], long["row"], short["line"], short["row"]) == (3, "2,6,x", 4, "3")
    assert "2" in long["reason"] and "3" in long["reason"]
    assert "2" in short["reason"] and "1" in short["reason"]


def test_missing_fields_keeps_short_rows_but_not_long_ones(drop: Drop) -> None:
    keys = {"fields": STOCK, "missing_fields": "keep", "reject_limit": 1}
    assert drop.load("a.csv", stock("2,6,x", "3"), **keys) == [(3, None)]
    assert drop.rejected_lines() == [2]


def test_a_reject_holds_the_exact_text_the_file_the_line_and_the_field(drop: Drop) -> None:
    drop.put("parts.csv", 'id;name;qty\r\n6;Nut;2\r\n7;"Bolt; M4";many\r\n')
    drop.declare(fields={"id": "integer", "name": "text", "qty": "integer"}, reject_limit=1)
    [step] = drop.project.rows("run")
    assert (step["added"], step["rejected"]) == (1, 1)
    [reject] = drop.project.rows("rejects", "item")
    assert "qty" in reject.pop("reason")
    assert reject == {"name": "item", "row": '7;"Bolt; M4";many', "file": "parts.csv", "line": 3}
    assert [task["rejects"] for task in drop.project.rows("status")] == [1]
    drop.project.command("verify").expect(0)


def test_lines_are_physical_lines(drop: Drop) -> None:
    content = 'Title\n\nid,note\n1,"a\nb"\n\nx,"c\nd"\ny,e\n'
    drop.load("a.csv", content, fields={"id": "integer", "note": "text"}, reject_limit=2)
    assert [(each["line"], each["row"]) for each in drop.rejects()] == [(7, 'x,"c\nd"'), (9, "y,e")]


def test_lines_stay_right_in_a_file_of_many_blocks(drop: Drop) -> None:
    count, bad = 1_000_000, range(7, 1_000_000, 99_991)
    drop.put("a.csv", stock(*(f"{n},{'x' if n in bad else n}" for n in range(count))))
    drop.declare(fields=STOCK, reject_limit="unlimited")
    assert drop.run() == (count - len(bad), 0, 0)
    assert [(each["line"], each["row"]) for each in drop.rejects()] == [
        (n + 2, f"{n},x") for n in bad
    ]


def test_by_default_one_bad_value_stops_the_feed_and_what_depends_on_it(drop: Drop) -> None:
    drop.put("sales.csv", "id,amount\n1,10\n2,12x\n")
    drop.declare(fields={"id": "integer", "amount": "decimal(9,2)"}, key="id")
    drop.configure(dimensions={"item_dim": {"from": "item"}})
    steps = drop.fail("sales.csv", "amount", "12x", "reject_limit").rows()
    assert {step["name"]: step["status"] for step in steps} == {
        "item": "failed",
        "item_dim": "skipped",
    }
    assert drop.rows() == []
    assert drop.rejected_lines() == [3]


@pytest.mark.parametrize(("too_low", "enough"), [(1, 2), ("19%", "20%")])
def test_the_limit_is_a_count_or_a_share(drop: Drop, too_low: object, enough: object) -> None:
    content = stock("8,x", "9,x", *(f"{n},1" for n in range(8)))
    drop.refuse("a.csv", content, "reject_limit", fields=STOCK, reject_limit=too_low)
    assert len(drop.load("a.csv", content, fields=STOCK, reject_limit=enough)) == 8
    assert drop.rejected_lines() == [2, 3]


def test_the_limit_is_for_each_file_and_a_failure_loads_none_of_them(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5", "2,x"))
    drop.put("b.csv", stock("3,x", "4,x"))
    drop.declare(fields=STOCK, reject_limit=1)
    drop.fail("b.csv")
    assert drop.rows() == []
    drop.put("b.csv", stock("3,7", "4,x"))
    assert drop.run() == (2, 0, 0)
    assert [(each["file"], each["line"]) for each in drop.rejects()] == [("a.csv", 3), ("b.csv", 3)]


def test_a_reject_is_listed_once_until_its_file_is_replaced(drop: Drop) -> None:
    drop.load("a.csv", stock("1,5", "2,x"), fields=STOCK, reject_limit=1)
    drop.run()
    drop.run("--full")
    assert drop.rejected_lines() == [3]
    drop.put("a.csv", stock("1,5", "2,6"))
    assert drop.run() == (1, 0, 0)
    assert drop.rejects() == []


def test_the_rejects_of_a_failed_file_go_when_it_is_taken_away(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5"))
    bad = drop.put("b.csv", stock("2,x"))
    drop.declare(fields=STOCK)
    drop.fail("b.csv")
    bad.unlink()
    assert drop.run() == (1, 0, 0)
    assert drop.rejects() == []


def test_a_rejected_row_comes_in_when_the_project_file_is_mended(drop: Drop) -> None:
    drop.load("a.csv", stock("1,5", '2,"1,234"'), fields=STOCK, key="id", reject_limit=1)
    drop.declare("a.csv", fields=STOCK, key="id", reject_limit=1, decimal=".")
    assert drop.run() == (1, 0, 0)
    assert (drop.rows(), drop.rejects()) == ([(1, 5), (2, 1234)], [])


POSITIONS = {
    "id": {"type": "integer", "position": "1-2"},
    "qty": {"type": "integer", "position": "3-6"},
}
ONE_BAD_ROW: dict[str, tuple[str, dict[str, Any]]] = {
    "csv": ("Stock\nqty;id\n5;1\nmany;2\n", {}),
    "dat": ("1,5\n2,many\n", {"format": "csv", "header": False}),
    "txt": ("Stock\n 1   5\n 2many\n", {"format": "fixed", "fields": POSITIONS, "skip": 1}),
    "jsonl": ('{"id": 1, "qty": 5}\n{"id": 2, "qty": "many"}\n', {}),
    "json": ('[{"id": 1, "qty": 5},\n{"id": 2,\n"qty": "many"}]', {}),
    "xml": ('<r><p id="1" qty="5"/><p id="2"><qty>many</qty></p></r>', {}),
}


@pytest.mark.parametrize("extension", ONE_BAD_ROW)
def test_raw_rejects_can_be_corrected_and_dropped_in_again(drop: Drop, extension: str) -> None:
    content, keys = ONE_BAD_ROW[extension]
    drop.put(f"a.{extension}", content)
    drop.declare(f"*.{extension}", **{"fields": STOCK, "key": "id", "reject_limit": 1, **keys})
    drop.run()
    drop.put(f"b.{extension}", drop.raw_rejects().replace(b"many", b"0006"))
    assert drop.run() == (1, 0, 0)
    assert (drop.rows(), drop.rejects()) == ([(1, 5), (2, 6)], [])


def test_raw_rejects_are_in_the_feeds_encoding(drop: Drop) -> None:
    content = "编号,数量\n1,5\n2,很多\n".encode("GBK")
    drop.load("a.csv", content, encoding="GBK", fields={"数量": "integer"}, reject_limit=1)
    assert [each["row"] for each in drop.rejects()] == ["2,很多"]
    assert drop.raw_rejects() == "编号,数量\n2,很多\n".encode("GBK")


def test_raw_rejects_of_files_with_different_headers_are_not_mixed(drop: Drop) -> None:
    drop.put("a.csv", "id,qty\n1,many\n")
    drop.put("b.csv", "qty,id\nmany,2\n")
    drop.declare(fields=STOCK, key="id", reject_limit=1)
    drop.run()
    drop.project.command("rejects", "item", "--raw").expect(2, "a.csv", "b.csv", "--file")
    chosen = drop.project.command("rejects", "item", "--raw", "--file", "b.csv").expect(0)
    assert chosen.stdout == "qty,id\nmany,2\n"


def test_a_share_counts_the_rows_that_where_leaves_out(drop: Drop) -> None:
    content = stock("1,1", "2,x", "3,3", "4,4")
    assert drop.load("a.csv", content, fields=STOCK, where="qty = 1", reject_limit="30%") == [
        (1, 1)
    ]
