"""Jobs, the server and its page."""
