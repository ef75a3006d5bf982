"""Pairs of a column's cells, which are tried in turn to show how the column counts under a measure."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats

MOST_CONTRASTS = 8
_MOST_ALL_SHOWN = 12  # So that each month gets its step.
_TAIL = 0.02  # The share of the rows left off each end, or a few extreme numbers would take most of the steps.


class Contrast(NamedTuple):
    """A change from the cell in row `first` to that in row `second`. Times `factor`, it has the standard size.

    Contrasts with the same label are averaged. Steps are alternatives, of which one may count most; others are sizes.
    """

    label: str
    first: int
    second: int
    factor: float = 1.0
    is_step: bool = True


def steps_along(encoded: Floats, spell: Callable[[float], str], period: float | None = None) -> list[Contrast]:
    """About equal steps from the low numbers to the high ones, or once round a cycle of this `period`."""
    known = np.flatnonzero(~np.isnan(encoded))
    values, firsts = np.unique(encoded[known], return_index=True)
    rows = known[firsts]
    if len(values) < 2:
        return []
    if len(values) > _MOST_ALL_SHOWN:
        low, high = np.quantile(encoded[known], [_TAIL, 1 - _TAIL])
        if low == high:
            low, high = values[0], values[-1]
        stops = np.linspace(low, high, MOST_CONTRASTS + 1)
        if period:
            stops = np.linspace(0, period, MOST_CONTRASTS, endpoint=False)
        rows = rows[np.unique([np.abs(values - stop).argmin() for stop in stops])]
    ends = [*rows, rows[0]] if period else list(rows)
    widths = np.diff(encoded[ends]) % period if period else np.diff(encoded[ends])
    if len(rows) < 2:
        return []
    return [
        Contrast(f"{spell(encoded[first])} to {spell(encoded[second])}", first, second, np.median(widths) / width)
        for (first, second), width in zip(pairwise(ends), widths, strict=True)
    ]
