"""What is peculiar to triggers and logical replication in PostgreSQL."""

from pathlib import Path

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import RECORDING, on_cells
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource
from tools.certificates import new_certificate
from tools.postgres_server import PostgresServer

ITEMS = """
    CREATE TABLE item (id integer PRIMARY KEY, price integer);
    INSERT INTO item VALUES (1, 1), (2, 2);
"""
recording = on_cells(*RECORDING, kinds=["postgres"])
by_log = on_cells("log", kinds=["postgres"])


def prices(capture: Capture) -> list[int]:
    return [price for _, price in capture.history("item", "price", "id = 1")]


def test_check_names_the_wal_level(project: Project, own_server: PostgresServer) -> None:
    own_server.execute(ITEMS)
    write_feeds(project, item="from: shop.item, capture: log")
    project.command("check", env={"SOURCE_URL": own_server.url()}).expect(1, "wal_level")


@by_log
def test_check_names_the_replication_attribute(
    capture: Capture, project: Project, source: PostgresSource
) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    source.execute(f"ALTER ROLE {source.reader} NOREPLICATION")
    project.command("check").expect(1, "REPLICATION", source.reader)


@on_cells("trigger", kinds=["postgres"])
def test_a_disabled_trigger_is_noticed(
    capture: Capture, project: Project, source: PostgresSource
) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    source.execute("ALTER TABLE item DISABLE TRIGGER USER; UPDATE item SET price = 5")
    project.command("check").expect(1, "tidemark setup")
    capture.set_up()
    project.run()
    capture.assert_in_step("item")


@by_log
def test_a_dropped_slot_is_made_again(
    capture: Capture, project: Project, source: PostgresSource
) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    source.execute("UPDATE item SET price = 5")
    source.execute("""
        SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots
        WHERE database = current_database()
    """)
    project.command("run").expect(0, "compar")
    for price in (6, 7):
        source.execute(f"UPDATE item SET price = {price}")
    project.run()
    assert prices(capture) == [1, 5, 6, 7]


def test_a_slot_whose_log_was_removed(project: Project) -> None:
    settings = {"wal_level": "logical", "max_slot_wal_keep_size": "0"}
    with PostgresServer(settings) as server, PostgresSource(server) as source:
        project.environment["SOURCE_URL"] = source.reader_url
        source.execute(ITEMS)
        capture = Capture(project, source, "log")
        capture.start(item="")
        for statement in ["UPDATE item SET price = price + 1", "SELECT pg_switch_wal()"] * 2:
            source.execute(statement)
        source.execute("CHECKPOINT")
        assert source.query("SELECT wal_status FROM pg_replication_slots") == [("lost",)]
        project.command("run").expect(0, "compar")
        capture.assert_in_step("item")


@by_log
@pytest.mark.parametrize("identity", ["DEFAULT", "NOTHING", "FULL"])
def test_teardown_restores_the_replica_identity(
    identity: str, capture: Capture, project: Project, source: PostgresSource
) -> None:
    source.execute(f"{ITEMS} ALTER TABLE item REPLICA IDENTITY {identity}")
    capture.start(item="")
    source.execute("UPDATE item SET price = 5")
    source.apply(project.command("teardown").expect(0).stdout)
    found = source.query("SELECT relreplident::text FROM pg_class WHERE relname = 'item'")
    assert found == [(identity[0].lower(),)]


@recording
def test_writers_of_other_kinds(capture: Capture, project: Project, source: PostgresSource) -> None:
    writer, more_items = f"{source.database}_writer", project.folder / "items"
    more_items.write_text("3\t3\n4\t4\n")
    source.execute(f"{ITEMS} CREATE ROLE {writer}; GRANT ALL ON item TO {writer}")
    capture.start(item="")
    for statement in [
        f"SET ROLE {writer}; SET search_path = ''; UPDATE public.item SET price = 5; RESET ALL",
        "RESET ROLE; SET session_replication_role = replica; UPDATE item SET price = 6; RESET ALL",
        "BEGIN; UPDATE item SET price = 7; SAVEPOINT s; DELETE FROM item; ROLLBACK TO s; COMMIT",
        "INSERT INTO item VALUES (1, 0) ON CONFLICT (id) DO UPDATE SET price = 8",
        f"COPY item FROM '{more_items}'",
        "BEGIN; UPDATE item SET price = 9; PREPARE TRANSACTION 'late'",
    ]:
        source.execute(statement)
    try:
        project.run()
    finally:
        source.execute("COMMIT PREPARED 'late'")
    assert prices(capture) == [1, 5, 6, 7, 8]
    project.run()
    capture.assert_in_step("item")


