"""SQLMesh: `daily.py 0` plans and backfills the models, and `daily.py N` runs them N days later.

The command line has no way to say that a day has passed, so this calls what it would call.
"""

import os
import sys
from datetime import UTC, datetime, timedelta

from sqlmesh import Context  # type: ignore[import-not-found]
from sqlmesh.core import config  # type: ignore[import-not-found]
from sqlmesh.core.config.connection import DuckDBAttachOptions  # type: ignore[import-not-found]


def main(day: int) -> None:
    now = datetime.now(UTC) + timedelta(days=day)
    shop = DuckDBAttachOptions(type="postgres", path=os.environ["SHOP_URL"], read_only=True)
    catalogs = {"warehouse": os.environ["WAREHOUSE"], "shop": shop}
    connection = config.DuckDBConnectionConfig(catalogs=catalogs)
    settings = config.Config(
        gateways={"local": config.GatewayConfig(connection=connection)},
        model_defaults=config.ModelDefaultsConfig(dialect="duckdb", start="2025-01-01"),
    )
    context = Context(config=settings)

    # The orders are found by their entry, since a model by time range would miss corrections.
    has_facts = day > 0 and context.get_model("main.sales_order_fact")
    mark = (
        "(SELECT max(entry_date) FROM sales_order_fact)" if has_facts else "'1900-01-01'::timestamp"
    )
    context.engine_adapter.execute(f"SET VARIABLE mark = {mark}")

    if day == 0:
        context.plan(auto_apply=True, no_prompts=True, skip_tests=True, skip_linter=True)
    elif not context.run(end=now, execution_time=now, skip_janitor=True).is_success:
        sys.exit("the run failed, or found nothing due")


if __name__ == "__main__":
    main(int(sys.argv[1]))
