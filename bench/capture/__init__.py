"""Times each capture method on each kind of source."""
