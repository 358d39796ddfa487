"""`deleted_when` in a feed of files."""

import pytest

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop
from tests.harness.project import Project


def test_a_column_that_only_starts_like_the_change_field_is_obeyed(project: Project) -> None:
    (project.folder / "item.csv").write_text("id,_changed\n1,no\n2,gone\n")
    project.write("""
        feeds:
          item: {files: item.csv, key: id, settle: 0s, deleted_when: "_changed = 'gone'"}
    """)
    project.rows("run")
    assert project.query("SELECT id FROM staging.item") == [{"id": "1"}]


CHANGES = "id,qty,_change\n1,5,delete\n2,6,D\n3,0,update\n4,8,\n"


@pytest.mark.parametrize(
    ("condition", "live"),
    [
        ("_change = 'delete'", [2, 3, 4]),
        ("_change = 'D' OR qty = 0", [4]),
        ("qty = 0 OR _change = 'D'", [4]),
        ("qty = 0", [2, 4]),
    ],
)
def test_it_adds_to_the_change_field(drop: Drop, condition: str, live: list[int]) -> None:
    rows = drop.load("a.csv", CHANGES, fields=STOCK, key="id", deleted_when=condition)
    assert [row[0] for row in rows] == live


def test_the_change_field_is_null_in_a_file_without_it(drop: Drop) -> None:
    keys = {"fields": STOCK, "key": "id", "deleted_when": "_change = 'D' OR qty = 0"}
    assert drop.load("a.csv", stock("1,5", "2,0"), **keys) == [(1, 5)]


def test_a_mistake_beside_the_change_field_is_found(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5"))
    drop.declare(key="id", deleted_when="_change = 'D' OR qyt = '0'")
    drop.project.command("check").expect(2, "qyt")
    drop.declare(deleted_when="_change = 'D' OR qty = '0'")
    drop.project.command("run").expect(2, "needs a key")


def test_a_change_that_is_not_understood_is_noted(drop: Drop) -> None:
    drop.put("a.csv", CHANGES)
    drop.declare(fields=STOCK, key="id")
    drop.project.command("run").expect(0, "a.csv", '"D"', "deleted_when")


def test_another_field_may_be_renamed_to_be_the_change_field(drop: Drop) -> None:
    content = CHANGES.replace("_change", "op")
    rows = drop.load("a.csv", content, fields=STOCK, key="id", rename={"_change": "op"})
    assert rows == [(2, 6), (3, 0), (4, 8)]
