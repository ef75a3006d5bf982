"""What a typed column is: a number, a category, a date, an identifier, free text or a constant."""

from typing import Literal

import pandas as pd
from pandas.api import types

Kind = Literal["numeric", "categorical", "date", "identifier", "text", "constant"]


def column_kind(column: pd.Series) -> Kind:
    """Guess a typed column's kind from its name, type and values."""
    present = column.dropna()
    distinct = present.nunique()
    if distinct <= 1:
        return "constant"
    if types.is_datetime64_any_dtype(column):
        return "date"
    if types.is_bool_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return "categorical"
    if types.is_numeric_dtype(column):
        return "numeric"
    return "identifier" if distinct >= 20 and distinct > 0.9 * len(present) else "categorical"
