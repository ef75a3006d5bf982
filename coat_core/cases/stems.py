"""Names such as 'S01_1' and 'S01_2' differ in every row, and still say which rows belong together."""

import pandas as pd
from pandas.api import types

_NUMBERED = r"^(.+)[-_./: ]\d+$"
_FIRST_LOOK = 50


def group_stems(names: pd.Series) -> pd.Series | None:
    """The names without their last number, if all of them differ and the stems repeat."""
    if not types.is_string_dtype(names.head(_FIRST_LOOK).astype(object).dropna()):
        return None
    if not names.head(_FIRST_LOOK).astype(str).str.match(_NUMBERED).all() or not names.is_unique:
        return None
    stems = names.astype(str).str.extract(_NUMBERED)[0].rename(names.name)
    return stems if stems.notna().all() and 1 < stems.nunique() <= len(stems) / 2 else None
