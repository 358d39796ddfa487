"""Writes the orders in each format, without tidemark."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from bench import duck
from bench.files import orders, workbook

_WIDTHS = dict(zip(orders.FIELDS, (10, 8, 12, 12, 20, 10), strict=True))


def write(path: Path, count: int) -> None:
    rows = f"({orders.query(count)})"
    match path.name:
        case "flawed.csv":
            amount = f"CASE WHEN {orders.IS_FLAWED} THEN 'unknown' ELSE amount::text END"
            duck.execute(f"COPY (SELECT * REPLACE ({amount} AS amount) FROM {rows}) TO '{path}'")
        case "orders.dat":
            cells = (f"lpad({name}::text, {width}, ' ')" for name, width in _WIDTHS.items())
            _write_lines(path, rows, " || ".join(cells))
        case "orders.xml":
            cells = (f"'<{name}>' || {name} || '</{name}>'" for name in orders.FIELDS)
            line = f"'<order>' || {' || '.join(cells)} || '</order>'"
            _write_lines(path, rows, line, ", PREFIX '<orders>', SUFFIX '</orders>'")
        case "orders.xlsx":
            lines = path.with_suffix(".rows")
            _write_lines(lines, rows, workbook.ROW)
            workbook.pack(lines, path)
            lines.unlink()
        case _:
            duck.execute(f"COPY {rows} TO '{path}'")


def good_rows(path: Path, count: int) -> str:
    """The rows that a load of that file must come to, as SQL."""
    condition = f" WHERE NOT {orders.IS_FLAWED}" if path.name == "flawed.csv" else ""
    return f"({orders.query(count)}){condition}"


def feed_keys(path: Path) -> dict[str, Any]:
    """What a feed must be told about that file."""
    if path.suffix == ".parquet":
        return {}
    if path.suffix != ".dat":
        return {"fields": orders.FIELDS}
    fields = {
        name: {"type": orders.FIELDS[name], "position": f"{end - width + 1}-{end}"}
        for (name, width), end in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
    }
    return {"format": "fixed", "fields": fields}


def _write_lines(path: Path, rows: str, line: str, more_options: str = "") -> None:
    options = f"FORMAT csv, HEADER false, QUOTE '', DELIMITER '|'{more_options}"
    duck.execute(f"COPY (SELECT {line} FROM {rows}) TO '{path}' ({options})")
