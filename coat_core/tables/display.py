"""Cells and rows as a person reads them."""

from typing import Any

import numpy as np
import pandas as pd

from coat_core.tables.table import Table


def cell_text(value: Any, missing: str = "") -> str:
    """A vector is named by its length, since its numbers tell a reader nothing."""
    if isinstance(value, np.ndarray | list):
        return f"({len(value):,} numbers)"
    if pd.isna(value) is True:
        return missing
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """A few rows for a page's grid: vectors are named, and categories are plain text without their unused labels."""
    shown = frame.copy(deep=False)
    for place, (_, cells) in enumerate(frame.items()):
        if cells.dtype == object or isinstance(cells.dtype, pd.CategoricalDtype):
            shown.isetitem(place, np.array([cell_text(cell) for cell in cells], dtype=object))
    return shown


def identifier_of(table: Table) -> Any:
    """The first column that names the rows, or None."""
    return next((name for name, kind in table.kinds.items() if kind == "identifier"), None)
