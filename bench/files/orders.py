"""The rows that the files hold. The same count always gives the same rows."""

FIELDS = {
    "order_number": "integer",
    "customer_number": "integer",
    "city": "text",
    "reference": "text",
    "ordered_at": "timestamp",
    "amount": "decimal(10,2)",
}
DUCKDB_TYPES = {name: "bigint" if kind == "integer" else kind for name, kind in FIELDS.items()}
CITIES = 5000
IS_FLAWED = "order_number % 10000 = 0"


def query(count: int) -> str:
    return f"""
        SELECT n AS order_number,
               (1 + hash(n, 1) % 2000000)::bigint AS customer_number,
               'City ' || hash(n, 2) % {CITIES} AS city,
               'R' || hex(hash(n, 3) >> 24) AS reference,
               timestamp '2025-01-01' + to_seconds(n * 6) AS ordered_at,
               ((100 + hash(n, 4) % 99900) / 100)::decimal(10, 2) AS amount
        FROM range(1, {count} + 1) AS numbers(n)"""


def totals(rows: str) -> str:
    """A query whose result depends on every value of `rows`."""
    return f"SELECT count(*), sum(hash({', '.join(FIELDS)})) FROM {rows}"
