"""Files add up: new, late, replaced and vanished ones."""

import os

import pytest

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop


@pytest.fixture
def keyed(drop: Drop) -> Drop:
    """Has loaded items 1 and 2 from b.csv."""
    drop.put("b.csv", stock("1,5", "2,6"))
    drop.declare(fields=STOCK, key="id", reject_limit="unlimited")
    assert drop.run() == (2, 0, 0)
    return drop


def test_a_later_file_adds_and_changes_rows(keyed: Drop) -> None:
    keyed.put("c.csv", stock("2,7", "3,8"))
    assert keyed.run() == (1, 1, 0)
    assert keyed.rows() == [(1, 5), (2, 7), (3, 8)]
    keyed.project.command("verify").expect(0)


def test_names_go_in_byte_order_whatever_their_times(drop: Drop) -> None:
    for name, qty in [("a9.csv", 3), ("a10.csv", 2), ("B.csv", 1)]:
        drop.put(name, stock(f"1,{qty}"))
    drop.declare(fields=STOCK, key="id")
    drop.run()
    assert drop.rows() == [(1, 3)]


def test_a_late_file_does_not_undo_a_later_one(keyed: Drop) -> None:
    keyed.put("a.csv", stock("0,1", "1,1"))
    assert keyed.run() == (1, 0, 0)
    assert keyed.rows() == [(0, 1), (1, 5), (2, 6)]
    keyed.project.command("verify").expect(0)


def test_a_file_is_loaded_once_whatever_its_time(drop: Drop) -> None:
    drop.load("a.csv", stock("1,5", "1,5"), fields=STOCK)
    drop.put("a.csv", stock("1,5", "1,5"))
    assert drop.run() == (0, 0, 0)
    assert drop.run("--full") == (0, 0, 0)
    assert drop.rows() == [(1, 5), (1, 5)]


