"""Rows that are already in Python, as a data frame or as dicts, to a grid."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from coat_core.errors import InputError, listed
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.formats.typed import categories_plan, typed_column
from coat_core.tables.grid import Grid
from coat_core.tables.kinds import label_of
from coat_core.tables.reading import ColumnReading, Reading
from coat_core.tables.vectors import as_vector

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[Any, Any] | Sequence[Mapping[Any, Any]]
FRAME_FORMAT = "frame"


class Columns(NamedTuple):
    """Rows by column. `row_index` is the index of a data frame."""

    cells: dict[Any, Any]
    row_index: pd.Index | None = None


def as_columns(rows: Any, like: Reading | None) -> Columns | None:
    """None if `rows` is no data frame, series, dict or list of dicts, and so should be a file."""
    if isinstance(rows, pd.Series):
        return Columns({name: [cell] for name, cell in rows.items()}, pd.Index([rows.name or 0], tupleize_cols=False))
    if isinstance(rows, Mapping):
        if _holds_columns(rows, like):
            return Columns({name: list(cells) for name, cells in rows.items()})
        rows = [rows]
    if isinstance(rows, list | tuple):
        if not all(isinstance(row, Mapping) for row in rows):
            raise InputError("Each row in a list must be a dict, such as {'size': 1.5, 'colour': 'red'}.")
        names = dict.fromkeys(name for row in rows for name in row)
        return Columns({name: [row.get(name) for row in rows] for name in names})
    frame = rows.to_pandas() if hasattr(rows, "to_pandas") else rows
    if not isinstance(frame, pd.DataFrame):
        return None
    if frame.columns.has_duplicates:
        repeated = set(frame.columns[frame.columns.duplicated()])
        raise InputError(f"Several columns are named {listed(repeated)}. Rename them.")
    return Columns(dict(frame.items()), frame.index)


def _holds_columns(row: Mapping[Any, Any], like: Reading | None) -> bool:
    """Whether a dict has a list of cells for each column. A list of numbers may also be one row's vector."""
    for name, cells in row.items():
        if not isinstance(cells, list | tuple | np.ndarray | pd.Series) or getattr(cells, "ndim", 1) == 0:
            return False
        is_vector_column = like is not None and name in like.columns and like.columns[name].kind == "vector"
        if is_vector_column and as_vector(cells) is not None:
            return False
    if len({len(cells) for cells in row.values()}) > 1:
        raise InputError("The dict holds a list for each column, but the lists differ in length.")
    return True


def read_frame(columns: Mapping[Any, Any], context: Context) -> Grid:
    height = len(next(iter(columns.values()), []))
    limits.check_shape(height, len(columns))
    context.read_as["file_format"] = FRAME_FORMAT
    known = context.like.columns if context.like else {}
    arrays, declared = [], {}
    for position, (name, cells) in enumerate(columns.items()):
        try:
            stored = _as_arrow(cells, known.get(name))
        except UnicodeError:
            raise InputError(f"The column {str(name)!r} holds text that is not valid Unicode.") from None
        if pa.types.is_dictionary(stored.type):
            declared[position] = categories_plan(stored.dictionary, stored.type.ordered)
        # A training frame's labels were never trimmed, so these must keep their spaces to match them.
        is_padded = name in known and any(label != label.strip() for label in known[name].labels_by_text)
        arrays.append(typed_column(str(name), stored, context.notes, trim=not is_padded))
    return Grid(arrays, np.arange(1, height + 1), "row", names=list(map(str, columns)), declared=declared)


def _as_arrow(cells: Any, trained: ColumnReading | None) -> pa.Array:
    are_labels = bool(trained and trained.labels)
    dtype = getattr(cells, "dtype", None)
    if isinstance(dtype, pd.CategoricalDtype):
        texts = pa.array(map(label_of, dtype.categories.tolist()), pa.string())
        codes = cells.array.codes
        if are_labels or dtype.categories.dtype.kind not in "mM":
            return pa.DictionaryArray.from_arrays(codes, texts, mask=codes < 0, ordered=bool(dtype.ordered))
    if isinstance(dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    try:
        stored = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # The cells have several types.
        as_text = partial(_mixed_text, decimal=(trained and trained.spelling.decimal) or ".")
        return pa.array(map(label_of if are_labels else as_text, _with_blanks(cells)), pa.string())
    stored = stored.combine_chunks() if isinstance(stored, pa.ChunkedArray) else stored
    is_text = pa.types.is_string(stored.type) or pa.types.is_large_string(stored.type)
    if are_labels and not is_text:
        return pa.array(map(label_of, _with_blanks(cells)), pa.string())
    # A training frame's single-precision numbers were widened in the same way.
    return stored.cast(pa.float64()) if pa.types.is_floating(stored.type) else stored


def _with_blanks(cells: Any) -> list[Any]:
    return ["" if pd.isna(cell) is True else cell for cell in cells]


def _mixed_text(cell: Any, decimal: str) -> str:
    if isinstance(cell, np.ndarray):
        return str(cell.tolist())
    if isinstance(cell, pd.Period):
        return str(cell.start_time)
    text = label_of(cell)
    if not isinstance(cell, float):
        return text
    # 1.125 could pass for 1125, but 1.1250 cannot.
    return (text + "0" if text[-4:-3] == "." and "e" not in text else text).replace(".", decimal)
