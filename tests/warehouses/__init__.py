"""The same projects on PostgreSQL and on Trino, and what is peculiar to each."""
