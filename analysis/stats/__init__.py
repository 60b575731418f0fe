"""Estimates, tests and power: pure functions on arrays and tables."""
