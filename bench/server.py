"""A PostgreSQL server of the benchmark's own, with the shop built in it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bench.shop import Shop, Sizes
from tools.postgres_server import PostgresServer

SETTINGS = {
    "shared_buffers": "2GB",  # holds the default shop
    "work_mem": "64MB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "8GB",
    "checkpoint_timeout": "1h",  # none starts in the middle of a measurement
}


@contextmanager
def fresh_shop(sizes: Sizes) -> Iterator[Shop]:
    with PostgresServer(SETTINGS | {"wal_level": "logical"}, durable=True) as server:
        print("Building the source...", file=sys.stderr)
        shop = Shop(server.url())
        shop.build(sizes)
        yield shop
