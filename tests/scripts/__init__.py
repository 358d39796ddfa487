"""Behaviour tests written as scripts. README.md describes the format."""
