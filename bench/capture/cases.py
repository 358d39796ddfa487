"""What is timed, and the goals."""

from dataclasses import dataclass

FULL_SIZE = 2_000_000
FEW_CHANGES = 100

MOST_TRAFFIC = 0.05  # of the table's bytes, for a snapshot after FEW_CHANGES
MOST_DRAIN_RATIO = 1.5  # of the time that the server's own tool takes to stream a backlog

_FEEDS = {
    "snapshot": "from: shop.customer",
    "checksum": "source: shop, query: SELECT * FROM customer, key: id",
    "watermark": "from: shop.customer, capture: watermark, watermark: revision",
    "trigger": "from: shop.customer, capture: trigger",
    "log": "from: shop.customer, capture: log",
    "odbc": "from: shop.customer",
}


@dataclass(frozen=True)
class Case:
    """`checksum` is a snapshot of a query, which has no row versions. `odbc` is a snapshot too."""

    system: str
    method: str

    @property
    def name(self) -> str:
        return f"{self.system}-{self.method}"

    @property
    def feed(self) -> str:
        return _FEEDS[self.method]

    @property
    def is_recorded(self) -> bool:
        return self.method in ("trigger", "log")


CASES = tuple(
    Case(system, method)
    for system, methods in {
        "postgres": "snapshot checksum watermark odbc log trigger",
        "mysql": "snapshot watermark log trigger",
        "mariadb": "snapshot watermark odbc log trigger",
        "sqlite": "snapshot watermark odbc trigger",
    }.items()
    for method in methods.split()
)
