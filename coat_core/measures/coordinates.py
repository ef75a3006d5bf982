"""Coordinates in which a plain Minkowski distance orders pairs as a measure does, for tools that take no measure."""

from typing import Any

import numpy as np

from coat_core.arrays import Floats
from coat_core.measures.fitted import ColumnMeasure, FittedMeasure, VectorMeasure
from coat_core.measures.kernels import LINEAR
from coat_core.measures.learned import LearnedMeasure

_MOST_INDICATORS = 5_000


def minkowski_power(measure: FittedMeasure) -> float | None:
    """The power of the Minkowski distance between the measure's coordinates, or None if it has no coordinates."""
    if isinstance(measure, LearnedMeasure | VectorMeasure):
        return 2.0
    if not isinstance(measure, ColumnMeasure):
        return None
    formula, schema = measure.formula, measure.schema
    uncapped = np.array_equal(formula.parameters, np.where(schema.categorical, 1.0, np.inf))
    linear = (formula.comparisons == LINEAR).all() and uncapped and formula.importance is None
    narrow = sum(len(column.categories) for column in schema.columns) <= _MOST_INDICATORS
    return float(formula.power) if linear and narrow and formula.power >= 1 else None


def coordinates(measure: Any, X: Any) -> Floats:
    """Rows × coordinates, for a measure that has them. A column's unseen categories share one coordinate."""
    values = measure.space(X).values
    if not isinstance(measure, ColumnMeasure):
        return np.ascontiguousarray(values.T)
    formula, parts = measure.formula, []
    for column, cells, weight in zip(measure.schema.columns, values, formula.weights * formula.unit, strict=True):
        if column.kind == "categorical":
            slots = np.arange(len(column.categories) + 2)[:, None]
            # Two categories differ in two indicators, which must add up to one difference.
            parts.append((np.minimum(cells, slots[-1]) == slots) * weight * 0.5 ** (1 / formula.power))
        else:
            parts.append(cells[None] * weight)
    return np.ascontiguousarray(np.concatenate(parts).T)


def coordinate_names(measure: Any) -> list[str]:
    if isinstance(measure, LearnedMeasure):
        return measure.coordinate_names
    if isinstance(measure, ColumnMeasure):
        return [
            f"{column.name}{suffix}"
            for column in measure.schema.columns
            for suffix in (
                [*(f" = {label}" for label in column.categories), " is missing", " is new"]
                if column.categories
                else [""]
            )
        ]
    width = len(measure.place(np.array([[column.fill] for column in measure.schema.columns])).values)
    return [f"coordinate {number + 1}" for number in range(width)]
