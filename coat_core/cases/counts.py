"""Are a few whole numbers counts, whose order matters, or the codes of classes? The data decide. This is ours.

They are counts if the features explain them far better than they explain the same classes numbered at random.
"""

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.labels import factorize
from coat_core.tables.grid import spread

TREATED_AS_NUMBER = (
    "The outcome has only a few whole numbers, but similar rows have near ones, so it is treated as a number. "
    "If they are codes, treat it as classes."
)
_FEWEST_LEVELS = 5  # Four levels have only twelve orders, so the right one could be luck.
_NUMBERINGS = 2_000
_MOST_LUCK = 0.02  # The share of random numberings that may do as well. Five levels have 60, so the best just passes.
_MOST_ROWS = 5_000
_MOST_COLUMNS = 200
_BINS_A_NUMBER = 4
_MOST_CATEGORIES = 30  # More are too thinly spread to show a trend.


def order_matters(X: pd.DataFrame, y: pd.Series) -> bool:
    if y.dtype.kind not in "iuf" or not X.size:
        return False
    rows = spread(len(y), _MOST_ROWS)
    levels, codes = np.unique(y.iloc[rows].to_numpy(float), return_inverse=True)
    if len(levels) < _FEWEST_LEVELS:
        return False

    # How many rows of each level fall in each bin of each column.
    tables = [np.zeros((0, len(levels)), np.int64)]
    for _, cells in X.iloc[rows, spread(X.shape[1], _MOST_COLUMNS)].items():
        bins = _bins(cells)
        counts = np.bincount(bins * len(levels) + codes, minlength=(bins.max() + 1) * len(levels))
        tables.append(counts.reshape(-1, len(levels)))
    table = np.concatenate(tables)
    table = table[table.any(axis=1)]

    # The first numbering is the given one. Ranks stand for the numbers, so that one far level cannot decide.
    ranks = np.arange(len(levels), dtype=float)
    numberings = np.random.default_rng(0).permuted(np.tile(ranks, (_NUMBERINGS, 1)), axis=1)
    numberings[0] = ranks

    # Each level counts as the root of its size. By its full size, a mass of zeros would hide the order of the others.
    sizes = np.bincount(codes)
    weights = np.sqrt(sizes) / np.sqrt(sizes).sum()
    centred = numberings - (numberings @ weights)[:, None]
    standard = centred / np.sqrt(centred**2 @ weights)[:, None]
    by_bin = (standard * weights / sizes) @ table.T
    explained = (by_bin**2 / table.sum(axis=1)).sum(axis=1)  # The sum of squares between the bins.
    return bool(np.mean(explained >= explained[0] * (1 - 1e-9)) <= _MOST_LUCK)


def _bins(cells: pd.Series) -> Integers:
    """A code from 0 for each row: its quarter of a number or a date, or its category. Gaps share a code."""
    if cells.dtype.kind in "iufmM":
        ranks = cells.rank(pct=True).to_numpy(float, na_value=0)
        return np.ceil(ranks * _BINS_A_NUMBER).astype(np.int64)
    codes, labels = factorize(cells)
    return codes + 1 if len(labels) <= _MOST_CATEGORIES else np.zeros(len(cells), np.int64)
