"""Times how the costs grow with the stored rows, and with the runs that have passed."""
