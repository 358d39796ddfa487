"""Spellings of numbers, dates and truth values: read if they mean one thing, else rejected."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import pytest

from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

MARCH_14 = date(2025, 3, 14)
EVENING = datetime(2025, 3, 14, 21, 5)


def read(drop: Drop, field: object, texts: Sequence[str], **keys: Any) -> dict[str, Any]:
    """What each text gives as a value of a column: that value, or the reason for its reject."""
    content = "n\tvalue\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    fields = {"n": "integer", "value": field}
    rows = drop.load("a.tsv", content, fields=fields, reject_limit="unlimited", **keys)
    results = {n: value for n, value in rows}
    results |= {reject["line"] - 2: reject["reason"] for reject in drop.rejects()}
    return {text: results[n] for n, text in enumerate(texts)}


def assert_read(drop: Drop, field: object, expected: Mapping[str, object], **keys: Any) -> None:
    assert read(drop, field, list(expected), **keys) == expected


def assert_rejected(drop: Drop, field: object, texts: list[str], word: str, **keys: Any) -> None:
    results = read(drop, field, texts, **keys)
    assert {text: result for text, result in results.items() if word not in str(result)} == {}


def test_integers(drop: Drop) -> None:
    expected = {"007": 7, "+7": 7, "-7": -7, "7-": -7, "(7)": -7, "7.0": 7, "7,00": 7}
    expected |= {"1 234": 1234, "1\u00a0234": 1234, "1,234,567": 1234567, "1.234.567": 1234567}
    expected |= {str(number): number for number in (2**63 - 1, -(2**63))}
    assert_read(drop, "integer", expected)


def test_what_is_no_integer(drop: Drop) -> None:
    texts = ["12x", "1.5", "0x10", "-", "--1", "1 2", "1,23,4", "(-1)", "NaN", str(2**63)]
    assert_rejected(drop, "integer", texts, "value")


@pytest.mark.parametrize(
    "texts",
    [
        ["1234.5", "1234.50", "1234.50000", "1,234.5", "1 234.5", "1'234.50", "1.2345E3"],
        ["1234,5", "1.234,5", "1 234,50", "1\u202f234,5", "+1234,5"],
    ],
    ids=["points", "commas"],
)
def test_decimals(drop: Drop, texts: list[str]) -> None:
    assert_read(drop, "decimal(9,2)", dict.fromkeys(texts, Decimal("1234.5")))


def test_negative_decimals(drop: Drop) -> None:
    texts = ["-0.5", "-.5", "(0.50)", "0.5-", "\u22120.5", "-5.000E-01"]
    assert_read(drop, "decimal(9,2)", dict.fromkeys(texts, Decimal("-0.5")))


def test_digits_are_never_rounded_away(drop: Drop) -> None:
    assert_rejected(drop, "decimal(5,2)", ["0.125", "1.0001", "1000", "1e-3", "1e3"], "value")


def test_doubles(drop: Drop) -> None:
    expected = {"0.1": 0.1, "1.234": 1.234, "-2.5e-300": -2.5e-300, "1,234.5": 1234.5}
    assert_read(drop, "double", expected | {"Infinity": float("inf"), "-inf": float("-inf")})


@pytest.mark.parametrize("field", ["integer", "decimal(9,2)", "decimal(9,3)", "double"])
def test_an_ambiguous_number_names_the_setting_that_decides(drop: Drop, field: str) -> None:
    assert_rejected(drop, field, ["1,234", "-12,000"], "`decimal")


def test_a_point_is_ambiguous_where_the_type_has_fewer_than_three_places(drop: Drop) -> None:
    assert_rejected(drop, "decimal(9,2)", ["1.234", "1.000"], "`decimal")


def test_a_point_is_ambiguous_among_decimal_commas(drop: Drop) -> None:
    drop.refuse("a.csv", "n;x\n1;1.234\n2;2,5\n", "1.234", "`decimal", fields={"x": "double"})


@pytest.mark.parametrize(("mark", "other"), [(".", ","), (",", ".")])
def test_decimal_decides(drop: Drop, mark: str, other: str) -> None:
    expected = {f"1{mark}234": Decimal("1.234"), f"1{other}234": Decimal(1234)}
    assert_read(drop, "decimal(9,3)", expected, decimal=mark)


@pytest.mark.parametrize(("mark", "text"), [(".", "1,5"), (",", "1.5")])
def test_a_number_that_contradicts_decimal_is_rejected(drop: Drop, mark: str, text: str) -> None:
    assert_rejected(drop, "double", [text], "value", decimal=mark)


def test_booleans(drop: Drop) -> None:
    true = dict.fromkeys(["true", "TRUE", "t", "Yes", "Y", "1"], True)
    false = dict.fromkeys(["false", "False", "F", "no", "n", "0"], False)
    assert_read(drop, "boolean", {**true, **false})


def test_what_is_no_boolean(drop: Drop) -> None:
    assert_rejected(drop, "boolean", ["2", "maybe", "truely"], "value")


def test_dates(drop: Drop) -> None:
    texts = ["2025-03-14", "20250314", "2025/3/14", "14.03.2025", "14.3.2025", "2025年3月14日"]
    texts += ["14 March 2025", "14-MAR-2025", "Mar 14, 2025", "14/03/2025", "3/14/2025"]
    texts += ["2025-03-14 00:00:00", "2025-03-14T00:00:00"]
    assert_read(drop, "date", dict.fromkeys(texts, MARCH_14) | {"03/03/2025": date(2025, 3, 3)})


def test_what_is_no_date(drop: Drop) -> None:
    texts = ["2025-02-29", "2025-13-01", "0000-00-00", "31/31/2025", "45730", "2025-03-14 09:30"]
    assert_rejected(drop, "date", texts, "value")


@pytest.mark.parametrize("field", ["date", "timestamp"])
def test_an_ambiguous_date_names_the_setting_that_decides(drop: Drop, field: str) -> None:
    assert_rejected(drop, field, ["03/04/2026", "3-4-2026", "03/04/05"], "`format")


@pytest.mark.parametrize(("pattern", "month", "day"), [("%d/%m/%Y", 4, 3), ("%m/%d/%Y", 3, 4)])
def test_format_decides(drop: Drop, pattern: str, month: int, day: int) -> None:
    expected = dict.fromkeys(["03/04/2026", "3/4/2026"], date(2026, month, day))
    assert_read(drop, {"type": "date", "format": pattern}, expected)


def test_a_date_that_contradicts_format_is_rejected(drop: Drop) -> None:
    texts = ["03/14/2026", "30/02/2026", "03/04/2026 x", "03/04/26"]
    assert_rejected(drop, {"type": "date", "format": "%d/%m/%Y"}, texts, "value")


def test_timestamps(drop: Drop) -> None:
    texts = ["2025-03-14 21:05", "2025-03-14T21:05:00", "14.03.2025 21:05", "3/14/2025 9:05 PM"]
    expected = dict.fromkeys(texts, EVENING) | {
        "2025-03-14": datetime(2025, 3, 14),
        "3/14/2025 12:05:00 AM": datetime(2025, 3, 14, 0, 5),
        "2025-03-14 21:05:00.000123": EVENING.replace(microsecond=123),
    }
    assert_read(drop, "timestamp", expected)


def test_a_timestamp_with_an_offset_is_moved_to_the_projects_zone(drop: Drop) -> None:
    drop.configure(timezone="Europe/Berlin")
    assert_read(drop, "timestamp", {"2025-03-14T22:05:00+02:00": EVENING})


def test_format_reads_fractions_of_a_second(drop: Drop) -> None:
    field = {"type": "timestamp", "format": "%Y%m%d-%H.%M.%S.%f"}
    assert_read(drop, field, {"20250314-21.05.00.25": EVENING.replace(microsecond=250_000)})


def test_instants_without_an_offset_are_in_the_projects_zone(drop: Drop) -> None:
    drop.configure(timezone="Europe/Berlin")
    texts = ["2025-03-14T21:05:00Z", "2025-03-15 05:05+08:00", "2025-03-14 16:05:00-05"]
    expected = dict.fromkeys([*texts, "2025-03-14 22:05"], EVENING.replace(tzinfo=UTC))
    assert_read(drop, "timestamptz", expected)


def test_a_source_has_a_zone_of_its_own(drop: Drop) -> None:
    drop.configure(sources={"here": {"url": "file:.", "timezone": "Asia/Shanghai"}})
    expected = {"2025-03-15 05:05": EVENING.replace(tzinfo=UTC)}
    assert_read(drop, "timestamptz", expected, source="here")


def test_text_keeps_what_looks_like_something_else(drop: Drop) -> None:
    texts = ["007", "1e5", "1,234", "03/04/2026", "NULL", "NA", "=A1", "\\N"]
    assert_read(drop, "text", {text: text for text in texts})
