"""Times unusual data, the other commands and the web pages, each beside a floor."""
