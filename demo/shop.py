"""The demo's folder: a SQLite shop, and the project that loads it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent


class Shop:
    """An empty shop in `folder`, in place of whatever an earlier demo left there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("shop.db", "warehouse.duckdb", "warehouse.duckdb.wal"):
            (folder / name).unlink(missing_ok=True)
        shutil.copy(HERE / "tidemark.yml", folder)
        self._execute(HERE / "schema.sql")

    def do_business(self, day: str) -> None:
        self._execute(HERE / "days" / f"{day}.sql")

    def _execute(self, script: Path) -> None:
        with closing(sqlite3.connect(self.folder / "shop.db")) as database:
            database.executescript(script.read_text())
