"""The columns that `select_cases` leaves out travel with its X, so that groups and time can be noticed in them.

Otherwise `advise(cases.X, cases.y)` would not see a patient's identifier, and would give a flattering score.
"""

from typing import Any

import pandas as pd

_KEY = "coat_core"
_TABLE_KEY = "coat_core table"
_MOST_COLUMNS = 200  # A table with more has them as one vector, which names no group.


class _Carrier(str):
    """pandas copies `attrs` at every step and writes them to Parquet as JSON. As a text, this costs neither."""

    columns: pd.DataFrame
    table: Any

    def __deepcopy__(self, memo: Any) -> "_Carrier":
        return self

    def __reduce__(self) -> Any:
        return str, (str(self),)  # A pickle of X must not hold columns that the user left out.


def keep_spare_columns(X: pd.DataFrame, columns: pd.DataFrame) -> None:
    """Attach these columns to X, which has the same index. Rows that are taken from X keep them."""
    X.attrs.pop(_KEY, None)
    if 0 < columns.shape[1] <= _MOST_COLUMNS:
        carrier = _Carrier("chosen by select_cases")
        carrier.columns = columns
        X.attrs[_KEY] = carrier


def keep_table(X: pd.DataFrame, table: Any) -> None:
    """Attach the table that X was chosen from, so that a typed row can be read as its file was."""
    carrier = _Carrier("chosen by select_cases")
    carrier.table = table
    X.attrs[_TABLE_KEY] = carrier


def table_of(X: Any) -> Any:
    """The table that was attached to X, or None."""
    carrier = X.attrs.get(_TABLE_KEY) if isinstance(X, pd.DataFrame) else None
    return carrier.table if isinstance(carrier, _Carrier) else None


def spare_columns(X: Any) -> pd.DataFrame | None:
    """The columns that were attached to X, for its present rows, if those can still be told by their index."""
    carrier = X.attrs.get(_KEY) if isinstance(X, pd.DataFrame) else None
    if not isinstance(carrier, _Carrier):
        return None
    columns = carrier.columns
    if columns.index.equals(X.index):
        return columns
    if not columns.index.is_unique or columns.index.nlevels != X.index.nlevels:
        return None
    places = columns.index.get_indexer(X.index)
    return columns.iloc[places] if (places >= 0).all() else None
