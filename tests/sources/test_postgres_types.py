"""Every PostgreSQL type arrives without loss, and compares equal to itself afterwards."""

from collections.abc import Iterable, Mapping

import pytest
from psycopg.sql import quote

from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import PostgresSource
from tests.sources.postgres_types import INTERNAL, NATIVE, OTHER, OWN_TYPES

pytestmark = pytest.mark.sanitized

NATIVE_LITERALS = {name: list(texts) for name, (_, texts) in NATIVE.items()}


def column(type_name: str) -> str:
    return '"' + type_name.replace('"', '""') + '"'


def create_samples(postgres: PostgresSource, literals: Mapping[str, list[str]]) -> None:
    """The table `sample`: a column named after each type, with its values and then NULLs."""
    columns = ", ".join(f"{column(name)} {name}" for name in literals)
    postgres.execute(f"{OWN_TYPES}; CREATE TABLE sample (id integer PRIMARY KEY, {columns})")
    for index in range(max(map(len, literals.values())) + 1):
        row = (quote(each[index]) if index < len(each) else "NULL" for each in literals.values())
        postgres.execute(f"INSERT INTO sample VALUES ({index}, {', '.join(row)})")


def arrived_texts(project: Project, type_names: Iterable[str]) -> dict[str, list[str]]:
    texts = ", ".join(f"{column(name)}::VARCHAR AS {column(name)}" for name in type_names)
    rows = project.query(f"SELECT {texts} FROM staging.sample ORDER BY id")
    return {name: [row[name] for row in rows if row[name] is not None] for name in rows[0]}


def test_the_samples_cover_every_built_in_type(postgres: PostgresSource) -> None:
    postgres.execute(OWN_TYPES)
    covered = ", ".join(f"{quote(name)}::regtype" for name in [*NATIVE, *OTHER, *INTERNAL])
    missing = postgres.query(f"""
        SELECT typname FROM pg_type
        WHERE typtype IN ('b', 'r', 'm') AND typname !~ '^_' AND oid NOT IN ({covered})
    """)
    assert missing == []


def test_types_with_a_counterpart(project: Project, postgres: PostgresSource) -> None:
    create_samples(postgres, NATIVE_LITERALS)
    write_feeds(project, sample="from: shop.sample")
    project.run()
    types = {name: warehouse_type for name, (warehouse_type, _) in NATIVE.items()}
    assert project.column_types("staging.sample") == {"id": "INTEGER", **types}
    texts = {name: list(each.values()) for name, (_, each) in NATIVE.items()}
    assert arrived_texts(project, NATIVE) == texts


def test_other_types_read_back_the_same(project: Project, postgres: PostgresSource) -> None:
    def read_back(literals: Mapping[str, list[str]]) -> dict[str, list[object]]:
        return {
            name: [postgres.query(normalised(text, name))[0][0] for text in texts]
            for name, texts in literals.items()
        }

    def normalised(text: str, type_name: str) -> str:
        value = f"{quote(text)}::{type_name}"
        # An unbounded numeric arrives with one scale for the whole column.
        return f"SELECT {f'trim_scale({value})' if type_name == 'numeric' else value}::text"

    create_samples(postgres, OTHER)
    write_feeds(project, sample="from: shop.sample")
    project.run()
    assert read_back(arrived_texts(project, OTHER)) == read_back(OTHER)


def test_no_type_looks_changed_when_it_is_not(project: Project, postgres: PostgresSource) -> None:
    create_samples(postgres, NATIVE_LITERALS | OTHER)
    project.write("""
        sources:
          shop: ${SOURCE_URL}
        feeds:
          sample: {from: shop.sample}
          by_query: {source: shop, query: SELECT * FROM sample, key: id}
          keyless: {source: shop, query: SELECT * FROM sample}
        dimensions:
          sample_dim: {from: sample, history: "*"}
    """)
    project.run()
    postgres.execute(f"""
        UPDATE sample SET id = id;
        ALTER DATABASE {postgres.database} SET timezone = 'Asia/Tokyo';
        ALTER DATABASE {postgres.database} SET datestyle = 'German';
        ALTER DATABASE {postgres.database} SET intervalstyle = 'iso_8601';
        ALTER DATABASE {postgres.database} SET extra_float_digits = -5;
        ALTER DATABASE {postgres.database} SET client_encoding = 'LATIN1';
    """)
    assert set(project.run().values()) == {(0, 0, 0)}
    assert set(project.run("--full").values()) == {(0, 0, 0)}
    assert project.rows("verify") == []


def test_a_later_value_widens_an_unbounded_numeric(
    project: Project, postgres: PostgresSource
) -> None:
    postgres.execute("CREATE TABLE rate (id integer PRIMARY KEY, rate numeric)")
    write_feeds(project, rate="from: shop.rate")
    postgres.execute("INSERT INTO rate VALUES (1, 1.5)")
    project.run()
    postgres.execute("INSERT INTO rate VALUES (2, 0.12345678901234567891)")
    assert project.run() == {"rate": (1, 0, 0)}
    assert str(project.value("SELECT sum(rate) FROM staging.rate")) == "1.62345678901234567891"


def test_a_long_value_survives_a_change_beside_it(
    project: Project, postgres: PostgresSource
) -> None:
    postgres.execute("""
        CREATE TABLE page (id integer PRIMARY KEY, status text, body text);
        INSERT INTO page SELECT 1, 'new', string_agg(md5(i::text), '')
        FROM generate_series(1, 100000) i;
    """)
    write_feeds(project, page="from: shop.page")
    project.run()
    postgres.execute("UPDATE page SET status = 'read'")
    project.run()
    summary = "SELECT status, md5(body) FROM"
    assert project.tuples(f"{summary} staging.page") == postgres.query(f"{summary} page")