def test_new_content_is_seen_under_the_same_size_and_time(keyed: Drop) -> None:
    before = (keyed.project.folder / "b.csv").stat()
    path = keyed.put("b.csv", stock("1,5", "2,7"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert keyed.run() == (0, 1, 0)


def test_a_replaced_file_replaces_its_own_rows(keyed: Drop) -> None:
    keyed.put("c.csv", stock("3,7"))
    keyed.run()
    keyed.put("b.csv", stock("2,9", "4,8"))
    assert keyed.run() == (1, 1, 1)
    assert keyed.rows() == [(2, 9), (3, 7), (4, 8)]
    keyed.project.command("verify").expect(0)


def test_a_replaced_file_leaves_the_keys_of_later_files_alone(keyed: Drop) -> None:
    keyed.put("c.csv", stock("1,7", "2,8"))
    keyed.run()
    keyed.put("b.csv", stock("1,0"))
    assert keyed.run() == (0, 0, 0)


def test_an_earlier_row_comes_back_when_the_later_file_drops_its_key(keyed: Drop) -> None:
    keyed.put("c.csv", stock("2,7", "3,8"))
    keyed.run()
    (keyed.project.folder / "b.csv").unlink()
    keyed.put("c.csv", stock("3,8"))
    assert keyed.run() == (0, 1, 0)
    assert keyed.rows() == [(1, 5), (2, 6), (3, 8)]


def test_a_file_may_return_to_its_first_content(keyed: Drop) -> None:
    keyed.put("b.csv", stock("1,5", "2,7"))
    keyed.run()
    keyed.put("b.csv", stock("1,5", "2,6"))
    assert keyed.run() == (0, 1, 0)


def test_without_a_key_each_file_has_its_own_equal_rows(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5", "1,5", "2,6"))
    drop.put("b.csv", stock("1,5", "1,5", "2,6"))
    drop.declare(fields=STOCK)
    assert drop.run() == (6, 0, 0)
    drop.put("a.csv", stock("1,5", "2,6", "3,7"))
    assert drop.run() == (1, 0, 1)
    assert drop.rows() == [(1, 5)] * 3 + [(2, 6)] * 2 + [(3, 7)]
    drop.project.command("verify").expect(0)


@pytest.mark.parametrize("key", [{"key": "id"}, {}], ids=["keyed", "keyless"])
def test_under_deletes_keep_a_replaced_file_deletes_nothing(
    drop: Drop, key: dict[str, str]
) -> None:
    drop.load("a.csv", stock("1,5", "2,6"), fields=STOCK, deletes="keep", **key)
    drop.put("a.csv", stock("2,6", "3,7"))
    assert drop.run() == (1, 0, 0)
    drop.project.command("verify").expect(0)


def test_a_rejected_row_keeps_its_keys_last_good_values(keyed: Drop) -> None:
    keyed.put("b.csv", stock("2,x", "3,7"))
    assert keyed.run() == (1, 0, 1)
    assert keyed.rows() == [(2, 6), (3, 7)]


def test_a_reject_without_a_key_holds_back_deletes_until_it_is_mended(keyed: Drop) -> None:
    keyed.put("b.csv", stock("x,6", "3,7"))
    assert keyed.run() == (1, 0, 0)
    keyed.put("b.csv", stock("2,6", "3,7"))
    assert keyed.run() == (0, 0, 1)


def test_a_file_that_disappears_and_returns_changes_nothing(keyed: Drop) -> None:
    (keyed.project.folder / "b.csv").unlink()
    assert keyed.run() == (0, 0, 0)
    assert keyed.run("--full") == (0, 0, 0)
    keyed.project.command("verify").expect(0)
    keyed.put("b.csv", stock("1,5", "2,6"))
    assert keyed.run() == (0, 0, 0)
    assert keyed.rows() == [(1, 5), (2, 6)]


def test_emptying_the_only_file_needs_permission(keyed: Drop) -> None:
    keyed.put("b.csv", stock())
    keyed.fail("--allow-deletes")
    assert keyed.run("--allow-deletes") == (0, 0, 2)


@pytest.mark.parametrize(("lines", "word"), [(["77,1", "77,2"], "77"), ([",1"], "NULL")])
def test_a_doubled_or_null_key_stops_the_step(keyed: Drop, lines: list[str], word: str) -> None:
    keyed.put("c.csv", stock("3,7", *lines))
    keyed.fail("c.csv", word)
    assert keyed.rows() == [(1, 5), (2, 6)]


def test_a_later_file_may_bring_a_new_column(keyed: Drop) -> None:
    keyed.put("c.csv", "note,qty,id\nnew,7,3\n")
    keyed.run()
    assert keyed.rows() == [(1, 5, None), (2, 6, None), (3, 7, "new")]


def test_exclude_and_where_select(drop: Drop) -> None:
    content = "id,qty,pin\n1,5,a\n2,0,b\n"
    assert drop.load("a.csv", content, fields=STOCK, exclude="pin", where="qty > 0") == [(1, 5)]


def test_rename_follows_a_field_that_later_files_call_otherwise(drop: Drop) -> None:
    drop.put("a.csv", "id,town\n1,Bern\n")
    drop.declare(key="id")
    drop.run()
    (drop.project.folder / "a.csv").unlink()
    drop.put("b.csv", "id,city\n1,Bern\n2,Graz\n")
    drop.declare(key="id", rename={"town": "city"})
    assert drop.run() == (1, 0, 0)
    assert list(drop.columns()) == ["id", "town"]


def test_a_change_field_deletes_keys(keyed: Drop) -> None:
    keyed.put("c.csv", "id,qty,_change\n1,,delete\n2,7,update\n3,8,insert\n9,,delete\n")
    assert keyed.run() == (1, 1, 1)
    assert keyed.rows() == [(2, 7), (3, 8)]


def test_deleted_when_deletes_keys(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5", "2,6"))
    drop.declare(fields=STOCK, key="id", deleted_when="qty = 0")
    drop.run()
    drop.put("b.csv", stock("1,0"))
    assert drop.run() == (0, 0, 1)


def test_plan_and_check_load_nothing(keyed: Drop) -> None:
    keyed.put("c.csv", stock("2,7", "3,8", "4,x"))
    keyed.project.command("check").expect(0)
    [step] = keyed.project.rows("plan")
    assert (step["added"], step["changed"], step["rejected"]) == (1, 1, 1)
    assert (keyed.rows(), keyed.rejects()) == ([(1, 5), (2, 6)], [])
    assert keyed.run() == (1, 1, 0)


def test_rebuild_needs_no_file(keyed: Drop) -> None:
    keyed.configure(dimensions={"item_dim": {"from": "item", "history": "qty"}})
    keyed.run()
    before = keyed.rows("item_dim")
    (keyed.project.folder / "b.csv").unlink()
    keyed.project.command("rebuild").expect(0)
    assert keyed.rows("item_dim") == before
    assert len(before) == 3
