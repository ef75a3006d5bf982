"""Decide what the learner sees of each column: scaled numbers, and indicators of the categories common enough."""

from dataclasses import replace
from typing import Any

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.measures.columns import Column
from coat_core.measures.columns.categorical import commonest
from coat_core.measures.columns.schema import schema_of
from coat_core.measures.kinds.learned import LearnedMeasure, input_counts
from coat_core.measures.scalings import Scale, robust, zscore

MOST_CATEGORIES = 100  # Each is an input, and rarer ones have too few rows to learn a weight from.
_DIGITS = 6  # About what the single-precision descent gets right.
_LONG_TAIL = 8.0  # The kurtosis beyond which a few rows would set a column's scale; a normal column has 3.
_WARPED = np.arange(-6.0, 7.0)  # The warp's knots. It is flat beyond them, 200 interquartile ranges from the median.


def starting_measure(cases: Cases) -> tuple[LearnedMeasure, Floats]:
    """Euclidean distance on standardised numbers and category indicators, and the cases encoded for it."""
    if "start" in cases.cache:
        return cases.cache["start"]
    schema = schema_of(cases)
    columns = tuple(map(_common_categories, schema.columns, schema.encoded(cases)))
    schema = replace(schema, columns=columns)
    encoded = schema.encode(cases.X)
    scales = tuple(
        standard_scale(cells[~np.isnan(cells)]) if column.scaled else Scale()
        for column, cells in zip(columns, encoded, strict=True)
    )
    width = sum(input_counts(schema))
    cases.cache["start"] = LearnedMeasure("learned", schema, scales, np.ones(width), np.zeros((0, width))), encoded
    return cases.cache["start"]


def starting_inputs(cases: Cases) -> Floats:
    """Inputs × rows under the starting measure. They are kept with the cases, so do not change them."""
    if "inputs" not in cases.cache:
        start, encoded = starting_measure(cases)
        cases.cache["inputs"] = start.inputs(encoded)
    return cases.cache["inputs"]


def _common_categories(column: Any, encoded: Floats) -> Column:
    """Keep the commonest categories. One that occurs once says nothing about other rows."""
    if not column.labels:
        return column
    codes, counts = commonest(encoded)
    kept = codes[: np.clip((counts > 1).sum(), 1, MOST_CATEGORIES)]
    return column.among([column.categories[code] for code in np.sort(kept)])


def standard_scale(values: Floats) -> Scale:
    """Z-scores. A long tail is first drawn in by asinh, which is linear near the median and logarithmic far out."""
    plain = zscore(values)
    if np.square(np.square(plain(values))).sum() / len(values) <= _LONG_TAIL:
        return plain
    middle = robust(values)
    with np.errstate(over="ignore"):
        knots = middle.centre + middle.spread * np.sinh(_WARPED)
    if not (np.abs(knots) < 1e300).all() or not (np.diff(knots) > 0).all():
        return plain
    return replace(zscore(np.interp(values, knots, _WARPED)), knots=(knots, _WARPED))


def rounded(numbers: np.ndarray) -> Floats:
    """Short decimals, which keep a measure's file small."""
    sizes = np.abs(numbers, dtype=float)
    ordinary = (sizes > 1e-15) & (sizes < 1e15)  # Here a power of ten is exact, so the result is the decimal itself.
    places = _DIGITS - 1 - np.floor(np.log10(sizes, out=np.zeros(sizes.shape), where=ordinary))
    up, down = 10.0 ** places.clip(min=0), 10.0 ** (-places).clip(min=0)
    return np.where(ordinary, np.rint(numbers * up / down) * down / up, numbers)
