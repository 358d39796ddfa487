"""Times tidemark beside other tools, each set up in setups/ to do the same work."""
