"""What cycles and places share: a cell is a point on a circle or a sphere, whose coordinates count as one column."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.fields import Field, Record
from coat_core.measures.columns.base import Column
from coat_core.measures.scalings import Scale

# The farthest few points count as no farther than this quantile, so that one mistyped place cannot shrink a town.
_FARTHEST_COUNTED = 0.98


@dataclass(frozen=True, eq=False)
class RoundColumn(Column):
    """`unit` is the training points' typical distance from their middle, and `fill` is the cell nearest to it."""

    is_round = True
    has_meaning = True
    file_version = 3

    @abstractmethod
    def points(self, filled: Floats) -> Floats:
        """Coordinates × rows, in the column's own unit, such as hours or kilometres."""

    @abstractmethod
    def extent(self, present: Floats) -> float:
        """What a range is to numbers: a difference that none between these cells exceeds."""

    @property
    @abstractmethod
    def largest_code(self) -> float:
        """No encoded cell is larger, or below 0."""

    def fit(self, cells: pd.Series) -> Self | None:
        encoded = self.encode(cells)
        present = np.sort(encoded[~np.isnan(encoded)])  # So that the order of the rows changes nothing.
        if not len(present):
            return None
        points = self.points(present)
        squares = np.square(points - np.median(points, axis=1, keepdims=True)).sum(axis=0)
        limit = np.quantile(squares, _FARTHEST_COUNTED, method="lower") or np.inf
        unit = float(np.sqrt(np.minimum(squares, limit).mean()))
        fill = float(present[squares.argmin()])
        return replace(self, gaps=len(encoded) - len(present), fill=fill, unit=unit if unit > 1e-30 else 1.0)

    def fit_scale(self, scaling: str, present: Floats) -> Scale:
        """Its coordinates are standardised already. A circle has no ranks, so they count as a range does."""
        if scaling == "none":
            return Scale(spread=1 / self.unit)
        if scaling in ("minmax", "rank"):
            return Scale(spread=(self.extent(present) or 1.0) / self.unit)
        return Scale()

    def coordinates(self, filled: Floats, scale: Scale, height: float = 1.0) -> Floats:
        return self.points(filled) / (self.unit * scale.spread)

    def record(self) -> Record:
        return {"fill": self.fill, "unit": self.unit}

    def read(self, record: Field) -> Self:
        return replace(self, fill=record["fill"].number(0, self.largest_code), unit=record["unit"].number(1e-30, 1e30))
