"""The benchmark. Each folder with a suite.py is a group of cases; the rest is what they share."""
