"""Rows with declared columns: typing their cells, and comparing two tables."""
