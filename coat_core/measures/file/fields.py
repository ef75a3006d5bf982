"""The fields of a measure file."""

from coat_core.fields import LARGEST, LARGEST_NUMBER, LARGEST_WEIGHT, Field, Record

__all__ = ["LARGEST", "LARGEST_NUMBER", "LARGEST_WEIGHT", "Field", "Record"]
