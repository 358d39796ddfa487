"""Small sources and projects for tests whose subject is something else."""

import itertools
from collections.abc import Iterable

from tests.harness.project import Project
from tests.harness.sources import Source


def write_feeds(project: Project, **feeds: str) -> None:
    """A project of feeds alone, from the source `shop`. Each is the inside of a YAML mapping."""
    entries = "".join(f"  {name}: {{{keys}}}\n" for name, keys in feeds.items())
    project.write("sources:\n  shop: ${SOURCE_URL}\nfeeds:\n" + entries)


def insert_rows(source: Source, table: str, rows: Iterable[tuple[int | str, ...]]) -> None:
    """For many rows of numbers and plain text, which need no translation."""
    for batch in itertools.batched(rows, 1000, strict=False):
        values = ", ".join(f"({', '.join(map(repr, row))})" for row in batch)
        source.native(f"INSERT INTO {table} VALUES {values}")


def create_customers(project: Project, source: Source) -> None:
    """Customers 1 in Bern and 2 in Graz, as the feed `customer` and as `customer_dim`."""
    source.execute("""
        CREATE TABLE customer (id integer PRIMARY KEY, city text);
        INSERT INTO customer VALUES (1, 'Bern'), (2, 'Graz');
    """)
    project.write("""
        sources:
          shop: ${SOURCE_URL}
        feeds:
          customer: {from: shop.customer}
        dimensions:
          customer_dim: {from: customer, history: [city]}
    """)


def create_documents(postgres: Source, count: int) -> None:
    """The table `document`, in which each row has about 100 bytes that do not compress well."""
    postgres.execute(f"""
        CREATE TABLE document (id integer PRIMARY KEY, code text, body text);
        INSERT INTO document
        SELECT i, md5(i::text), encode(sha256(int4send(i)), 'hex')
        FROM generate_series(1, {count}) i;
    """)
