"""The columns that `select_cases` leaves out travel with its X, so that groups and time can be noticed in them.

Otherwise `advise(cases.X, cases.y)` would not see a patient's identifier, and would give a flattering score.
"""

from typing import Any

import pandas as pd

_KEY = "coat_core"
_MOST_COLUMNS = 200  # A table with more has them as one vector, which names no group.


class _Carrier(str):
    """pandas copies `attrs` at every step and writes them to Parquet as JSON. As a text, this costs neither."""

    columns: pd.DataFrame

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
