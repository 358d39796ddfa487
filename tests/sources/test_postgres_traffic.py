"""What a run moves over the network follows the change, not the size of the table."""

import pytest

from tests.harness.project import Project, Result
from tests.harness.samples import create_documents, write_feeds
from tests.harness.sources import PostgresSource
from tools.proxy import Proxy

ROWS = 100_000
# Less than it takes to send nothing but each row's integer key.
SMALL = ROWS * 4

SNAPSHOTS = {
    "table": "from: shop.document",
    "text key": "from: shop.document, key: code",
    "view": "from: shop.document_view, key: id",
    "query": "source: shop, query: SELECT * FROM document, key: [code, id]",
}
FEW_CHANGES = f"""
    UPDATE document SET body = 'edited' WHERE id IN (7, 50000, 99999);
    DELETE FROM document WHERE id IN (8, 70000);
    INSERT INTO document VALUES ({ROWS + 1}, 'new', 'new');
"""


@pytest.fixture(autouse=True)
def documents(postgres: PostgresSource) -> None:
    create_documents(postgres, ROWS)
    postgres.execute("CREATE VIEW document_view AS TABLE document")


def load(project: Project, proxy: Proxy, feed: str) -> None:
    write_feeds(project, document=feed)
    assert project.run() == {"document": (ROWS, 0, 0)}
    assert proxy.received > ROWS * 100


def frugally(project: Project, proxy: Proxy, *args: str) -> Result:
    before = proxy.received
    result = project.command("--format", "json", *args)
    assert proxy.received - before < SMALL
    return result


def counts(result: Result) -> tuple[int, int, int]:
    [row] = result.expect(0).rows()
    return row["added"], row["changed"], row["deleted"]


@pytest.mark.parametrize("feed", SNAPSHOTS)
def test_a_snapshot_moves_only_what_differs(
    feed: str, project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    load(project, proxy, SNAPSHOTS[feed])
    assert counts(frugally(project, proxy, "run")) == (0, 0, 0)
    postgres.execute(FEW_CHANGES)
    assert counts(frugally(project, proxy, "run")) == (1, 3, 2)


def test_a_watermark_and_its_reconcile_move_only_what_differs(
    project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    watermark = "from: shop.document, capture: watermark, watermark: id"
    load(project, proxy, watermark)
    postgres.execute(FEW_CHANGES)
    assert counts(frugally(project, proxy, "run")) == (1, 0, 0)
    write_feeds(project, document=f"{watermark}, reconcile: 0s")
    assert counts(frugally(project, proxy, "run")) == (0, 3, 2)


def test_verify_names_rows_without_pulling_the_table(
    project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    load(project, proxy, "from: shop.document, capture: watermark, watermark: id, reconcile: never")
    assert frugally(project, proxy, "verify").expect(0).rows() == []
    postgres.execute(FEW_CHANGES)
    found = frugally(project, proxy, "verify").expect(3).rows()
    assert {row["key"]: row["change"] for row in found} == {
        "id=7": "change",
        "id=50000": "change",
        "id=99999": "change",
        "id=8": "delete",
        "id=70000": "delete",
    }
