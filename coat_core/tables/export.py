"""The one CSV writer, whose cells a spreadsheet never runs as formulas."""

import re

import pandas as pd
from pandas.api import types

# Apostrophes already there count as part of the danger, so that the reader can always take exactly one off.
_FORMULA = re.compile(r"'*(?:\t|\s*[=+\-@])")
_HARMLESS = re.compile(r"[-+=@/]+|[-+](?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?|inf)")


def to_csv(frame: pd.DataFrame, index: bool = False) -> str:
    """Write `frame` as CSV. A name or cell that starts like a formula gets a leading apostrophe.

    Numbers and bare signs such as "+" are left alone. `read_table` takes the apostrophe off again.
    """
    safe = frame.set_axis(_guarded_names(frame.columns), axis="columns")
    if index:
        safe = safe.set_axis(_guarded_names(frame.index), axis="index")
    for position, dtype in enumerate(safe.dtypes):
        if not types.is_numeric_dtype(dtype) and not types.is_datetime64_any_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_guarded, na_action="ignore"))
    return safe.to_csv(index=index, lineterminator="\n")


def _guarded_names(names: pd.Index) -> pd.Index:
    if isinstance(names, pd.MultiIndex):
        guarded = names.set_levels([level.map(_guarded) for level in names.levels])
    else:
        guarded = names.map(_guarded)
    return guarded.set_names([None if name is None else _guarded(name) for name in names.names])


def _guarded(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # A lone carriage return is written without quotes, and would start a new row with a cell of its own.
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """Take off the apostrophe that `to_csv` put on."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
