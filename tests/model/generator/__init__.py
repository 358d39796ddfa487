"""Projects, sources and rounds, drawn from a seed.

Everything is drawn from few values, so that keys, times and attributes often coincide.
"""
