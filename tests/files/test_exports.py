"""What an export writes, and when."""

import json
from pathlib import Path
from typing import Any

import pytest

from tests.files.samples import STOCK, stock, unpacked, unquoted
from tests.harness.drop import Drop


def export(drop: Drop, to: str = "out/stock.csv", **keys: Any) -> Path:
    """Declares an export of `item`, and returns its path."""
    drop.configure(exports={"out": {"from": "item", "to": to, **keys}})
    return drop.project.folder / to


def load(drop: Drop, *lines: str) -> None:
    drop.load("a.csv", stock(*lines), fields=STOCK, key="id")


def names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir())


def body(path: Path) -> list[str]:
    return sorted(unquoted(path.read_bytes()).splitlines()[1:])


def test_csv_tells_null_from_empty_text(drop: Drop) -> None:
    path = export(drop)
    drop.load("a.csv", 'id,a,b,c\n1,,"","x,""y"""\n', fields={"id": "integer"})
    assert path.read_text().splitlines()[1:] == ['1,,"","x,""y"""']


def test_json_lines_have_json_types(drop: Drop) -> None:
    path = export(drop, "stock.jsonl")
    fields = {"id": "integer", "ok": "boolean", "day": "date"}
    drop.load("a.csv", "id,ok,day,note\n1,yes,14.03.2025,\n", fields=fields)
    assert json.loads(path.read_text()) == {"id": 1, "ok": True, "day": "2025-03-14", "note": None}


@pytest.mark.parametrize("packing", ["gz", "zst"])
def test_text_may_be_packed(drop: Drop, packing: str) -> None:
    path = export(drop, f"stock.tsv.{packing}")
    load(drop, "1,5")
    assert unquoted(unpacked(path.read_bytes(), packing)) == "id\tqty\n1\t5\n"


def test_format_overrides_the_extension(drop: Drop) -> None:
    path = export(drop, "stock.dat", format="csv")
    load(drop, "1,5")
    assert unquoted(path.read_bytes()) == stock("1,5")


def test_an_export_is_a_step(drop: Drop) -> None:
    export(drop)
    load(drop, "1,5", "2,6")
    tasks = {task["name"]: task for task in drop.project.rows("status")}
    assert [tasks["out"][key] for key in ("kind", "status", "rows")] == ["export", "ok", 2]


def test_it_is_written_only_when_there_is_a_reason(drop: Drop) -> None:
    path = export(drop)
    load(drop, "1,5")

    def is_written_by(command: str) -> bool:
        before = path.stat().st_mtime_ns
        drop.project.command(command).expect(0)
        return path.stat().st_mtime_ns != before

    assert not is_written_by("run")
    assert is_written_by("rebuild")
    drop.put("a.csv", stock("1,6"))
    assert not any(map(is_written_by, ["check", "plan", "verify"]))
    assert is_written_by("run")
    path.unlink()
    drop.run()
    assert (unquoted(path.read_bytes()), names(path.parent)) == (stock("1,6"), ["stock.csv"])


def test_a_failed_input_leaves_the_export_as_it_was(drop: Drop) -> None:
    path = export(drop)
    load(drop, "1,5")
    drop.put("a.csv", stock("1,6", "2,x"))
    drop.fail()
    assert unquoted(path.read_bytes()) == stock("1,5")


def test_a_failed_export_is_written_by_the_next_run(drop: Drop) -> None:
    path = export(drop)
    obstacle = drop.put("out", "a file where the folder should be")
    drop.put("a.csv", stock("1,5"))
    drop.declare(fields=STOCK)
    assert [step["status"] for step in drop.fail("out").rows()] == ["ok", "failed"]
    obstacle.unlink()
    drop.run()
    assert unquoted(path.read_bytes()) == stock("1,5")


