"""Mixed columns as plain coordinates, in units that one wild cell cannot set."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.measures.columns import Schema

_MOST_CATEGORIES = 40
_TRIMMED = 0.01
_FARTHEST = 1e12  # Squares of larger numbers would drown every other column, or overflow.


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Coordinate c comes from column `sources[c]`: its standard score, or else an indicator of `categories[c]`."""

    schema: Schema
    sources: Integers
    categories: Floats
    centres: Floats
    spreads: Floats

    @classmethod
    def fit(cls, schema: Schema, encoded: Floats) -> Self:
        parts = []
        for place, (column, cells) in enumerate(zip(schema.columns, schema.filled(encoded), strict=True)):
            if column.kind == "categorical":
                codes, counts = np.unique(cells, return_counts=True)
                common = codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
                parts += [(place, code, 0.0, 1.0) for code in common]
            else:
                parts.append((place, np.nan, column.fill, _spread(cells)))
        sources, categories, centres, spreads = np.array(parts).T
        return cls(schema, sources.astype(np.int64), categories, centres, spreads)

    def __call__(self, encoded: Floats) -> Floats:
        """Rows × coordinates, from the schema's columns × rows."""
        cells = self.schema.filled(encoded)[self.sources].T
        with np.errstate(over="ignore"):
            scores = np.clip((cells - self.centres) / self.spreads, -_FARTHEST, _FARTHEST)
        return np.ascontiguousarray(np.where(np.isnan(self.categories), scores, cells == self.categories))


def _spread(cells: Floats) -> float:
    """The standard deviation with both tails pulled in, unless nothing would then vary."""
    ordered, tail = np.sort(cells), int(np.ceil(_TRIMMED * len(cells)))
    pulled_in = np.clip(ordered, ordered[tail], ordered[-1 - tail])
    # A column that is nearly always the same, such as a count of rare events, has all its variety in the tails.
    mostly_equal = ordered[len(cells) // 4] == ordered[-1 - len(cells) // 4]
    kept = ordered if mostly_equal else pulled_in
    unit = np.abs(kept).max() or 1.0
    return float((kept / unit).std() * unit) or 1.0
