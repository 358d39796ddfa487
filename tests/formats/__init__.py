"""Warehouses that earlier releases wrote."""
