"""Runs SQL files in one transaction of the DuckDB warehouse, with the source attached as `shop`."""

import os
import sys
from pathlib import Path

import duckdb

if __name__ == "__main__":
    with duckdb.connect(os.environ["WAREHOUSE"]) as warehouse:
        warehouse.execute(f"ATTACH '{os.environ['SHOP_URL']}' AS shop (TYPE postgres, READ_ONLY)")
        warehouse.begin()
        for script in sys.argv[1:]:
            warehouse.execute(Path(script).read_text())
        warehouse.commit()
