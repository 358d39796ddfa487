"""What is peculiar to MySQL and MariaDB."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import on_cells, on_kinds
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import MysqlSource
from tools.certificates import new_certificate
from tools.daemon import LOOPBACK
from tools.mysql_server import SERVERS

KINDS = ["mysql", "mariadb"]
ITEMS = """
    CREATE TABLE item (id integer PRIMARY KEY, price integer, name text);
    INSERT INTO item VALUES (1, 1, 'bolt'), (2, 2, 'nut');
"""
by_log = on_cells("log", kinds=KINDS)


@contextmanager
def own_source(
    project: Project, kind: str, settings: dict[str, str | None] | None = None
) -> Iterator[MysqlSource]:
    with SERVERS[kind](settings) as server, MysqlSource(server) as source:
        project.environment["SOURCE_URL"] = source.reader_url
        source.execute(ITEMS)
        yield source


@contextmanager
def globally(source: MysqlSource, setting: str, value: str) -> Iterator[None]:
    source.native(f"SET @{setting} = @@global.{setting}; SET GLOBAL {setting} = {value}")
    try:
        yield
    finally:
        source.native(f"SET GLOBAL {setting} = @{setting}")


def prices(capture: Capture) -> list[int]:
    return [price for _, price in capture.history("item", "price", "id = 1")]


@by_log
def test_check_names_each_missing_privilege(
    capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.execute(ITEMS)
    capture.define(item="")
    source.allow_log()
    project.command("check").expect(0)
    assert project.command("setup").expect(0).stdout == ""
    on_mysql = ["REPLICATION CLIENT", "RELOAD"] if source.kind == "mysql" else []
    for privilege in ["REPLICATION SLAVE", *on_mysql]:
        source.native(f"REVOKE {privilege} ON *.* FROM {source.reader}")
        project.command("check").expect(1, privilege)
        source.allow_log()


@by_log
@pytest.mark.parametrize(
    ("setting", "value"), [("binlog_format", "MIXED"), ("binlog_row_image", "MINIMAL")]
)
def test_check_names_a_wrong_setting(
    setting: str, value: str, capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    with globally(source, setting, value):
        project.command("check").expect(1, setting)


@on_kinds(*KINDS)
def test_a_server_without_a_binlog_or_performance_schema(project: Project, kind: str) -> None:
    settings = {"log-bin": None, "skip-log-bin": "1", "performance-schema": "OFF"}
    with own_source(project, kind, settings) as source:
        source.allow_log()
        write_feeds(project, item="from: shop.item, capture: log")
        project.command("check").expect(1, "log_bin")
        capture = Capture(project, source, "trigger")
        capture.start(item="")
        source.execute("UPDATE item SET price = 5; UPDATE item SET price = 6")
        project.run()
        assert prices(capture) == [1, 5, 6]


@by_log
@pytest.mark.parametrize(
    "setting",
    [
        "binlog_row_image = MINIMAL",
        "binlog_row_image = NOBLOB",
        "binlog_format = STATEMENT",
        "binlog_format = MIXED",
    ],
)
def test_a_writer_logs_less_than_whole_rows(
    setting: str, capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.execute(ITEMS)
    source.native("ALTER TABLE item MODIFY name text")
    capture.start(item="")
    source.native(f"""
        SET SESSION {setting};
        UPDATE item SET price = 5 WHERE id = 1; DELETE FROM item WHERE id = 2;
        INSERT INTO item (id) VALUES (3);
    """)
    project.run()
    capture.assert_in_step("item")


@by_log
def test_other_shapes_of_the_log(capture: Capture, project: Project, source: MysqlSource) -> None:
    source.execute(ITEMS)
    source.native("CREATE TABLE plain (id int PRIMARY KEY) ENGINE MyISAM")
    capture.start(item="")
    source.native("""
        UPDATE item SET price = 5 WHERE id = 1;
        FLUSH BINARY LOGS;
        BEGIN; UPDATE item SET price = 6 WHERE id = 1;
        SAVEPOINT s; UPDATE item SET price = 99; ROLLBACK TO s; COMMIT;
        INSERT INTO plain VALUES (1);
        REPLACE INTO item VALUES (1, 7, 'bolt');
        INSERT INTO item VALUES (1, 0, '') ON DUPLICATE KEY UPDATE price = 8;
    """)
    with globally(source, "binlog_checksum", "NONE"):
        source.execute("UPDATE item SET price = 9 WHERE id = 1")
    with globally(source, "binlog_row_metadata", "FULL"):
        source.execute("UPDATE item SET price = 10 WHERE id = 1")
    project.run()
    assert prices(capture) == [1, 5, 6, 7, 8, 9, 10]
    capture.assert_in_step("item")


@on_cells("trigger", "log", kinds=KINDS)
def test_a_table_without_transactions_is_refused(
    capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.native("CREATE TABLE plain (id int PRIMARY KEY) ENGINE MyISAM")
    capture.define(plain="")
    project.command("setup").expect(1, "plain")


@by_log
def test_a_compressed_log(capture: Capture, project: Project, source: MysqlSource) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    edit = "UPDATE item SET price = 5, name = repeat('x', 200)"
    if source.kind == "mysql":
        source.native(f"SET binlog_transaction_compression = ON; {edit}")
    else:
        with globally(source, "log_bin_compress", "ON"):
            source.native(edit)
    project.run()
    capture.assert_in_step("item")


@on_cells("log", kinds=["mysql"])
def test_a_partial_json_update(capture: Capture, project: Project, source: MysqlSource) -> None:
    source.native("""
        CREATE TABLE page (id int PRIMARY KEY, body json);
        INSERT INTO page VALUES (1, json_object('n', 1, 'text', repeat('x', 200)));
    """)
    capture.start(page="")
    source.native("""
        SET binlog_row_value_options = PARTIAL_JSON;
        UPDATE page SET body = json_set(body, '$.n', 2);
    """)
    project.run()
    assert project.value("SELECT body->>'n' FROM staging.page") == "2"


@on_cells("trigger", "log", kinds=KINDS)
@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_a_prepared_transaction_counts_once_it_commits(
    ending: str, capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    writer = source.session()
    writer.native("XA START 'x'; UPDATE item SET price = 5; XA END 'x'; XA PREPARE 'x'")
    try:
        assert project.run() == {"item": (0, 0, 0)}
    finally:
        writer.native(f"XA {ending} 'x'")
    project.run()
    capture.assert_in_step("item")


@on_cells("trigger", "log", kinds=KINDS)
@pytest.mark.parametrize(
    "alteration",
    [
        "MODIFY cost int AFTER id",
        "MODIFY size enum('new', 'small', 'large')",
        "MODIFY price bigint unsigned",
        "MODIFY name varchar(300) character set latin1",
    ],
    ids=["order", "labels", "sign", "encoding"],
)
def test_old_records_are_not_read_by_a_new_layout(
    alteration: str, capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.native("""
        CREATE TABLE item (id int PRIMARY KEY, price int, cost int, size enum('small', 'large'),
                           name varchar(9));
        INSERT INTO item VALUES (1, 1, 100, 'small', 'é');
    """)
    capture.start(item="")
    source.native(f"""
        UPDATE item SET price = 5;
        ALTER TABLE item {alteration};
        UPDATE item SET price = 6;
    """)
    project.run()
    history = project.tuples("SELECT price::int, cost, size, name FROM changes.item ORDER BY _at")
    assert history[-1][0] == 6
    assert set(history) <= {(price, 100, "small", "é") for price in (1, 5, 6)}


@on_cells("trigger", kinds=KINDS)
def test_a_trigger_takes_what_a_widened_column_takes(
    capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.native("CREATE TABLE item (id int PRIMARY KEY, price tinyint, name char(1))")
    capture.start(item="")
    source.native("""
        ALTER TABLE item MODIFY price int, MODIFY name varchar(20);
        INSERT INTO item VALUES (1, 100000, 'much longer');
    """)
    project.run()
    capture.assert_in_step("item")


@by_log
def test_the_log_was_purged(capture: Capture, project: Project, source: MysqlSource) -> None:
    source.execute(ITEMS)
    capture.start(item="")
    source.execute("UPDATE item SET price = 5 WHERE id = 1")
    source.native("RESET MASTER" if source.kind == "mariadb" else "RESET BINARY LOGS AND GTIDS")
    source.execute("DELETE FROM item WHERE id = 2")
    assert project.command("run").expect(0).stderr.count("compar") == 1
    capture.assert_in_step("item")


@on_kinds(*KINDS)
def test_a_restart_and_then_an_expired_log(project: Project, kind: str) -> None:
    with own_source(project, kind) as source:
        capture, server = Capture(project, source, "log"), source.server
        capture.start(item="")
        edit = f"UPDATE {source.database}.item SET price = price + 1 WHERE id = 1"
        server.execute(edit)
        server.restart()
        server.execute(edit)
        project.run()
        assert prices(capture) == [1, 2, 3]

        server.execute(edit)
        server.restart()
        server.execute("PURGE BINARY LOGS BEFORE now() + INTERVAL 1 DAY")
        project.command("run").expect(0, "compar")
        assert prices(capture) == [1, 2, 3, 4]


@on_kinds(*KINDS)
def test_a_restored_server_has_lost_the_position(project: Project, kind: str) -> None:
    with own_source(project, kind) as source:
        source.allow_log()
        write_feeds(project, item="from: shop.item, capture: log")
        source.server.back_up()
        source.server.execute(f"INSERT INTO {source.database}.item VALUES (3, 3, 'pin')")
        project.run()
        source.server.restore()
        project.command("run").expect(0, "compar")
        assert project.value("SELECT count(*) FROM staging.item") == 2


@on_cells(kinds=KINDS)
def test_the_settings_of_the_server_do_not_matter(
    capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.native("""
        CREATE TABLE item (id int PRIMARY KEY, `a\\b``c` char(4), at timestamp NULL);
        INSERT INTO item VALUES (1, 'x', '2025-05-01 12:00');
    """)
    modes = "'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'"
    with (
        globally(source, "sql_mode", modes),
        globally(source, "time_zone", "'+08:00'"),
        globally(source, "sql_select_limit", "1"),
    ):
        capture.start(item="")
        writer = source.session()
        writer.native("INSERT INTO item VALUES (2, 'x', '2025-05-01 20:00')")
        project.run()
        assert project.run("--full") == {"item": (0, 0, 0)}
    rows = project.tuples("SELECT * EXCLUDE (id) FROM staging.item")
    assert rows == [("x", "2025-05-01T12:00:00+00:00")] * 2


@on_cells("snapshot", "trigger", "log", kinds=KINDS)
def test_a_zero_date_stops_a_column_with_history(
    capture: Capture, project: Project, source: MysqlSource
) -> None:
    source.native("""
        CREATE TABLE item (id int PRIMARY KEY, due date);
        INSERT INTO item VALUES (1, '2025-05-01');
    """)
    capture.start(item="")
    source.native("SET sql_mode = ''; INSERT INTO item VALUES (2, '0000-00-00')")
    project.command("run").expect(1, "due", "0000-00-00", "--full")
    project.run("--full")
    assert project.tuples("SELECT due FROM staging.item ORDER BY id") == [
        ("2025-05-01",),
        ("0000-00-00",),
    ]


@on_kinds(*KINDS)
def test_urls(project: Project, source: MysqlSource) -> None:
    source.execute(ITEMS)
    source.native(f"ALTER USER {source.reader} IDENTIFIED BY 'p@ss:/?#%'")
    login, server = f"{source.reader}:p%40ss%3A%2F%3F%23%25", source.server
    write_feeds(project, item=f"from: shop.{source.database}.item")
    for url in (
        f"mariadb://{login}@127.0.0.1:{server.port}/{source.database}",
        f"mysql://{login}@localhost/{source.database}?socket={server.socket}",
    ):
        project.command("check", env={"SOURCE_URL": url}).expect(0)
    mistaken = project.command("check", env={"SOURCE_URL": f"{source.url}?ssl-mood=REQUIRED"})
    assert mistaken.status != 0 and "ssl-mode" in mistaken.stderr


@on_kinds(*KINDS)
def test_a_query_cannot_write(project: Project, source: MysqlSource) -> None:
    source.execute(ITEMS)
    source.native("""
        CREATE FUNCTION purge_items() RETURNS int DETERMINISTIC
        BEGIN DELETE FROM item; RETURN 1; END
    """)
    write_feeds(project, item="source: shop, query: SELECT purge_items() AS id")
    project.command("run", env={"SOURCE_URL": source.url}).expect(1)
    assert source.query("SELECT count(*) FROM item") == [(2,)]


@on_kinds(*KINDS)
def test_tls(project: Project, kind: str, tmp_path: Path) -> None:
    address = "127.0.0.2"  # On 127.0.0.1, the client library does not check the server's name.
    server_pem = new_certificate(tmp_path)
    client_pem = new_certificate(tmp_path, "client")
    settings: dict[str, str | None] = {
        "bind-address": address,
        "ssl-cert": str(server_pem),
        "ssl-key": str(server_pem.with_suffix(".key")),
        "ssl-ca": str(client_pem),
    }
    with own_source(project, kind, settings) as source:

        def connects(options: str) -> bool:
            url = f"{source.reader_url.replace(LOOPBACK, address)}?{options}"
            return project.command("run", env={"SOURCE_URL": url}).status == 0

        source.allow_log()
        write_feeds(project, item="from: shop.item, capture: log")
        assert connects("ssl-mode=DISABLED")
        source.native(f"ALTER USER {source.reader} REQUIRE SSL")
        assert not connects("ssl-mode=DISABLED")
        assert connects("ssl-mode=PREFERRED")
        assert connects("ssl-mode=REQUIRED")
        assert not connects(f"ssl-mode=VERIFY_IDENTITY&ssl-ca={server_pem}")

        new_certificate(tmp_path, address=address)
        source.native("FLUSH SSL" if kind == "mariadb" else "ALTER INSTANCE RELOAD TLS")
        assert connects(f"ssl-mode=VERIFY_IDENTITY&ssl-ca={server_pem}")
        assert connects(f"ssl-mode=VERIFY_CA&ssl-ca={server_pem}")
        assert not connects(f"ssl-mode=VERIFY_CA&ssl-ca={client_pem}")
        source.native(f"ALTER USER {source.reader} REQUIRE X509")
        assert not connects("ssl-mode=REQUIRED")
        assert connects(f"ssl-cert={client_pem}&ssl-key={client_pem.with_suffix('.key')}")


@on_kinds("mariadb")
def test_tls_is_required_of_a_server_without_it(project: Project, source: MysqlSource) -> None:
    source.execute(ITEMS)
    write_feeds(project, item="from: shop.item")
    url = f"{source.reader_url}?ssl-mode=REQUIRED"
    project.command("run", env={"SOURCE_URL": url}).expect(1, "shop", "TLS")


@on_cells("snapshot", "trigger", "log", kinds=KINDS)
def test_a_table_is_swapped_for_a_copy(
    capture: Capture, project: Project, source: MysqlSource
) -> None:
    """As the tools for changing a schema online do it. Triggers stay with the old table."""
    source.execute(ITEMS)
    capture.start(item="")
    time.sleep(1)  # Tables are told apart by the second in which they were made.
    source.native("""
        UPDATE item SET price = 5 WHERE id = 1;
        CREATE TABLE item_new LIKE item;
        INSERT INTO item_new VALUES (1, 6, 'bolt'), (3, 3, 'pin');
        RENAME TABLE item TO item_old, item_new TO item;
        UPDATE item_old SET price = 99;
        UPDATE item SET price = 7 WHERE id = 1;
    """)
    by_trigger = capture.method == "trigger"
    project.command("run").expect(0, *["`tidemark setup` is run again"] * by_trigger)
    capture.assert_in_step("item")
    # Until that setup, nothing tells the old table's writes from those before the swap.
    assert (99 in prices(capture)) == by_trigger

    capture.set_up()
    source.native("UPDATE item_old SET price = 98; UPDATE item SET price = 8 WHERE id = 1")
    project.run()
    capture.assert_in_step("item")
    assert prices(capture)[-2:] == [7, 8]
