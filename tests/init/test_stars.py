"""The star that init chooses for schemas of many shapes. Each is also loaded."""

import random

from tests.harness.cells import on_kinds
from tests.harness.project import Project
from tests.harness.samples import insert_rows
from tests.harness.sources import PostgresSource, Source, SqliteSource
from tests.init.proposals import propose, propose_and_run

SHOP = """
    CREATE TABLE countries (id integer PRIMARY KEY, name text);
    CREATE TABLE customers (id integer PRIMARY KEY, name text, created_at timestamp,
                            country_id integer {});
    CREATE TABLE products (id integer PRIMARY KEY, title text, category text, price decimal(9,2));
    CREATE TABLE orders (id integer PRIMARY KEY, created_at timestamp, shipped_at timestamp,
                         freight integer, buyer_customer_id integer {});
    CREATE TABLE order_items (order_id integer, line_no integer, product_id integer,
                              quantity integer, unit_price integer,
                              PRIMARY KEY (order_id, line_no) {} {});
    INSERT INTO countries VALUES (1, 'Chile'), (2, 'Japan');
    INSERT INTO customers VALUES (1, 'Ana', '2024-01-01 00:00:00', 1), (2, 'Ken', NULL, 2);
    INSERT INTO products VALUES (1, 'Kettle', 'Tools', 40), (2, 'Mocha', 'Beans', 12);
    INSERT INTO orders VALUES (1, '2025-01-31 10:00:00', '2025-02-01 10:00:00', 5, 1),
                              (2, '2025-02-10 10:00:00', NULL, 7, 2);
    INSERT INTO order_items VALUES (1, 1, 1, 1, 40), (1, 2, 2, 3, 10), (2, 1, 2, 1, 12);
"""
FOREIGN_KEYS = [
    ", FOREIGN KEY (country_id) REFERENCES countries (id)",
    ", FOREIGN KEY (buyer_customer_id) REFERENCES customers (id)",
    ", FOREIGN KEY (order_id) REFERENCES orders (id)",
    ", FOREIGN KEY (product_id) REFERENCES products (id)",
]
SALES = """
    SELECT month(period_start), category, country, amount::int FROM order_item_by_month ORDER BY ALL
"""
SHOP_SALES = [(1, "Beans", "Chile", 30), (1, "Tools", "Chile", 40), (2, "Beans", "Japan", 12)]


@on_kinds()
def test_lines_join_their_header_and_chains_are_flattened(project: Project, source: Source) -> None:
    source.execute(SHOP.format(*FOREIGN_KEYS))
    proposal = propose_and_run(project)
    # That driver shows no foreign keys to a user who may only SELECT.
    assert ("by name alone" in proposal.comments()) == (source.kind == "odbc_mariadb")
    assert project.tuples(SALES) == SHOP_SALES
    assert project.value("SELECT sum(freight)::int FROM order_by_month") == 12
    assert "freight" not in project.column_types("order_item_fact")


