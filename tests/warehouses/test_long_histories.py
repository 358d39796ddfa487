"""Many rows that look up members with many versions find the right one by sorting."""

import pytest

from tests.harness.probes import traced
from tests.harness.project import Project
from tests.harness.sources import PostgresSource
from tests.warehouses.samples import POSTGRES

DAYS = 60
PROJECT = """
    sources:
      shop: ${SOURCE_URL}
    feeds:
      price: {from: shop.price, capture: trigger, changed_at: since}
      sale: {from: shop.sale, deletes: apply}
    tables:
      priced:
        from: sale
        lookups: [{from: price, match: {product: product}, take: cents, at: sold, missing: keep}]
    dimensions:
      price_dim: {from: price, surrogate_key: sk, history: [cents]}
    facts:
      sale_fact: {from: sale, time: sold, dimensions: {sk: price_dim(product)}}
"""


@pytest.mark.parametrize("warehouse", ["duckdb", POSTGRES], indirect=True)
def test_each_row_gets_the_version_in_force(project: Project, postgres: PostgresSource) -> None:
    # From the midnight that begins day n, a product costs n cents. Sales fall on and between those.
    postgres.execute(f"""
        CREATE TABLE price (product bigint PRIMARY KEY, cents integer, since timestamp);
        INSERT INTO price VALUES (1, 0, '2025-01-01'), (2, 0, '2025-01-01');
        CREATE TABLE sale (id integer PRIMARY KEY, product integer, sold timestamp, expected int);
        INSERT INTO sale
        SELECT i, 1 + i % 2, timestamp '2025-01-01' + half_days * interval '12h',
               least(greatest(half_days / 2, 0), {DAYS})
        FROM generate_series(1, 21000) i, LATERAL (SELECT i / 2 % 140 - 4) AS t(half_days);
        INSERT INTO sale VALUES (-1, 1, NULL, {DAYS}), (-2, NULL, '2025-01-09', NULL),
                                (-3, 3, '2025-01-09', NULL);
    """)
    project.write(PROJECT)
    postgres.apply(project.command("setup").expect(0).stdout)
    project.run("price")
    for _ in range(DAYS):
        postgres.execute("UPDATE price SET cents = cents + 1, since = since + interval '1 day'")
    result, probes = traced(project, "run")
    result.expect(0)
    assert probes["shortcut.pinned_spans"] == 2
    tally = "SELECT count(*), count(*) FILTER (WHERE cents IS DISTINCT FROM expected) FROM "
    facts = "sale_fact JOIN staging.sale USING (id) JOIN price_dim USING (sk)"
    assert project.tuples(tally + "staging.priced") == [(21003, 0)]
    assert project.tuples(tally + facts) == [(21003, 0)]
