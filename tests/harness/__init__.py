"""What the tests need to drive tidemark, its sources and its warehouse."""
