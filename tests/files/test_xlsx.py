"""Spreadsheets: a cell's value counts, and its style only says whether that is a time."""

from datetime import date, datetime
from decimal import Decimal

import openpyxl  # type: ignore[import-untyped]
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904  # type: ignore[import-untyped]

from tests.files.samples import FIELDS, ROWS, STOCK, saved, workbook
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

TWO_SHEETS = workbook(May=[["id", "qty"], [1, 5]], June=[["id", "qty"], [2, 6]])


def test_the_first_sheet_is_the_default(drop: Drop) -> None:
    assert drop.load("a.xlsx", TWO_SHEETS, fields=STOCK) == [(1, 5)]


def test_sheet_names_another(drop: Drop) -> None:
    assert drop.load("a.xlsx", TWO_SHEETS, fields=STOCK, sheet="June") == [(2, 6)]


def test_a_missing_sheet_is_named_beside_those_that_exist(drop: Drop) -> None:
    drop.refuse("a.xlsx", TWO_SHEETS, "July", "June", fields=STOCK, sheet="July")


def test_a_title_a_margin_and_empty_rows_do_not_matter(drop: Drop) -> None:
    header = ["Added", "Price", "Part Name", "ID"]
    rows = [[None, *row] for row in (["Parts"], [], header, [], *(row[::-1] for row in ROWS))]
    assert drop.load("a.xlsx", workbook(parts=rows), fields=FIELDS) == ROWS


def test_without_a_header_fields_go_by_position(drop: Drop) -> None:
    assert drop.load("a.xlsx", workbook(parts=ROWS), header=False, fields=FIELDS) == ROWS


def test_undeclared_cells_are_text(drop: Drop) -> None:
    content = workbook(s=["abcde", [7, 0.1, "007", date(2025, 3, 4), "a & <b>"]])
    assert drop.load("a.xlsx", content) == [("7", "0.1", "007", "2025-03-04", "a & <b>")]


def test_numbers_are_not_ambiguous_and_lose_their_binary_noise(drop: Drop) -> None:
    content = workbook(s=[["a", "b", "c"], [1.234, 1.1 * 3, True]])
    fields = {"a": "double", "b": "decimal(9,2)", "c": "boolean"}
    rows = drop.load("a.xlsx", content, fields=fields, decimal=",")
    assert rows == [(1.234, Decimal("3.30"), True)]


@pytest.mark.parametrize("from_1904", [False, True])
def test_times_follow_the_workbooks_calendar(drop: Drop, from_1904: bool) -> None:
    book = openpyxl.Workbook()
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    row = (date(2025, 3, 4), datetime(2025, 3, 4, 23, 59, 58))
    book.active.append(["day", "at"])
    book.active.append(row)
    book.active["A2"].number_format = "mm-dd-yy"
    fields = {"day": {"type": "date", "format": "%d/%m/%Y"}, "at": "timestamp"}
    assert drop.load("a.xlsx", saved(book), fields=fields) == [row]


def test_a_style_with_letters_in_quotes_is_no_date(drop: Drop) -> None:
    book = openpyxl.Workbook()
    book.active.append(["span"])
    book.active.append([30])
    book.active["A2"].number_format = '[Red]0 "days"'
    assert drop.load("a.xlsx", saved(book)) == [("30",)]


def test_error_cells_and_bad_values_are_rejected_by_row_number(drop: Drop) -> None:
    content = workbook(s=[["id", "qty"], [1, 5], [], [2, "#DIV/0!"], [3, "a, b"]])
    assert drop.load("a.xlsx", content, fields=STOCK, reject_limit=2) == [(1, 5)]
    rejects = drop.rejects()
    assert [(each["line"], each["row"]) for each in rejects] == [(4, "2,#DIV/0!"), (5, '3,"a, b"')]
    assert all("qty" in each["reason"] for each in rejects)


def test_a_formula_without_a_saved_result_is_not_read_as_null(drop: Drop) -> None:
    drop.refuse("a.xlsx", workbook(s=[["id", "qty"], [1, "=A2*2"]]), "formula", fields=STOCK)
