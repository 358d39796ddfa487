"""Which files belong to a feed."""

import pytest

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop

NAMES = ["a.csv", "b.csv", ".c.csv", "d.csv.part", "in/e.csv", "in/may/f.csv", "in/june/g.csv"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("*.csv", ["a.csv", "b.csv"]),
        ("[b-z].cs?", ["b.csv"]),
        ("in/*", ["in/e.csv"]),
        ("in/*/*.csv", ["in/june/g.csv", "in/may/f.csv"]),
        (["a.csv", "*.csv", "in/e.csv"], ["a.csv", "b.csv", "in/e.csv"]),
        (["./a.csv", "a.csv", "in//e.csv", "in/./*.csv"], ["a.csv", "in/e.csv"]),
    ],
)
def test_patterns(drop: Drop, files: str | list[str], expected: list[str]) -> None:
    for name in NAMES:
        drop.put(name, f"name\n{name}\n")
    drop.declare(files, format="csv")
    drop.run()
    assert drop.rows() == [(name,) for name in expected]


@pytest.mark.parametrize("spellings", [("./a.csv", "a.csv"), ("a.csv", "./*.csv")])
def test_a_pattern_spelled_anew_loads_no_file_again(drop: Drop, spellings: tuple[str, str]) -> None:
    drop.put("a.csv", "name\na\n")
    for files in spellings:
        drop.declare(files)
        drop.run()
    assert drop.rows() == [("a",)]


def test_a_source_may_be_a_folder(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5"))
    drop.put("in box/a.csv", stock("2,6"))
    drop.configure(sources={"inbox": "file:in box"})
    drop.declare(source="inbox", fields=STOCK)
    drop.run()
    assert drop.rows() == [(2, 6)]


def test_with_no_file_declared_fields_make_an_empty_feed(drop: Drop) -> None:
    drop.declare("stock*.csv", fields=STOCK, key="id")
    drop.project.command("run").expect(0, "stock*.csv")
    assert list(drop.columns()) == ["id", "qty"]
    drop.put("stock1.csv", stock("1,5"))
    assert drop.run() == (1, 0, 0)


def test_with_no_file_and_no_fields_the_step_fails(drop: Drop) -> None:
    drop.declare("stock*.csv")
    drop.fail("stock*.csv")
