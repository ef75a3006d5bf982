"""The one CSV writer, whose cells a spreadsheet never runs as formulas."""

import re

import numpy as np
import pandas as pd

from coat_core.tables.table import Table

# Apostrophes already there count as part of the danger, so that the reader can always take exactly one off.
# A cell in single quotes, such as '-1', is neither a formula nor a guarded one.
_FORMULA = re.compile(r"(?s)(?!'.*'$)'*(?:\t|\s*[=+\-@])")
_HARMLESS = re.compile(r"[-+=@/]+|[-+]?(?:[\d.,][\d.,']*(?:[eE][-+]?\d+)?%?|inf)")


def to_csv(frame: pd.DataFrame, index: bool = False, *, like: Table | None = None) -> str:
    """Write `frame` as CSV. A name or cell that starts like a formula gets a leading apostrophe.

    Numbers and bare signs such as "+" are left alone. `read_table` takes the apostrophe off again. Rows of a table's
    `written` cells should be written `like` that table, so that semicolons tell a reader if its commas are decimal.
    """
    has_decimal_commas = like and any(spelling.decimal == "," for spelling in like.spellings.values())
    separator = ";" if has_decimal_commas or (like and like.read_as.get("separator") == ";") else ","
    is_plain = np.array([dtype.kind in "biufM" for dtype in frame.dtypes], bool)
    # All the text is guarded as one array, because a wide table has thousands of columns.
    texts = np.frompyfunc(_guarded, 1, 1)(frame.iloc[:, ~is_plain].to_numpy(object))
    parts = [frame.iloc[:, is_plain].reset_index(drop=True), pd.DataFrame(texts, dtype=object, copy=False)]
    positions = np.concatenate([np.flatnonzero(is_plain), np.flatnonzero(~is_plain)])
    safe = pd.concat(parts, axis="columns", ignore_index=True).iloc[:, np.argsort(positions)]
    safe.columns, safe.index = _guarded_names(frame.columns), _guarded_names(frame.index) if index else frame.index
    return safe.to_csv(index=index, sep=separator, lineterminator="\n")


def _guarded_names(names: pd.Index) -> pd.Index:
    if isinstance(names, pd.MultiIndex):
        guarded = names.set_levels([level.map(_guarded) for level in names.levels])
    else:
        guarded = names.map(_guarded)
    return guarded.set_names([None if name is None else _guarded(name) for name in names.names])


def _guarded(cell: object) -> object:
    if not isinstance(cell, str):
        # NumPy would round a vector, and cut a long one short.
        return f"[{', '.join(map(str, cell))}]" if isinstance(cell, np.ndarray) else cell
    if (cell[:1].isalnum() and "\r" not in cell) or _HARMLESS.fullmatch(cell):
        return cell
    # A lone carriage return is written without quotes, and would start a new row with a cell of its own.
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """Take off the apostrophe that `to_csv` put on."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
