"""A warehouse of each format version opens whole, and loads on."""

import lzma
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.harness.project import Project

VERSIONS = sorted(Path(__file__).parent.glob("version_*"))


@pytest.mark.parametrize("warehouse", ["duckdb"], indirect=True)
@pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)
def test_it_opens_and_loads_on(stored: Path, project: Project) -> None:
    shutil.copytree(stored, project.folder, dirs_exist_ok=True)
    project.warehouse.write_bytes(lzma.decompress((stored / "warehouse.duckdb.xz").read_bytes()))
    with closing(sqlite3.connect(project.folder / "shop.db")) as shop:
        shop.executescript((stored / "shop.sql").read_text())
        assert set(project.run().values()) == {(0, 0, 0)}
        shop.executescript("INSERT INTO sale VALUES (2, 1, '2025-06-01', 5)")
    project.run()
    versions = "SELECT sk, city FROM customer_dim WHERE id = 1 ORDER BY version"
    assert project.tuples(versions) == [(1, "Bern"), (2, "Graz")]
    totals = "SELECT region, total FROM yearly ORDER BY total"
    assert project.tuples(totals) == [("east", 5), ("west", 10)]
    project.command("verify").expect(0)
