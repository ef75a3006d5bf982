"""Bytes to a typed table, and the cases chosen from it."""

from coat_core.tables.table import Table

__all__ = ["Table"]
