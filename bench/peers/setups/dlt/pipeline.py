"""dlt: `pipeline.py TABLE METHOD` copies the orders, or merges the customers by scd2.

Rows travel as Arrow tables and Parquet files, which skips dlt's normaliser. The method is the
backend `connectorx` or `pyarrow`; or `cursor`, which is connectorx reading only rows with a newer
`updated_at`.
"""

import os
import sys
from typing import Any

import dlt  # type: ignore[import-not-found]
import pyarrow.compute as pc  # type: ignore[import-not-found]
from dlt.sources.sql_database import sql_table  # type: ignore[import-not-found]


def with_row_version(rows: Any) -> Any:
    """scd2 needs a number for each version. dlt's own helper would go through pandas."""
    seconds = pc.divide(rows["updated_at"].cast("int64"), 1_000_000)
    customer = pc.shift_left(rows["customer_number"].cast("int64"), 32)
    return rows.append_column("row_version", pc.add(customer, seconds))


def main(table: str, method: str) -> None:
    key = "customer_number" if table == "customer" else "order_number"
    in_parallel = {"partition_on": key, "partition_num": int(os.environ["CORES"])}
    url, warehouse = os.environ["SHOP_URL"], os.environ["WAREHOUSE"]
    rows = sql_table(
        url.replace("postgresql:", "postgresql+psycopg2:"),
        table,
        chunk_size=200_000,
        backend="pyarrow" if method == "pyarrow" else "connectorx",
        backend_kwargs={
            "pyarrow": {"tz": "UTC"},
            "connectorx": {"conn": url, **in_parallel},
            "cursor": {"conn": url},
        }[method],
    )
    if table == "customer":
        scd2 = {
            "disposition": "merge",
            "strategy": "scd2",
            "row_version_column_name": "row_version",
        }
        rows.add_map(with_row_version).apply_hints(write_disposition=scd2)
    if method == "cursor":
        # With the key as merge key, a row that is absent from a load is not retired.
        cursor = dlt.sources.incremental("updated_at", range_start="open")
        rows.apply_hints(incremental=cursor, merge_key=key)
        rows.add_filter(len)  # an empty Parquet file makes dlt's PostgreSQL loader fail

    is_server = warehouse.startswith("postgresql:")
    destination = (dlt.destinations.postgres if is_server else dlt.destinations.duckdb)(warehouse)
    pipeline = dlt.pipeline("bench", "pipelines", destination=destination, dataset_name="shop")
    pipeline.run(rows, loader_file_format="parquet")


if __name__ == "__main__":
    main(*sys.argv[1:])
