"""A key may be of any type: changes and deletes find their rows, and so does `history`."""

import pytest

from tests.harness.project import Project
from tests.harness.sources import PostgresSource

# Three values of each type, in an order on which the source and the warehouse need not agree.
KEYS = {
    "bigint": ["-9223372036854775808", "9223372036854775807", "0"],
    "numeric": ["1.5", "-1.5", "100000000000000000000"],
    "double precision": ["0.1", "NaN", "-Infinity"],
    "uuid": [f"{digit}0000000-0000-0000-0000-000000000000" for digit in "f08"],
    "bytea": ["a", r"\x00", r"\xff27"],
    "date": ["2025-05-01", "infinity", "0044-03-15 BC"],
    "timestamptz": ["2025-05-01 08:00:00.000001+08", "2025-05-01 00:00Z", "-infinity"],
    "char(3)": ["abc", "a", "A"],
    'text COLLATE "und-x-icu"': ["é", "Z", "back\\slash'"],
    "inet": ["192.0.2.10", "192.0.2.9", "2001:db8::1"],
}


@pytest.mark.parametrize("key_type", KEYS)
def test_key(key_type: str, project: Project, postgres: PostgresSource) -> None:
    values = ", ".join(f"($${key}$$, {n}, 'old')" for n, key in enumerate(KEYS[key_type]))
    postgres.execute(f"""
        CREATE TABLE item (id {key_type} PRIMARY KEY, n integer, state text);
        INSERT INTO item VALUES {values};
    """)
    project.write("""
        sources:
          shop: ${SOURCE_URL}
        feeds:
          item: {from: shop.item}
          by_query: {source: shop, query: SELECT * FROM item, key: id}
        dimensions:
          item_dim: {from: item, history: [state]}
    """)
    project.run()
    postgres.execute("UPDATE item SET state = 'new' WHERE n < 2; DELETE FROM item WHERE n = 2")
    assert project.run() == {"item": (0, 2, 1), "by_query": (0, 2, 1), "item_dim": (3, 3, 0)}
    versions = project.rows("history", "item_dim", "--", KEYS[key_type][0])
    assert [row["state"] for row in versions] == ["old", "new"]
