"""Checks that a component keeps its contract."""
