"""A source that cannot be read gives a clear error, and the next run carries on."""

import socket

import pytest

from tests.harness.project import Project
from tests.harness.samples import create_customers, create_documents, write_feeds
from tests.harness.sources import PostgresSource, Source
from tools.proxy import Proxy

PASSWORD = "s3cret-tide"


def assert_nowhere_in_the_project(project: Project, secret: str) -> None:
    assert secret not in str(project.command("status").expect(0))
    assert secret not in str(project.query("FROM tidemark.runs"))
    for path in project.folder.rglob("*"):
        assert path.is_dir() or secret.encode() not in path.read_bytes(), path


def test_unreachable(project: Project, postgres: PostgresSource) -> None:
    create_customers(project, postgres)
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        port = never_listening.getsockname()[1]
        url = f"postgresql://etl:{PASSWORD}@127.0.0.1:{port}/shop"
        result = project.command("run", env={"SOURCE_URL": url}).expect(1, "shop", str(port))
    assert PASSWORD not in str(result)
    assert project.run()["customer"] == (2, 0, 0)


@pytest.mark.parametrize(
    "spelling",
    [
        "postgresql://postgres:{password}@{address}",
        "postgresql://postgres@{address}?password={password}",
        "postgresql://postgres:{password}%zz@{address}",
        "postgresql://postgres:{password}@{address}?no_such_option=1",
        "postgresq://postgres:{password}@{address}",
    ],
    ids=["plain", "parameter", "bad escape", "bad option", "bad scheme"],
)
def test_a_wrong_password_is_never_shown(
    spelling: str, project: Project, postgres: PostgresSource
) -> None:
    create_customers(project, postgres)
    project.run()
    url = spelling.format(password=PASSWORD, address=postgres.url.partition("@")[2])
    for command in ("run", "check", "plan", "verify"):
        result = project.command(command, env={"SOURCE_URL": url})
        assert result.status in (1, 2)
        assert "shop" in str(result)
        assert PASSWORD not in str(result)
    assert_nowhere_in_the_project(project, PASSWORD)


def test_the_right_password_is_not_kept(project: Project, postgres: PostgresSource) -> None:
    create_customers(project, postgres)
    result = project.command("run", env={"SOURCE_URL": postgres.url}).expect(0)
    assert postgres.server.password not in str(result)
    assert_nowhere_in_the_project(project, postgres.server.password)


def test_no_right_to_read(project: Project, postgres: PostgresSource) -> None:
    create_customers(project, postgres)
    postgres.execute(f"REVOKE SELECT ON customer FROM {postgres.reader}")
    project.command("run").expect(1, "customer", "permission denied")


@pytest.mark.parametrize(
    ("feed", "status", "words"),
    [
        ("from: shop.custmer", 1, ["custmer", "customer"]),
        ("from: shop.customer, key: idd", 2, ["idd"]),
        ("from: shop.customer, columns: [id, citty]", 2, ["citty", "city"]),
        ("from: shop.customer, capture: watermark, watermark: stamp", 2, ["stamp"]),
        ("from: shop.customer, where: town = 'Bern'", 1, ["town"]),
        ("source: shop, query: SELEC 1", 1, ["syntax error"]),
    ],
    ids=["table", "key", "column", "watermark", "where", "query"],
)
def test_what_the_source_lacks_is_named(
    feed: str, status: int, words: list[str], project: Project, source: Source
) -> None:
    create_customers(project, source)
    write_feeds(project, people=feed)
    project.command("check").expect(status, "people", *words)
    project.command("run").expect(status, "people", *words)


@pytest.mark.sanitized
@pytest.mark.parametrize("loaded_before", [False, True], ids=["first load", "later load"])
def test_the_connection_is_lost_in_mid_read(
    loaded_before: bool, project: Project, postgres: PostgresSource, proxy: Proxy
) -> None:
    create_documents(postgres, 100_000)
    write_feeds(project, document="from: shop.document")
    if loaded_before:
        project.run()
        postgres.execute("UPDATE document SET code = 'edited'")
    proxy.hold_after(5_000_000)
    with project.start("run") as running:
        proxy.wait_until_holding()
        proxy.cut()
        running.finish().expect(0, "document", "connection", "trying again")
    changes = project.value("SELECT count(*) FROM changes.document")
    assert changes == (200_000 if loaded_before else 100_000)


def test_the_source_fails_after_sending_many_rows(
    project: Project, postgres: PostgresSource
) -> None:
    create_documents(postgres, 100_000)
    write_feeds(project, document="source: shop, query: SELECT 1 / (id - 99999) FROM document")
    project.command("run").expect(1, "division by zero")
    postgres.execute("DELETE FROM document WHERE id = 99999")
    assert project.run()["document"] == (99_999, 0, 0)