@recording
def test_the_settings_of_a_writer_do_not_matter(
    capture: Capture, project: Project, source: PostgresSource
) -> None:
    source.execute("""
        CREATE TABLE item (id integer PRIMARY KEY, day date, at timestamptz, span interval,
                           ratio float8, data bytea, days daterange)
    """)
    capture.start(item="")
    source.execute("""
        SET datestyle = 'SQL, DMY'; SET timezone = 'Asia/Kolkata'; SET extra_float_digits = -5;
        SET intervalstyle = sql_standard; SET bytea_output = escape;
        INSERT INTO item VALUES (1, '2025-05-01', now(), '-1 day -02:00', 0.1::float8 + 0.2, 'é',
                                 '[2025-05-01,)');
    """)
    assert project.run() == {"item": (1, 0, 0)}
    assert project.run("--full") == {"item": (0, 0, 0)}


@recording
def test_a_generated_column(capture: Capture, project: Project, source: PostgresSource) -> None:
    source.execute(f"{ITEMS} ALTER TABLE item ADD twice int GENERATED ALWAYS AS (price * 2) STORED")
    capture.start(item="")
    source.execute("UPDATE item SET price = 5 WHERE id = 1; DELETE FROM item WHERE id = 2")
    project.run()
    capture.assert_in_step("item")


@recording
def test_keys_move_up_under_a_deferred_constraint(
    capture: Capture, project: Project, source: PostgresSource
) -> None:
    source.execute(ITEMS.replace("PRIMARY KEY", "PRIMARY KEY DEFERRABLE"))
    capture.start(item="")
    source.execute("UPDATE item SET id = id + 1")
    project.run()
    capture.assert_in_step("item")


@recording
def test_a_partitioned_table(capture: Capture, project: Project, source: PostgresSource) -> None:
    source.execute("""
        CREATE TABLE item (id integer PRIMARY KEY, price integer) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF item FOR VALUES FROM (0) TO (10);
        CREATE TABLE high (price integer, id integer PRIMARY KEY);
        ALTER TABLE item ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
        INSERT INTO item VALUES (1, 1), (2, 2), (3, 3), (11, 11);
    """)
    capture.start(item="")
    for change in [
        "UPDATE low SET price = 5 WHERE id = 1; UPDATE high SET price = 6",
        "UPDATE item SET id = 12 WHERE id = 2",
        "TRUNCATE high",
        """CREATE TABLE later (id integer PRIMARY KEY, price integer);
           INSERT INTO later VALUES (21, 21), (22, 22);
           ALTER TABLE item ATTACH PARTITION later FOR VALUES FROM (20) TO (30)""",
        "UPDATE item SET price = 7 WHERE id = 21; DELETE FROM item WHERE id = 22",
        "ALTER TABLE item DETACH PARTITION later",
    ]:
        source.execute(change)
        capture.set_up()
        project.run()
        capture.assert_in_step("item")


def test_tls(project: Project, tmp_path: Path) -> None:
    certificate, other = new_certificate(tmp_path), new_certificate(tmp_path, "other")
    files = {"ssl_cert_file": certificate, "ssl_key_file": certificate.with_suffix(".key")}
    settings = {"wal_level": "logical", "ssl": "on"} | {key: str(to) for key, to in files.items()}
    with PostgresServer(settings) as server:
        server.execute(ITEMS)
        write_feeds(project, item="from: shop.item, capture: log")
        url = f"{server.url()}?sslmode=verify-full&sslrootcert="
        project.command("run", env={"SOURCE_URL": f"{url}{other}"}).expect(1, "certificate")
        project.environment["SOURCE_URL"] = f"{url}{certificate}"
        project.command("setup", "--apply").expect(0)
        assert project.run() == {"item": (2, 0, 0)}
