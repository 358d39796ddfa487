"""Fixed-width files: positions are bytes, from 1, both ends included."""

import pytest

from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

FIXED = {
    "format": "fixed",
    "fields": {
        "id": {"type": "integer", "position": "1-3"},
        "name": {"type": "text", "position": "4-11"},
        "qty": {"type": "integer", "position": "13-15"},
    },
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_fields_are_cut_out_and_trimmed(drop: Drop, line_end: str) -> None:
    lines = ["001Bolt    x 12", "", "  2Wing nut-  7", "  3            "]
    rows = drop.load("a.dat", line_end.join(lines) + line_end, **FIXED)
    assert rows == [(1, "Bolt", 12), (2, "Wing nut", 7), (3, None, None)]


@pytest.mark.parametrize("encoding", ["UTF-8", "GBK", "Big5"])
def test_positions_count_the_bytes_of_the_encoding(drop: Drop, encoding: str) -> None:
    content = b"001" + "螺栓".encode(encoding).ljust(9) + b" 12\n"
    assert drop.load("a.dat", content, encoding=encoding, **FIXED) == [(1, "螺栓", 12)]


def test_a_position_inside_a_character_is_no_silent_misread(drop: Drop) -> None:
    drop.refuse("a.dat", "001Bolt   é 12\n", "a.dat", **FIXED)


def test_a_header_is_passed_over_when_declared(drop: Drop) -> None:
    content = "id name     qty\n001Bolt      12\n"
    assert drop.load("a.dat", content, header=True, **FIXED) == [(1, "Bolt", 12)]


def test_bad_values_and_short_lines_are_rejected(drop: Drop) -> None:
    content = "001Bolt      12\n002Nut      two\n003Pin\n"
    assert drop.load("a.dat", content, reject_limit=2, **FIXED) == [(1, "Bolt", 12)]
    bad_value, short = drop.rejects()
    assert (bad_value["line"], bad_value["row"]) == (2, "002Nut      two")
    assert "qty" in bad_value["reason"]
    assert (short["line"], short["row"]) == (3, "003Pin")


def test_short_lines_get_nulls_when_kept(drop: Drop) -> None:
    assert drop.load("a.dat", "003Pin\n", missing_fields="keep", **FIXED) == [(3, "Pin", None)]
