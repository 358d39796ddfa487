"""Public collections of delimited files, compared with their known rows or with Python's reader."""

import csv
import json
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from tests.datasets.folders import data_set
from tests.harness.drop import Drop, Rows, assert_same_rows

SPECTRUM = [
    *("comma_in_quotes", "empty", "empty_crlf", "escaped_quotes", "json", "newlines"),
    *("newlines_crlf", "quotes_and_newlines", "simple", "simple_crlf", "utf8"),
]
WINDOWS = {"encoding": "windows-1252"}
CSVW: dict[str, dict[str, Any]] = {
    "2010_Occupations.csv": {},
    "637050_ENTEBBE_tmx.txt": {"format": "csv", "delimiter": "\t", "skip": 9, "header": False},
    "EG.csv": {},
    "HEFCE_organogram_junior_data_31032011.csv": WINDOWS,
    "HXL_3W_samples_draft_Multilingual.csv": {},
    "cambornedata.csv": {"skip": 5},
    "countries.csv": {},
    "country-groups.csv": {},
    "mth-10-january-2014.csv": WINDOWS | {"skip": 2},
    "open_data_-_banes_public_toilets_-_15.09.14_-v3-2.csv": {},
    "soc_structure_2010.csv": {"skip": 11},
    "test-utf8.csv": {},
    "test-utf8-bom.csv": {},
    "test-utf16.csv": {"encoding": "UTF-16LE"},
    "test-utf16-bom.csv": {"encoding": "UTF-16"},
    "test051.csv": {"skip": 2},
    "tree-ops-ext.csv": {},
    "tree-ops.tsv": {"delimiter": "\t"},
    "unemployment.csv": {"missing_fields": "keep"},
    "unicode-nfc.csv": {},
}
ALIGNED = "methane_molecular_structure_xyz_20140911.csv"


def load(drop: Drop, name: str, **keys: Any) -> Rows:
    return drop.load(name, (data_set("csvw") / name).read_bytes(), **keys)


def rows_by_python(path: Path, keys: dict[str, Any]) -> Rows:
    """Without empty rows, and without columns that have neither a name nor a value."""
    with path.open(encoding=keys.get("encoding", "utf-8-sig"), newline="") as file:
        lines = file.readlines()[keys.get("skip", 0) :]
    records = list(
        csv.reader(lines, delimiter=keys.get("delimiter", ","), quoting=csv.QUOTE_NOTNULL)
    )
    width = len(records[0])
    padded = [record + [None] * (width - len(record)) for record in records if any(record)]
    used = [n for n in range(width) if any((record[n] or "").strip() for record in padded)]
    rows = [tuple(record[n] for n in used) for record in padded]
    return rows[1:] if keys.get("header", True) else rows


@pytest.mark.parametrize("name", SPECTRUM)
def test_csv_spectrum(drop: Drop, name: str) -> None:
    folder = data_set("csv-spectrum")
    rows = drop.load("a.csv", (folder / "csvs" / f"{name}.csv").read_bytes())
    expected = json.loads((folder / "json" / f"{name}.json").read_text())
    assert list(drop.columns()) == list(expected[0])
    assert_same_rows(rows, [tuple(row.values()) for row in expected])


def test_every_file_of_the_collections_is_listed() -> None:
    assert {path.stem for path in (data_set("csv-spectrum") / "csvs").iterdir()} == set(SPECTRUM)
    names = {path.name for path in data_set("csvw").iterdir() if path.suffix not in ("", ".md")}
    assert names == {*CSVW, ALIGNED}


@pytest.mark.parametrize("name", CSVW)
def test_csvw(drop: Drop, name: str) -> None:
    expected = rows_by_python(data_set("csvw") / name, CSVW[name])
    assert_same_rows(load(drop, name, **CSVW[name]), expected)


def test_a_file_aligned_with_spaces(drop: Drop) -> None:
    axes = {"x": "2-17", "y": "18-33", "z": "34-49"}
    fields = {"atom": {"type": "text", "position": "1-1"}}
    fields |= {axis: {"type": "double", "position": span} for axis, span in axes.items()}
    rows = load(drop, ALIGNED, format="fixed", skip=2, fields=fields)
    assert rows[:2] == [("C", 0, 0, 0), ("H", -0.51336, -0.889165, -0.363)]
    assert len(rows) == 5


def test_payments_below_a_title_with_day_first_dates(drop: Drop) -> None:
    fields = {
        "date": {"type": "date", "format": "%d/%m/%Y"},
        "transaction_number": "text",
        "amount_in_sterling": "decimal(12,2)",
    }
    assert len(load(drop, "mth-10-january-2014.csv", fields=fields, **WINDOWS)) == 89
    payments = drop.select(f"SELECT {', '.join(fields)} FROM staging.item")
    assert (date(2014, 1, 31), "0001337928", Decimal("31896.06")) in payments
    assert {(day.year, day.month) for day, _, _ in payments} == {(2014, 1)}


def test_weather_with_a_row_of_units_and_a_mark_for_missing_values(drop: Drop) -> None:
    fields = {"yyyy": "integer", "mm": "integer", "tmax": "decimal(3,1)", "sun": "decimal(4,1)"}
    assert len(load(drop, "cambornedata.csv", fields=fields, null_if="---", reject_limit=1)) == 439
    assert drop.rejected_lines() == [7]
    first = drop.select(f"SELECT {', '.join(fields)} FROM staging.item ORDER BY ALL LIMIT 1")
    assert first == [(1978, 9, Decimal("17.5"), None)]


def test_ragged_rows_are_rejected_unless_kept(drop: Drop) -> None:
    assert len(load(drop, "unemployment.csv", reject_limit="unlimited")) == 20_796 - 2_995
    assert len(drop.rejects()) == 2_995
