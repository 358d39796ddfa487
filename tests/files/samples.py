"""The same three rows in every format, and the means to make other files."""

import gzip
import io
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl  # type: ignore[import-untyped]

from tools.postgres_server import program

FIELDS = {"id": "integer", "part_name": "text", "price": "decimal(9,2)", "added": "date"}
ROWS = [
    (1, "Bolt", Decimal("1234.50"), date(2025, 3, 14)),
    (2, "Écrou à œil", Decimal("0.07"), date(2025, 12, 31)),
    (3, "007", None, None),
]
HEADER = "id,part_name,price,added\n"
BODY = "1,Bolt,1234.50,2025-03-14\n2,Écrou à œil,0.07,2025-12-31\n3,007,,\n"
CSV = HEADER + BODY
JSON_LINES = """\
{"id": 1, "part_name": "Bolt", "price": 1234.50, "added": "2025-03-14"}
{"id": 2, "part_name": "Écrou à œil", "price": 0.07, "added": "2025-12-31"}
{"id": 3, "part_name": "007", "price": null}
"""
XML = """\
<?xml version="1.0" encoding="UTF-8"?>
<parts>
<part id="1"><part_name>Bolt</part_name><price>1234.50</price><added>2025-03-14</added></part>
<part id="2"><part_name>Écrou à œil</part_name><price>0.07</price><added>2025-12-31</added></part>
<part id="3"><part_name>007</part_name><price/></part>
</parts>
"""

# For tests whose subject is not the format.
STOCK = {"id": "integer", "qty": "integer"}


def stock(*lines: str) -> str:
    return "".join(f"{line}\n" for line in ("id,qty", *lines))


def unquoted(exported: bytes) -> str:
    """An exported CSV file, for tests to which its quotes do not matter."""
    return exported.decode().replace('"', "")


def workbook(**sheets: Iterable[Sequence[object]]) -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    return saved(book)


def saved(book: openpyxl.Workbook) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def parquet(query: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
        path = Path(folder) / "rows.parquet"
        connection.execute(f"COPY ({query}) TO '{path}'")
        return path.read_bytes()


def packed(content: bytes, extension: str) -> bytes:
    return gzip.compress(content, 1) if extension == "gz" else _zstd(content)


def unpacked(content: bytes, extension: str) -> bytes:
    return gzip.decompress(content) if extension == "gz" else _zstd(content, "-d")


def _zstd(content: bytes, *options: str) -> bytes:
    return subprocess.check_output([program("zstd"), "-q", *options], input=content)


def sample(extension: str) -> bytes:
    """`ROWS` as a file of that kind."""
    match extension:
        case "xlsx":
            return workbook(parts=[list(FIELDS), *ROWS])
        case "parquet":
            return parquet("""
                FROM (VALUES (1::bigint, 'Bolt', 1234.50::decimal(9, 2), date '2025-03-14'),
                             (2, 'Écrou à œil', 0.07, date '2025-12-31'),
                             (3, '007', NULL, NULL)) AS parts(id, part_name, price, added)
            """)
    texts = {
        "csv": CSV,
        "tsv": CSV.replace(",", "\t"),
        "jsonl": JSON_LINES,
        "json": "[\n" + ",\n".join(JSON_LINES.splitlines()) + "\n]\n",
        "xml": XML,
    }
    return texts[extension].encode()
