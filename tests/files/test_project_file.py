"""Mistakes in the entry of a file feed or an export are found before anything runs."""

from typing import Any

import pytest

from tests.files.samples import STOCK
from tests.harness.drop import Drop

FEED_MISTAKES: dict[str, tuple[dict[str, Any], str]] = {
    "key": ({"delimter": ";"}, "delimiter"),
    "format": ({"format": "parqet"}, "parquet"),
    "type": ({"fields": {"id": "integr"}}, "integer"),
    "precision": ({"fields": {"id": "decimal(50,2)"}}, "38"),
    "encoding": ({"encoding": "no-such"}, "no-such"),
    "decimal": ({"decimal": ";"}, "decimal"),
    "source": ({"source": "nowhere"}, "nowhere"),
    "capture": ({"capture": "watermark"}, "capture"),
    "no position": ({"format": "fixed", "fields": STOCK}, "position"),
    "backward position": (
        {"format": "fixed", "fields": {"id": {"type": "text", "position": "9-5"}}},
        "position",
    ),
}
EXPORT_MISTAKES: dict[str, tuple[dict[str, Any], str]] = {
    "input": ({"from": "itme", "to": "a.csv"}, "item"),
    "no target": ({"from": "item"}, "to"),
    "format": ({"from": "item", "to": "a.dat", "format": "parqet"}, "parquet"),
    "parts": ({"from": "item", "to": "a.csv", "parts": 0}, "from 1"),
}


@pytest.mark.parametrize("mistake", FEED_MISTAKES)
def test_a_mistake_in_a_feed(drop: Drop, mistake: str) -> None:
    keys, word = FEED_MISTAKES[mistake]
    drop.declare(**keys)
    drop.project.command("run").expect(2, "tidemark.yml", word)


@pytest.mark.parametrize("mistake", EXPORT_MISTAKES)
def test_a_mistake_in_an_export(drop: Drop, mistake: str) -> None:
    keys, word = EXPORT_MISTAKES[mistake]
    drop.declare(fields=STOCK)
    drop.configure(exports={"out": keys})
    drop.project.command("run").expect(2, "tidemark.yml", word)


def test_a_decimal_type_needs_no_quotes_between_braces(drop: Drop) -> None:
    drop.put("a.csv", "price,qty\n1.5,2\n")
    drop.project.write("""
        feeds:
          item: {files: a.csv, settle: 0s, fields: {price: decimal(9,2), qty: integer}}
    """)
    drop.run()
    assert drop.columns() == {"price": "DECIMAL(9,2)", "qty": "BIGINT"}
