"""However a delimited file was laid out, it gives the clean file's rows."""

import pytest

from tests.files.samples import BODY, CSV, FIELDS, HEADER, ROWS, STOCK, stock
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

FIRST, *OTHERS = BODY.splitlines(keepends=True)
LAYOUTS = {
    "semicolons": CSV.replace(",", ";"),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "byte order mark": "\ufeff" + CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "mixed line ends": CSV.replace("\n", "\r\n", 2),
    "no last line end": CSV.rstrip(),
    "blank lines": "\n" + CSV.replace("\n", "\n\n"),
    "empty rows": HEADER + ",,,\n" + BODY + ",,,\n,,,\n",
    "spaces around values": CSV.replace(",", " , ").replace("\n", " \n"),
    "header in capitals": HEADER.upper() + BODY,
    "header in words": "Id,Part Name,Price,Added\n" + BODY,
    "header with hyphens": HEADER.replace("_", "-") + BODY,
    "header repeated": HEADER + FIRST + HEADER + "".join(OTHERS),
    "another order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CSV.splitlines()),
    "title": "Parts list\nPrinted 1 May, by the stores\n\n" + CSV,
    "title padded by a spreadsheet": "Parts list,,,\n,,,\n" + CSV,
    "title with commas above semicolons": "Parts, all, by id\n" + CSV.replace(",", ";"),
    "separator line": "sep=;\n" + CSV.replace(",", ";"),
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "quoted": '"id","part_name","price","added"\n"1","Bolt","1234.50","2025-03-14"\n'
    '"2","Écrou à œil","0.07","2025-12-31"\n"3","007","",""\n',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(drop: Drop, layout: str) -> None:
    assert drop.load("parts.csv", LAYOUTS[layout], fields=FIELDS) == ROWS
    assert list(drop.columns()) == list(FIELDS)


def test_without_a_header_fields_go_by_position(drop: Drop) -> None:
    assert drop.load("parts.csv", BODY, header=False, fields=FIELDS) == ROWS


def test_skip_drops_lines_that_still_count_in_line_numbers(drop: Drop) -> None:
    content = 'Stock\n"of May\n1,5\n2,x\n'
    keys = {"header": False, "skip": 2, "fields": STOCK, "reject_limit": 1}
    assert drop.load("stock.csv", content, **keys) == [(1, 5)]
    assert drop.rejected_lines() == [4]


def test_a_declared_delimiter_is_the_only_one(drop: Drop) -> None:
    assert drop.load("a.csv", "a,b~c\n1,2~3;4\n", delimiter="~") == [("1,2", "3;4")]


def test_a_file_of_one_column_is_not_split(drop: Drop) -> None:
    assert drop.load("a.csv", "note\na;b\nc|d\n") == [("a;b",), ("c|d",)]


def test_undeclared_fields_are_text_just_as_written(drop: Drop) -> None:
    rows = drop.load("a.csv", "id,Zip Code,note\n1,01234, 1e3 \n", fields={"id": "integer"})
    assert rows == [(1, "01234", " 1e3 ")]
    assert drop.columns() == {"id": "BIGINT", "Zip Code": "VARCHAR", "note": "VARCHAR"}


def test_an_empty_field_is_null_and_a_quoted_one_is_empty_text(drop: Drop) -> None:
    content = 'id,note\n1,\n2,""\n3,NULL\n4," a "\n'
    rows = drop.load("a.csv", content, fields={"id": "integer", "note": "text"})
    assert rows == [(1, None), (2, ""), (3, "NULL"), (4, " a ")]


def test_null_if_names_other_spellings_of_null(drop: Drop) -> None:
    rows = drop.load("a.csv", stock("1,n/a", "2,\\N", "3,0"), fields=STOCK, null_if=["n/a", "\\N"])
    assert rows == [(1, None), (2, None), (3, 0)]


def test_quotes_hold_delimiters_quotes_and_line_ends(drop: Drop) -> None:
    rows = drop.load("a.csv", 'id,note\n1,"a,""b""\r\n\nc"\n2,5" nail\n')
    assert rows == [("1", 'a,"b"\r\n\nc'), ("2", '5" nail')]


def test_a_quote_that_never_closes_swallows_no_rows_in_silence(drop: Drop) -> None:
    drop.refuse("a.csv", 'id,note\n1,a\n2,"b\n3,c\n', "a.csv", "3", "quote")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_stray_quote_does_not_swallow_the_rows_up_to_the_next(drop: Drop, end: str) -> None:
    content = 'id,note\n\n1,"Bob\n2,Al\n3,"Cy"\n4,Di\n'.replace("\n", end)
    rows = drop.load("a.csv", content, reject_limit=1)
    assert rows == [("2", "Al"), ("3", "Cy"), ("4", "Di")]
    assert [(each["line"], each["row"]) for each in drop.rejects()] == [(3, '1,"Bob')]


@pytest.mark.parametrize("row", ['1,"Big" Bob', r'1,"say \"hi\""', '"1\n1","a"b'])
def test_text_after_a_closing_quote_rejects_the_row(drop: Drop, row: str) -> None:
    assert drop.load("a.csv", f"id,note\n{row}\n2,b\n", reject_limit=1) == [("2", "b")]
    [reject] = drop.rejects()
    assert (reject["line"], reject["row"]) == (2, row)
    assert "closing quote" in reject["reason"]


def test_spaces_after_a_closing_quote_are_no_part_of_the_value(drop: Drop) -> None:
    rows = drop.load("a.csv", 'id,note\n"a" ,"b ""c"" "  \n"d","e"\n')
    assert rows == [("a", 'b "c" '), ("d", "e")]


def test_empty_rows_may_be_kept(drop: Drop) -> None:
    rows = drop.load("a.csv", stock("1,5", ",", ""), fields=STOCK, empty_rows="keep")
    assert rows == [(1, 5), (None, None)]


def test_a_blank_header_name_is_a_column_only_if_it_has_values(drop: Drop) -> None:
    drop.load("a.csv", "id,,note,\n1,x,a,\n")
    assert drop.project.query("FROM staging.item") == [{"id": "1", "column2": "x", "note": "a"}]


def test_a_declared_field_that_the_header_lacks_is_named(drop: Drop) -> None:
    drop.refuse("a.csv", "id,quantity\n1,5\n", "a.csv", "qty", fields=STOCK)


def test_a_name_that_the_header_has_twice_is_an_error(drop: Drop) -> None:
    drop.refuse("a.csv", "id,qty,QTY\n1,5,6\n", "a.csv", fields=STOCK)


@pytest.mark.parametrize("content", ["", "id,qty", "id,qty\n"])
def test_a_file_without_rows_is_an_empty_feed(drop: Drop, content: str) -> None:
    assert drop.load("a.csv", content, fields=STOCK) == []
    assert list(drop.columns()) == ["id", "qty"]


def test_quoted_line_ends_survive_in_a_file_of_many_blocks(drop: Drop) -> None:
    count = 300_000
    content = "id,note\n" + "".join(f'{n},"first\n{n},""second"""\n' for n in range(count))
    drop.put("a.csv", content)
    drop.declare(fields={"id": "integer", "note": "text"}, key="id")
    assert drop.run() == (count, 0, 0)
    intact = """SELECT count(*) FROM staging.item WHERE note = e'first\\n' || id || ',"second"'"""
    assert drop.select(intact) == [(count,)]