def test_without_foreign_keys_names_link_the_tables(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute(SHOP.format("", "", "", ""))
    sqlite.execute("INSERT INTO order_items VALUES (404, 1, 404, 1, 1)")
    proposal = propose_and_run(project)
    assert "Linked by name alone: buyer_customer_id to customers." in proposal.comments()
    assert project.tuples(SALES) == [*SHOP_SALES, (None, None, None, 1)]


def test_the_proposed_star_keeps_history(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute(SHOP.format(*FOREIGN_KEYS))
    propose_and_run(project)
    sqlite.execute("""
        UPDATE customers SET country_id = 2, name = 'Anna' WHERE id = 1;
        UPDATE orders SET created_at = '2025-03-01 10:00:00' WHERE id = 2;
    """)
    project.run()
    versions = project.rows("history", "customer_dim", "1")
    assert [(row["name"], row["country"]) for row in versions] == [
        ("Anna", "Chile"),
        ("Anna", "Japan"),
    ]
    assert project.tuples(SALES) == [*SHOP_SALES[:2], (3, "Beans", "Japan", 12)]


def test_self_references_and_cycles(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute("""
        CREATE TABLE team (id integer PRIMARY KEY, name text, head integer REFERENCES agent);
        CREATE TABLE agent (id integer PRIMARY KEY, name text, team integer REFERENCES team,
                            boss integer REFERENCES agent, best_sale integer REFERENCES sale);
        CREATE TABLE sale (id integer PRIMARY KEY, sold_on date, amount integer,
                           agent integer REFERENCES agent, replaces integer REFERENCES sale);
        INSERT INTO team VALUES (1, 'North', 1);
        INSERT INTO agent VALUES (1, 'Ida', 1, NULL, NULL), (2, 'Jon', 1, 1, 2);
        INSERT INTO sale VALUES (1, '2025-01-01', 5, 2, NULL), (2, '2025-01-02', 7, 2, 1);
    """)
    propose_and_run(project)
    assert project.tuples("""
        SELECT name, boss_name, team_name, sum(amount)::int
        FROM sale_fact JOIN agent_dim USING (agent_sk) GROUP BY ALL
    """) == [("Jon", "Ida", "North", 12)]


@on_kinds("postgres", "sqlite", "mysql")
def test_composite_keys_other_keys_and_roles(project: Project, source: Source) -> None:
    source.execute("""
        CREATE TABLE gate (port text, no integer, region text, PRIMARY KEY (port, no),
                           UNIQUE (no, port));
        CREATE TABLE vessel (id integer PRIMARY KEY, call_sign text UNIQUE, name text);
        CREATE TABLE crossing (
          id integer PRIMARY KEY, left_on date, toll decimal(9,2), sign text,
          from_port text, from_no integer, to_port text, to_no integer,
          FOREIGN KEY (sign) REFERENCES vessel (call_sign),
          FOREIGN KEY (from_port, from_no) REFERENCES gate (port, no),
          FOREIGN KEY (to_no, to_port) REFERENCES gate (no, port));
        INSERT INTO gate VALUES ('Kiel', 1, 'South'), ('Oslo', 1, 'North');
        INSERT INTO vessel VALUES (7, 'LAX', 'Tern');
        INSERT INTO crossing VALUES (1, '2025-01-01', 9, 'LAX', 'Kiel', 1, 'Oslo', 1);
    """)
    propose_and_run(project)
    assert project.tuples("""
        SELECT a.region AS a, b.region AS b, name FROM crossing_fact
        JOIN gate_dim a ON a.gate_sk = from_sk JOIN gate_dim b ON b.gate_sk = to_sk
        JOIN vessel_dim ON vessel_sk = sign_sk
    """) == [("South", "North", "Tern")]


def test_a_link_table_is_followed_only_where_it_gives_one_partner(
    project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute("""
        CREATE TABLE book (id integer PRIMARY KEY, title text);
        CREATE TABLE shelf (id integer PRIMARY KEY, name text);
        CREATE TABLE tag (id integer PRIMARY KEY, name text);
        CREATE TABLE book_shelf (book_id integer, shelf_id integer,
                                 PRIMARY KEY (book_id, shelf_id));
        CREATE TABLE book_tag (book_id integer, tag_id integer, PRIMARY KEY (book_id, tag_id));
        CREATE TABLE loan (id integer PRIMARY KEY, book_id integer, lent_on date);
        INSERT INTO shelf VALUES (0, 'Even'), (1, 'Odd');
        INSERT INTO tag VALUES (0, 'Old'), (1, 'Thick');
        INSERT INTO loan VALUES (1, 3, '2025-01-01');
    """)
    insert_rows(sqlite, "book", [(n, "Untitled") for n in range(100)])
    insert_rows(sqlite, "book_shelf", [(n, n % 2) for n in range(100)])
    insert_rows(sqlite, "book_tag", [(n // 2, n % 2) for n in range(200)])
    proposal = propose_and_run(project)
    assert project.tuples("SELECT shelf FROM loan_fact JOIN book_dim USING (book_sk)") == [("Odd",)]
    assert "many with many" in proposal.uses["book_tag"]


def test_partitions_schemas_and_rights(project: Project, postgres: PostgresSource) -> None:
    postgres.execute(f"""
        CREATE SCHEMA crm;
        CREATE TABLE crm.client (id integer PRIMARY KEY, name text);
        CREATE TABLE client (id integer PRIMARY KEY, name text);
        CREATE TABLE sale (who integer, sold_on date, amount numeric) PARTITION BY RANGE (sold_on);
        CREATE TABLE sale_old PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2025-01-01');
        CREATE TABLE sale_new PARTITION OF sale DEFAULT;
        ALTER TABLE sale_new ADD FOREIGN KEY (who) REFERENCES crm.client;
        CREATE TABLE payment (id integer PRIMARY KEY, paid_on date, amount numeric);
        REVOKE SELECT ON payment FROM {postgres.reader};
        CREATE VIEW all_sales AS SELECT * FROM sale;
        INSERT INTO crm.client VALUES (1, 'Ana');
        INSERT INTO sale VALUES (1, '2024-01-01', 2), (1, '2025-01-01', 3), (1, '2025-01-01', 3);
    """)
    proposal = propose_and_run(project)
    assert set(proposal.uses) == {"client", "crm.client", "payment", "sale"}
    assert "permission denied" in proposal.uses["payment"]
    sales = "SELECT name, sum(amount)::int FROM sale_fact JOIN crm_client_dim ON who_sk = client_sk"
    assert project.tuples(sales + " GROUP BY 1") == [("Ana", 8)]


def test_awkward_names(project: Project, postgres: PostgresSource) -> None:
    postgres.execute('''
        CREATE TABLE "a.b ""c""" ("no, really" integer PRIMARY KEY, "null" text, "*" text,
          "${HOME}" text, "x: #y" text, "smile :)" text, code text, "Code" text, version integer,
          "two\nlines" text, " padded " text, "back\\slash" text, _at text);
        CREATE TABLE "订单" ("编号" integer PRIMARY KEY, "客户 (主)" integer REFERENCES "a.b ""c""",
          "日期" date, "金额" numeric(9,2), "order" numeric(9,2), date_sk text);
        CREATE TABLE date_dim (id integer PRIMARY KEY);
        INSERT INTO "a.b ""c"""
          VALUES (1, 'a', 'b', 'c', 'd', 'e', 'f', 'g', 9, 'h', 'i', 'j', 'k');
        INSERT INTO "订单" VALUES (1, 1, '2025-01-01', 2.5, 1, 'mine');
    ''')
    propose_and_run(project)
    [member] = project.query("SELECT * FROM a_b_c_dim WHERE is_current")
    assert set("abcdefghijk") <= set(member.values())
    assert (member["${HOME}"], member["version"], member["dim_version"]) == ("c", 9, 1)
    assert project.value('SELECT "金额"::text FROM "订单_by_month"') == "2.50"


def test_names_in_another_language_leave_it_to_keys_and_types(
    project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute("""
        CREATE TABLE ort (nr integer PRIMARY KEY, bezeichnung text);
        CREATE TABLE kunde (nr integer PRIMARY KEY, vorname text, nachname text, seit date,
                            ort integer REFERENCES ort);
        CREATE TABLE beleg (nr integer PRIMARY KEY, kunde integer REFERENCES kunde, datum date);
        CREATE TABLE posten (nr integer PRIMARY KEY, beleg integer REFERENCES beleg,
                             betrag decimal(9,2));
    """)
    proposal = propose_and_run(project)
    assert proposal.uses == {
        "beleg": "part of posten_fact",
        "kunde": "kunde_dim",
        "ort": "part of kunde_dim",
        "posten": "posten_fact",
    }


def test_times_as_text_and_tables_without_keys(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute("""
        CREATE TABLE shop (id integer, name text);
        CREATE TABLE takings (shop_id integer, lead_time text, sale_date text, amount real,
                              currency text);
        INSERT INTO shop VALUES (1, 'Dock');
        INSERT INTO takings VALUES (1, 'a week', '2025-01-05', 2, 'EUR'),
          (1, NULL, '2025-01-05', 2, 'EUR'), (1, NULL, '2025-01-06 10:00', 300, 'JPY');
    """)
    proposal = propose_and_run(project)
    assert proposal["feeds"]["shop"]["key"] == ["id"]
    sums = project.tuples("SELECT currency, amount FROM taking_by_month ORDER BY 1")
    assert sums == [("EUR", 4), ("JPY", 300)]


def test_a_time_of_creation_on_every_table_makes_no_fact_of_a_thing(
    project: Project, sqlite: SqliteSource
) -> None:
    tables = {
        "users": "email text, deleted_at datetime",
        "preferences": "user_id integer, theme text",
        "plans": "name text, price decimal(9,2)",
        "editions": "plan_id integer, price decimal(9,2), weight real",
        "tips": "user_id integer, amount decimal(9,2)",
        "orders": "user_id integer, status text",
        "line_items": "order_id integer, edition_id integer, title text, qty integer, price real",
    }
    for name, columns in tables.items():
        stamps = "created_at datetime, updated_at datetime"
        sqlite.execute(f"CREATE TABLE {name} (id integer PRIMARY KEY, {columns}, {stamps})")
    proposal = propose_and_run(project)
    assert set(proposal["facts"]) == {"tip_fact", "line_item_fact"}
    assert set(proposal["dimensions"]) == {"user_dim", "edition_dim", "date_dim"}
    assert "Rows marked by deleted_at still count" in proposal.comments()


def test_a_schema_without_events_gets_dimensions(project: Project, sqlite: SqliteSource) -> None:
    sqlite.execute("""
        CREATE TABLE planet (id integer PRIMARY KEY, name text);
        CREATE TABLE remark (words text);
        CREATE TABLE schema_migrations (version text PRIMARY KEY);
    """)
    proposal = propose_and_run(project)
    assert set(proposal["feeds"]) == {"planet", "remark"}
    assert set(proposal["dimensions"]) == {"planet_dim"}
    assert "no fact" in proposal.messages


def create_tangle(source: Source, tables: int, seed: int) -> None:
    """Tables of two rows that point at each other at random. Every amount is 1."""
    chance = random.Random(seed)
    extras = ["name text", "seen_on date", "amount integer DEFAULT 1", "status text"]
    for n in range(tables):
        columns = [extra for extra in extras if chance.random() < 0.5]
        for link in range(chance.randrange(4)):
            target = chance.randrange(tables)
            columns.append(f"ref{link} integer DEFAULT {chance.randint(1, 3)} REFERENCES t{target}")
        source.execute(f"""
            CREATE TABLE t{n} ({", ".join(["id integer PRIMARY KEY", *columns])});
            INSERT INTO t{n} (id) VALUES (1), (2);
        """)


def test_no_row_of_a_tangled_schema_is_lost_or_doubled(
    project: Project, sqlite: SqliteSource
) -> None:
    create_tangle(sqlite, tables=16, seed=1)
    facts = propose_and_run(project)["facts"]
    assert len(facts) >= 3
    counts = project.tuples(" UNION ALL ".join(f"SELECT count(*) FROM {fact}" for fact in facts))
    assert counts == [(2,)] * len(facts)


def test_two_hundred_tables(project: Project, sqlite: SqliteSource) -> None:
    create_tangle(sqlite, tables=200, seed=2)
    proposal = propose(project)
    assert len(proposal.uses) == 200
    steps = {name for kind in ("facts", "dimensions") for name in proposal[kind]}
    assert steps and steps <= {row["name"] for row in project.rows("status")}
