"""Public sample databases, loaded whole. The tests skip where a data set is absent."""
