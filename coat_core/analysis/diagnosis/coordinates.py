"""Mixed columns as plain coordinates, in units that one wild cell cannot set."""

from itertools import starmap

import numpy as np

from coat_core.arrays import Floats
from coat_core.measures.columns import Column
from coat_core.measures.columns.categorical import commonest, indicators
from coat_core.measures.columns.schema import Schema
from coat_core.measures.scalings import Scale

_MOST_CATEGORIES = 40
_TRIMMED = 0.01
_FARTHEST = 1e12  # Squares of larger numbers would drown every other column, or overflow.


class Coordinates:
    """Each column gives indicators of its `common` categories, its points, or its number over one of `spreads`.

    `sources` holds the column that each coordinate comes from.
    """

    def __init__(self, schema: Schema, encoded: Floats) -> None:
        self.schema, pairs = schema, list(zip(schema.filled(encoded), schema.categorical, strict=True))
        self.common = [commonest(cells)[0][:_MOST_CATEGORIES] if labelled else np.zeros(0) for cells, labelled in pairs]
        self.spreads = [1.0 if labelled else _spread(cells) for cells, labelled in pairs]
        widths = [
            len(codes) or len(column.coordinate_names)
            for codes, column in zip(self.common, schema.columns, strict=True)
        ]
        self.sources = np.repeat(np.arange(len(pairs)), widths)

    def __call__(self, encoded: Floats) -> Floats:
        """Rows × coordinates, from the schema's columns × rows."""
        each = zip(self.schema.columns, self.schema.filled(encoded), self.common, self.spreads, strict=True)
        with np.errstate(over="ignore"):
            parts = list(starmap(_coordinates, each))
        return np.ascontiguousarray(np.clip(np.concatenate(parts), -_FARTHEST, _FARTHEST).T)


def _coordinates(column: Column, filled: Floats, common: np.ndarray, spread: float) -> Floats:
    if len(common):
        return indicators(filled, common)
    return column.coordinates(filled, Scale() if column.is_round else Scale(column.fill, spread))


def _spread(cells: Floats) -> float:
    """The standard deviation with both tails pulled in, unless nothing would then vary."""
    ordered, tail = np.sort(cells), int(np.ceil(_TRIMMED * len(cells)))
    pulled_in = np.clip(ordered, ordered[tail], ordered[-1 - tail])
    # A column that is nearly always the same, such as a count of rare events, has all its variety in the tails.
    mostly_equal = ordered[len(cells) // 4] == ordered[-1 - len(cells) // 4]
    kept = ordered if mostly_equal else pulled_in
    unit = np.abs(kept).max() or 1.0
    return float((kept / unit).std() * unit) or 1.0
