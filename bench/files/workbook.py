"""A spreadsheet of the orders. openpyxl writes its frame, but would take minutes over the rows."""

import io
import shutil
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from bench.files import orders

_SHEET = "xl/worksheets/sheet1.xml"

# The SQL for one row. Style 1 is that of the frame's only time.
ROW = """printf('<row r="%d"><c><v>%d</v></c><c><v>%d</v></c>'
    || '<c t="inlineStr"><is><t>%s</t></is></c><c t="inlineStr"><is><t>%s</t></is></c>'
    || '<c s="1"><v>%s</v></c><c><v>%s</v></c></row>',
    order_number + 1, order_number, customer_number, city, reference,
    (25569 + epoch(ordered_at) / 86400)::text, amount::text)"""


def pack(rows: Path, path: Path) -> None:
    """Writes a workbook around a file of `ROW`s, in a process of its own."""
    with ProcessPoolExecutor(max_workers=1) as pool:
        pool.submit(_pack, rows, path).result()


def _pack(rows: Path, path: Path) -> None:
    with ZipFile(_frame()) as frame, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in frame.namelist():
            if name != _SHEET:
                book.writestr(name, frame.read(name))
        sheet = frame.read(_SHEET)
        with book.open(_SHEET, "w") as output, rows.open("rb") as lines:
            output.write(sheet[: sheet.index(b'<row r="2"')])
            shutil.copyfileobj(lines, output)
            output.write(sheet[sheet.index(b"</sheetData>") :])


def _frame() -> io.BytesIO:
    import openpyxl  # type: ignore[import-untyped]

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("orders")
    sheet.append(list(orders.FIELDS))
    sheet.append([datetime(2025, 1, 1, 12)])
    content = io.BytesIO()
    book.save(content)
    return content
