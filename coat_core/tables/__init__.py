"""Bytes to a typed table, and the cases chosen from it."""

from coat_core.tables.formats.numpy_vectors import read_vectors
from coat_core.tables.reader import read_table
from coat_core.tables.reading import Reading
from coat_core.tables.table import Table, as_table

__all__ = ["Reading", "Table", "as_table", "read_table", "read_vectors"]
