"""Tests of file feeds and exports."""
