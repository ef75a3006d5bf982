"""Bytes to a typed table, and the cases chosen from it."""

from coat_core.tables.reader import read_table
from coat_core.tables.table import Table

__all__ = ["Table", "read_table"]
