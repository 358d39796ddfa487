"""Every format gives the same rows and types, packed or not."""

import pytest

from tests.files.samples import BODY, CSV, FIELDS, HEADER, ROWS, packed, sample, stock
from tests.harness.drop import Drop

pytestmark = pytest.mark.sanitized

EXTENSIONS = ["csv", "tsv", "jsonl", "json", "xml", "xlsx", "parquet"]
TYPES = {"id": "BIGINT", "part_name": "VARCHAR", "price": "DECIMAL(9,2)", "added": "DATE"}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_the_extension_names_the_format(drop: Drop, extension: str) -> None:
    assert drop.load(f"parts.{extension}", sample(extension), fields=FIELDS, key="id") == ROWS
    assert drop.columns() == TYPES
    assert drop.run() == (0, 0, 0)
    drop.project.command("verify").expect(0)


@pytest.mark.parametrize("name", ["csv", "jsonl", "xml", "xlsx", "parquet"])
def test_format_overrides_the_extension(drop: Drop, name: str) -> None:
    assert drop.load("parts.dat", sample(name), format=name, fields=FIELDS) == ROWS


def test_an_extension_may_be_in_capitals(drop: Drop) -> None:
    assert drop.load("PARTS.XML", sample("xml"), fields=FIELDS) == ROWS


@pytest.mark.parametrize("packing", ["gz", "zst"])
@pytest.mark.parametrize("extension", ["csv", "jsonl", "xml"])
def test_packed_files_are_unpacked(drop: Drop, extension: str, packing: str) -> None:
    content = packed(sample(extension), packing)
    assert drop.load(f"parts.{extension}.{packing}", content, fields=FIELDS) == ROWS


@pytest.mark.parametrize("packing", ["gz", "zst"])
def test_packed_files_that_were_concatenated_are_read_to_the_end(drop: Drop, packing: str) -> None:
    content = packed(HEADER.encode(), packing) + packed(BODY.encode(), packing)
    assert drop.load(f"parts.csv.{packing}", content, fields=FIELDS) == ROWS


@pytest.mark.parametrize("packing", ["gz", "zst"])
def test_a_packed_file_that_is_cut_short_loads_nothing(drop: Drop, packing: str) -> None:
    content = packed(stock(*(f"{n},{n * n}" for n in range(50_000))).encode(), packing)
    name = f"stock.csv.{packing}"
    drop.refuse(name, content[: len(content) // 2], name, reject_limit="unlimited")


@pytest.mark.parametrize("extension", ["json", "xml", "xlsx", "parquet"])
def test_a_file_that_is_cut_short_loads_nothing(drop: Drop, extension: str) -> None:
    content, name = sample(extension), f"parts.{extension}"
    drop.refuse(name, content[: len(content) * 3 // 4], name, fields=FIELDS)


@pytest.mark.parametrize("extension", ["jsonl", "xml", "xlsx", "parquet"])
def test_a_file_of_another_format_than_its_name_says_fails(drop: Drop, extension: str) -> None:
    drop.refuse(f"parts.{extension}", CSV, f"parts.{extension}", fields=FIELDS)


def test_one_feed_reads_packed_and_plain_files(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5"))
    drop.put("b.csv.gz", packed(stock("2,6").encode(), "gz"))
    drop.declare("*.csv*")
    drop.run()
    assert drop.rows() == [("1", "5"), ("2", "6")]
