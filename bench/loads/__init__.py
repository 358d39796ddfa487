"""Times loads of the shop into DuckDB, beside a raw COPY of the same tables."""
