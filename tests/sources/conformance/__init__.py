"""One suite for every kind of source with each of its capture methods."""
