"""Rows that add up the others, whatever they are called."""

import numpy as np
import pyarrow as pa

from coat_core.tables.grid import Grid, Row, spread
from coat_core.tables.layout.body import Body
from coat_core.tables.values.spelled_numbers import number_in

_COLUMNS_ADDED = 8
_FIRST_LOOK = 30
# A sum of figures that were rounded afterwards is slightly off.
_ROUNDING = 1e-3
# Among fewer rows, one number may equal the sum of the others by chance.
_ROWS_FOR_ONE_SUM = 5


def sums_the_rest(row: Row, others: Grid, body: Body, is_marked: bool) -> bool:
    """Whether a row holds the sums of the `others`. It may hold averages or shares in some of its columns.

    It takes less if the row `is_marked` by a name such as 'Total', or by blanks where the others have labels.
    """
    totals = {at: number_in(row[at]) for at in body.value_columns[:_COLUMNS_ADDED]}
    totals = {at: total for at, total in totals.items() if np.isfinite(total)}
    errors = [_error_of_sum(others.columns[at], total) for at, total in totals.items()]
    close = sum(error <= _ROUNDING for error in errors)
    exact = sum(error <= 1e-9 for error in errors)
    if close >= 2 and (exact or close >= len(errors) / 2):
        return True
    return exact > 0 and exact >= len(errors) / 2 and (is_marked or len(others) >= _ROWS_FOR_ONE_SUM)


def _error_of_sum(cells: pa.Array, total: float) -> float:
    """How far the cells' sum is from the total, as a share of it."""
    some = np.array([number_in(cell) for cell in cells.take(spread(len(cells), _FIRST_LOOK)).to_pylist()])
    # Nearly always, a few of the cells already show that a large table need not be added up.
    is_too_small = np.nansum(np.abs(some)) > 2 * abs(total) or np.isnan(some).all()
    if not total or (len(cells) > _FIRST_LOOK and is_too_small):
        return np.inf
    try:
        numbers = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        encoded = cells.dictionary_encode()
        numbers = np.array([number_in(cell) for cell in encoded.dictionary.to_pylist()])[encoded.indices.to_numpy()]
    numbers = numbers[np.isfinite(numbers)]
    return abs(numbers.sum() / total - 1) if np.count_nonzero(numbers) > 2 else np.inf
