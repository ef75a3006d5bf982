"""Is a batch of new rows like the training rows? A broken feed changes the answers, and no single row shows it."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from coat_core.arrays import Floats, Integers
from coat_core.measures.columns import Column
from coat_core.measures.columns.categorical import commonest
from coat_core.model.familiarity import Familiarity

COLUMNS = ["column", "values", "training", "new"]
_FEWEST_ROWS = 20  # In a smaller batch, each row's own warning says all that can be said.
_MOST_TRAINING_ROWS = 20_000
_BINS = 8
_FALSE_ALARMS = 0.001  # The share of healthy batches in which some column may be named.
_LEAST_MOVED = 0.15  # The share of the rows that would have to move. In a large batch, any small drift is significant.


def changed_columns(familiarity: Familiarity, rows: pd.DataFrame) -> pd.DataFrame:
    """For each column that changed, the most changed first: the shares of the `training` and `new` rows by `values`."""
    schema = familiarity.schema
    if schema is None or len(rows) < _FEWEST_ROWS or familiarity.pruned:  # Any batch is unlike cases that were chosen.
        return pd.DataFrame(columns=COLUMNS)
    step = len(familiarity.cases) // _MOST_TRAINING_ROWS + 1
    changes = []
    for column, before, after in zip(schema.columns, familiarity.encoded[:, ::step], schema.encode(rows), strict=True):
        bins, labels = _binned(column, before, np.concatenate([before, after]))
        counts = np.array([np.bincount(part, minlength=len(labels)) for part in np.split(bins, [len(before)])])
        occurs = counts.any(axis=0)
        counts = counts[:, occurs]
        shares = counts / counts.sum(axis=1, keepdims=True)
        moved = np.abs(shares[0] - shares[1]).sum() / 2
        if moved >= _LEAST_MOVED and _chance_of_luck(counts) < _FALSE_ALARMS / len(schema.columns):
            parts = [column.name] * occurs.sum(), np.array(labels, object)[occurs], *shares
            changes.append((moved, pd.DataFrame(dict(zip(COLUMNS, parts, strict=True)))))
    if not changes:
        return pd.DataFrame(columns=COLUMNS)
    return pd.concat([frame for _, frame in sorted(changes, key=lambda change: -change[0])], ignore_index=True)


def _binned(column: Column, training: Floats, cells: Floats) -> tuple[Integers, list[str]]:
    """Each cell's bin, and the bins' labels. The last bin holds the gaps."""
    present = training[~np.isnan(training)]
    if column.labels:
        common = commonest(present)[0][:_BINS]
        bins = pd.Index(common, dtype=float).get_indexer(cells)
        bins = np.where(bins >= 0, bins, len(common) + column.unseen(cells))
        labels = [*(column.labels[code] for code in common), "others", "new categories"]
    elif len(present):
        # The lowest edge is the training minimum, so that numbers in a smaller unit fall in a bin of their own.
        edges = np.unique(np.quantile(present, np.linspace(0, 1, _BINS + 1), method="nearest"))
        bins = np.searchsorted(edges, cells, side="right") + (cells > edges[-1])
        words = [column.spelled(edge) for edge in edges]
        spans = [_span(column, present, low, high) for low, high in pairwise(edges)]
        labels = [f"below {words[0]}", *spans, words[-1], f"above {words[-1]}"]
    else:
        bins, labels = np.zeros(len(cells), np.int64), ["any value"]
    return np.where(np.isnan(cells), len(labels), bins), [*labels, "empty"]


def _span(column: Column, present: Floats, low: float, high: float) -> str:
    """The label of the bin from `low` up to `high`, which may hold that one value alone."""
    holds_more = ((present > low) & (present < high)).any()
    return f"{column.spelled(low)} to {column.spelled(high)}" if holds_more else column.spelled(low)


def _chance_of_luck(counts: Integers) -> float:
    """The G-test's p-value for two rows of counts."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(chdtrc(max(counts.shape[1] - 1, 1), 2 * xlogy(counts, counts / expected).sum()))
