"""Mixed columns as plain coordinates, in units that one wild cell cannot set."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.measures.columns.categorical import commonest, indicators
from coat_core.measures.columns.schema import Schema

_MOST_CATEGORIES = 40
_TRIMMED = 0.01
_FARTHEST = 1e12  # Squares of larger numbers would drown every other column, or overflow.


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Each column gives indicators of its `common` categories, or else its number on a scale of `spreads`."""

    schema: Schema
    common: list[Integers]
    spreads: list[float]

    @classmethod
    def fit(cls, schema: Schema, encoded: Floats) -> Self:
        pairs = list(zip(schema.filled(encoded), schema.categorical, strict=True))
        common = [commonest(cells)[0][:_MOST_CATEGORIES] if labelled else np.zeros(0, int) for cells, labelled in pairs]
        return cls(schema, common, [1.0 if labelled else _spread(cells) for cells, labelled in pairs])

    @property
    def sources(self) -> Integers:
        """The column that each coordinate comes from."""
        return np.repeat(np.arange(len(self.common)), [len(codes) or 1 for codes in self.common])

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
