"""A snapshot that dbt itself made of Pagila's customers is imported and carried on."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml  # type: ignore[import-untyped]
from psycopg.conninfo import conninfo_to_dict

from bench.peers.environments import Environment
from tests.datasets.folders import load_pagila
from tests.harness.project import Project
from tests.harness.sources import PostgresSource

pytestmark = pytest.mark.slow

PROJECT = """
    sources:
      shop: ${SOURCE_URL}
    feeds:
      customer: {from: shop.customer, changed_at: last_update}
    dimensions:
      customer_dim:
        from: customer
        history: [email, address_id]
        import: {from: shop.customer_history, effective: dbt_valid_from, expires: dbt_valid_to}
"""
STRATEGIES: dict[str, dict[str, object]] = {
    "timestamp": {"updated_at": "last_update"},
    "check": {"check_cols": ["email", "address_id"]},
}


class Dbt:
    """A dbt project with one snapshot, which it keeps in the source."""

    def __init__(self, folder: Path, url: str, strategy: str) -> None:
        self.folder = folder
        environment = Environment("dbt")
        environment.install_if_needed()
        self.program = environment.home / "bin" / "dbt"
        login = conninfo_to_dict(url)
        output = login | {"type": "postgres", "port": int(str(login["port"])), "schema": "public"}
        config = {"unique_key": "customer_id", "strategy": strategy, "hard_deletes": "invalidate"}
        snapshot = {"name": "customer_history", "relation": "source('public', 'customer')"}
        files = {
            "dbt_project.yml": {"name": "old", "profile": "old"},
            "profiles.yml": {"old": {"target": "shop", "outputs": {"shop": output}}},
            "snapshots/customers.yml": {
                "sources": [{"name": "public", "tables": [{"name": "customer"}]}],
                "snapshots": [snapshot | {"config": config | STRATEGIES[strategy]}],
            },
        }
        (folder / "snapshots").mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_text(yaml.safe_dump(content))

    def snapshot(self) -> None:
        quiet = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
        command = [str(self.program), "snapshot", "--no-version-check", "--profiles-dir=."]
        subprocess.run(command, cwd=self.folder, env=os.environ | quiet, check=True)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_dbt_snapshot_is_carried_on(
    project: Project, postgres: PostgresSource, tmp_path: Path, strategy: str
) -> None:
    load_pagila(postgres)
    postgres.execute("INSERT INTO customer VALUES (900, 1, 'NO', 'SALES', NULL, 1)")
    dbt = Dbt(tmp_path / "dbt", postgres.url, strategy)
    dbt.snapshot()
    postgres.execute("""
        UPDATE customer SET email = lower(email) WHERE customer_id <= 50;
        DELETE FROM customer WHERE customer_id = 900;
    """)
    dbt.snapshot()
    old = postgres.query("""
        SELECT customer_id, email, address_id, extract(epoch FROM dbt_valid_to) * 1000000
        FROM customer_history ORDER BY customer_id, dbt_valid_from""")
    assert len(old) == 650

    project.write(PROJECT)
    assert "imported versions" not in project.command("run").expect(0).stderr
    versions = """
        SELECT customer_id, email, address_id, CASE WHEN NOT is_current THEN epoch_us(valid_to) END
        FROM customer_dim WHERE customer_id > 0 AND NOT is_deleted ORDER BY customer_id, version"""
    assert project.tuples(versions) == old
    assert project.tuples("SELECT customer_id FROM customer_dim WHERE is_deleted") == [(900,)]

    postgres.execute("""
        DROP TABLE customer_history;
        UPDATE customer SET address_id = 1 WHERE customer_id BETWEEN 41 AND 60;
    """)
    assert project.run()["customer_dim"] == (20, 20, 0)
    assert project.tuples("""
        SELECT version, count(*) FROM customer_dim WHERE is_current GROUP BY 1 ORDER BY 1
    """) == [(1, 539), (2, 50), (3, 10)]
    project.command("verify").expect(0)
