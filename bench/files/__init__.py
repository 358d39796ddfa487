"""The benchmark of file feeds and exports."""
