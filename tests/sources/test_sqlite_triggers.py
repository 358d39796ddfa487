"""SQLite's conflict clauses, which reach into triggers or get past them."""

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import on_cells
from tests.harness.project import Project
from tests.harness.sources import Source

pytestmark = on_cells("trigger", kinds=["sqlite"])


@pytest.mark.parametrize("options", ["", "WITHOUT ROWID"])
@pytest.mark.parametrize(
    "statement",
    [
        "REPLACE INTO item VALUES (1, 'new')",
        "REPLACE INTO item VALUES (3, 'a')",
        "UPDATE OR REPLACE item SET code = 'a' WHERE id = 2",
        "UPDATE OR REPLACE item SET id = 1 WHERE id = 2",
        "INSERT OR IGNORE INTO item VALUES (1, 'lost'), (3, 'a'), (4, 'd')",
        "INSERT INTO item VALUES (1, 'x') ON CONFLICT (id) DO UPDATE SET code = 'upsert'",
    ],
)
def test_a_conflict(
    statement: str, options: str, capture: Capture, project: Project, source: Source
) -> None:
    source.native(f"""
        CREATE TABLE item (id integer PRIMARY KEY, code text UNIQUE) {options};
        INSERT INTO item VALUES (1, 'a'), (2, 'b');
    """)
    capture.start(item="")
    source.native(statement)
    project.run()
    capture.assert_in_step("item")
