"""The command line: its output, its errors, and its conduct when things go wrong."""
