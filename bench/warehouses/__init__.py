"""The first load and a day of changes, on PostgreSQL and on Trino."""
