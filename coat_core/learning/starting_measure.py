"""Decide what the learner sees of each column: scaled numbers, and indicators of the categories common enough."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.measures.columns import Column, fit_schema
from coat_core.measures.learned import LearnedMeasure, input_names
from coat_core.measures.scalings import Scale, robust, zscore

MOST_CATEGORIES = 100
_LONG_TAIL = 8.0  # The kurtosis beyond which a few rows would set a column's scale; a normal column has 3.
_WARPED = np.arange(-6.0, 7.0)  # The warp's knots. It is flat beyond them, 200 interquartile ranges from the median.


def starting_measure(X: pd.DataFrame) -> tuple[LearnedMeasure, Floats]:
    """Euclidean distance on standardised numbers and category indicators, and X's rows encoded for it."""
    schema = fit_schema(X)
    columns = tuple(map(_common_categories, schema.columns, schema.cells(X)))
    schema = replace(schema, columns=columns)
    encoded = schema.encode(X)
    scales = tuple(
        Scale() if column.kind == "categorical" else _scale(cells[~np.isnan(cells)])
        for column, cells in zip(columns, encoded, strict=True)
    )
    width = sum(len(input_names(column)) for column in columns)
    return LearnedMeasure("learned", schema, scales, np.ones(width), np.zeros((0, width))), encoded


def _common_categories(column: Column, cells: pd.Series) -> Column:
    """Keep the commonest categories. One that occurs once says nothing about other rows."""
    if column.kind != "categorical":
        return column
    codes = column.encode(cells)
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(column.categories))
    commonest = np.argsort(-counts, kind="stable")[: max(min(int((counts > 1).sum()), MOST_CATEGORIES), 1)]
    kept = tuple(column.categories[code] for code in np.sort(commonest))
    return replace(column, categories=kept, fill=float(len(kept)))


def _scale(values: Floats) -> Scale:
    """Z-scores. A long tail is first drawn in by asinh, which is linear near the median and logarithmic far out."""
    plain = zscore(values)
    if np.mean(np.square(np.square(plain(values)))) <= _LONG_TAIL:
        return plain
    middle = robust(values)
    with np.errstate(over="ignore"):
        knots = middle.centre + middle.spread * np.sinh(_WARPED)
    if not (np.abs(knots) < 1e300).all() or not (np.diff(knots) > 0).all():
        return plain
    return replace(zscore(np.interp(values, knots, _WARPED)), knots=(knots, _WARPED))
