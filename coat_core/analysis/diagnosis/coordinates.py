"""Mixed columns as plain coordinates, in units that one wild cell cannot set."""

import numpy as np

from coat_core.arrays import Floats
from coat_core.measures.columns.categorical import commonest, indicators
from coat_core.measures.columns.schema import Schema

_MOST_CATEGORIES = 40
_TRIMMED = 0.01
_FARTHEST = 1e12  # Squares of larger numbers would drown every other column, or overflow.


class Coordinates:
    """Each column gives indicators of its `common` categories, or else its number on a scale of `spreads`.

    `sources` holds the column that each coordinate comes from.
    """

    def __init__(self, schema: Schema, encoded: Floats) -> None:
        self.schema, pairs = schema, list(zip(schema.filled(encoded), schema.categorical, strict=True))
        self.common = [commonest(cells)[0][:_MOST_CATEGORIES] if labelled else np.zeros(0) for cells, labelled in pairs]
        self.spreads = [1.0 if labelled else _spread(cells) for cells, labelled in pairs]
        self.sources = np.repeat(np.arange(len(pairs)), [len(codes) or 1 for codes in self.common])

    def __call__(self, encoded: Floats) -> Floats:
        """Rows × coordinates, from the schema's columns × rows."""
        each = zip(self.schema.columns, self.schema.filled(encoded), self.common, self.spreads, strict=True)
        with np.errstate(over="ignore"):
            parts = [
                indicators(cells, codes) if len(codes) else (cells[None] - column.fill) / spread
                for column, cells, codes, spread in each
            ]
        return np.ascontiguousarray(np.clip(np.concatenate(parts), -_FARTHEST, _FARTHEST).T)


def _spread(cells: Floats) -> float:
    """The standard deviation with both tails pulled in, unless nothing would then vary."""
    ordered, tail = np.sort(cells), int(np.ceil(_TRIMMED * len(cells)))
    pulled_in = np.clip(ordered, ordered[tail], ordered[-1 - tail])
    # A column that is nearly always the same, such as a count of rare events, has all its variety in the tails.
    mostly_equal = ordered[len(cells) // 4] == ordered[-1 - len(cells) // 4]
    kept = ordered if mostly_equal else pulled_in
    unit = np.abs(kept).max() or 1.0
    return float((kept / unit).std() * unit) or 1.0
