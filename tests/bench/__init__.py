"""The benchmark, at a size that takes seconds."""
