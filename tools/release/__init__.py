"""Turns the built program into what users install."""