def test_parts_share_the_rows_and_a_key_stays_in_its_part(drop: Drop) -> None:
    folder = export(drop, parts=2).parent
    lines = [f"{n},1" for n in range(100)]
    load(drop, *lines)
    assert names(folder) == ["stock-1.csv", "stock-2.csv"]
    first, last = body(folder / "stock-1.csv"), body(folder / "stock-2.csv")
    assert first and last and sorted(first + last) == sorted(lines)
    load(drop, "100,1", *reversed(lines))
    assert set(first) <= set(body(folder / "stock-1.csv"))


def test_the_files_of_an_earlier_number_of_parts_are_removed(drop: Drop) -> None:
    drop.put("out/stock-notes.csv", "someone else's")
    for parts, expected in [(3, ["-1", "-2", "-3"]), (2, ["-1", "-2"]), (1, [""])]:
        folder = export(drop, parts=parts).parent
        load(drop, "1,5")
        assert names(folder) == sorted(f"stock{part}.csv" for part in [*expected, "-notes"])


def test_changes_only_writes_a_numbered_file_for_each_run_with_changes(drop: Drop) -> None:
    folder = export(drop, changes_only=True).parent
    load(drop, "1,5", "2,6", "3,7")
    drop.run()
    load(drop, "1,5", "2,9", "4,8")
    assert names(folder) == ["stock-000001.csv", "stock-000002.csv"]
    assert unquoted((folder / "stock-000001.csv").read_bytes()).startswith("id,qty,_change\n")
    assert body(folder / "stock-000001.csv") == ["1,5,insert", "2,6,insert", "3,7,insert"]
    assert body(folder / "stock-000002.csv") == ["2,9,update", "3,,delete", "4,8,insert"]


def test_changes_only_catches_up_with_the_net_change_after_a_pause(drop: Drop) -> None:
    folder = export(drop, changes_only=True).parent
    load(drop, "1,5", "2,6")
    drop.project.command("pause", "out").expect(0)
    load(drop, "1,6", "2,6", "3,7")
    load(drop, "1,7", "2,6")
    drop.project.command("resume", "out").expect(0)
    drop.run()
    assert body(folder / "stock-000002.csv") == ["1,7,update"]


def test_change_files_that_were_collected_are_not_written_again(drop: Drop) -> None:
    folder = export(drop, changes_only=True).parent
    load(drop, "1,5")
    (folder / "stock-000001.csv").unlink()
    load(drop, "1,5", "2,6")
    assert names(folder) == ["stock-000002.csv"]
    assert body(folder / "stock-000002.csv") == ["2,6,insert"]


def test_changes_only_needs_a_key(drop: Drop) -> None:
    export(drop, changes_only=True)
    drop.put("a.csv", stock("1,5"))
    drop.declare()
    result = drop.project.command("run")
    assert result.status in (1, 2) and "key" in result.stderr, str(result)


@pytest.mark.parametrize(
    ("to", "keys"),
    [("a.csv", {}), ("out/../b.csv", {"parts": 2}), ("b.csv", {"changes_only": True})],
)
def test_it_never_writes_what_its_own_feed_loads(drop: Drop, to: str, keys: dict[str, Any]) -> None:
    delivered = drop.put("a.csv", stock("1,5"))
    drop.declare("*.csv", key="id")
    export(drop, to, **keys)
    drop.project.command("run").expect(2, "its own feed item")
    assert delivered.read_text() == stock("1,5")
    assert list(drop.project.folder.glob("*.csv")) == [delivered]


def test_two_exports_cannot_share_a_file(drop: Drop) -> None:
    load(drop, "1,5")
    one = {"from": "item", "to": "out/x.csv"}
    drop.configure(exports={"one": one, "other": one | {"to": "./out/x.csv"}})
    drop.project.command("run").expect(2, "one and other both write")
    drop.configure(exports={"one": one, "other": one | {"changes_only": True}})
    drop.run()
    assert names(drop.project.folder / "out") == ["x-000001.csv", "x.csv"]
