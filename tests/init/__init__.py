"""First use: init, the warnings of check, help and completion."""
