"""Black-box tests: they run the program and look at what it leaves."""
