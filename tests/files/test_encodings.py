"""Encodings are declared, never guessed."""

import gzip

import pytest

from tests.files.samples import CSV, FIELDS, JSON_LINES, ROWS, XML, sample
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized


# In both, the second byte of some of these characters is that of `|` or `\`.
@pytest.mark.parametrize(
    ("encoding", "number", "name", "value"),
    [("GBK", "编号", "名称", "自行车億乗"), ("Big5", "編號", "名稱", "四川許功蓋")],
)
def test_chinese_names_and_values(
    drop: Drop, encoding: str, number: str, name: str, value: str
) -> None:
    content = f"{name}|{number}\r\n{value}|1\r\n".encode(encoding)
    fields = {number: "integer", name: "text"}
    assert drop.load("产品.csv", content, encoding=encoding, fields=fields, key=number) == [
        (1, value)
    ]
    assert list(drop.columns()) == [number, name]


@pytest.mark.parametrize("encoding", ["windows-1252", "ISO-8859-15", "UTF-16", "utf-16be"])
def test_a_declared_encoding(drop: Drop, encoding: str) -> None:
    assert drop.load("a.csv", CSV.encode(encoding), encoding=encoding, fields=FIELDS) == ROWS


def test_json_in_a_declared_encoding(drop: Drop) -> None:
    content = JSON_LINES.encode("UTF-16")
    assert drop.load("a.jsonl", content, encoding="UTF-16", fields=FIELDS) == ROWS


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16"])
def test_xml_declares_its_own_encoding(drop: Drop, encoding: str) -> None:
    assert (
        drop.load("a.xml", XML.replace("UTF-8", encoding).encode(encoding), fields=FIELDS) == ROWS
    )


@pytest.mark.parametrize(
    ("name", "text", "line"), [("a.csv", CSV, 3), ("a.jsonl", JSON_LINES, 2), ("a.xml", XML, 4)]
)
def test_other_bytes_fail_the_step_whatever_the_reject_limit(
    drop: Drop, name: str, text: str, line: int
) -> None:
    content = text.encode("windows-1252")
    drop.refuse(name, content, name, "encoding", f"line {line}", reject_limit="unlimited")


@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16LE"])
def test_undeclared_utf16_is_not_read_as_ascii(drop: Drop, encoding: str) -> None:
    drop.refuse("a.csv", "id,qty\n1,5\n".encode(encoding), "encoding")


def test_bytes_outside_a_declared_encoding_name_their_line(drop: Drop) -> None:
    drop.refuse("a.csv", b"id,name\n1,a\n2,\x81\n", "encoding", "line 3", encoding="GBK")


def test_a_utf8_mark_contradicts_another_declared_encoding(drop: Drop) -> None:
    drop.refuse("a.csv", CSV.encode("utf-8-sig"), "encoding", encoding="windows-1252")


@pytest.mark.parametrize("encoding", ["UTF-8", "GBK"])
def test_characters_survive_in_a_file_of_many_blocks(drop: Drop, encoding: str) -> None:
    name = "自行车" * 20
    drop.put("a.csv", ("id,name\n" + f"12,{name}\n" * 100_000).encode(encoding))
    drop.declare(encoding=encoding)
    drop.run()
    assert drop.select("SELECT name, count(*) FROM staging.item GROUP BY 1") == [(name, 100_000)]


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (sample("xlsx"), "format: xlsx"),
        (sample("parquet"), "format: parquet"),
        (gzip.compress(b"id\n1\n"), ".gz"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as .xlsx"),
    ],
    ids=["xlsx", "parquet", "gzip", "xls"],
)
def test_a_file_that_is_no_text_is_told_for_what_it_is(
    drop: Drop, content: bytes, remedy: str
) -> None:
    drop.refuse("a.dat", content, remedy)
