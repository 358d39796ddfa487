"""A small shop, loaded over a few days, that shows what tidemark does."""
