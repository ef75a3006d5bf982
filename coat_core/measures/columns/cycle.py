"""A column whose values come round again, such as hours, weekdays or bearings."""

import calendar
from typing import ClassVar

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.measures.columns.base import unlisted_notes
from coat_core.measures.columns.contrasts import Contrast, steps_along
from coat_core.measures.columns.round import RoundColumn
from coat_core.measures.kernels import CHORD, CYCLIC

_TICKS = 4
_COMMON_YEAR = pd.Timestamp("2001-01-01")  # It has 365 days, as the cycle of a year does.


class CycleColumn(RoundColumn):
    """Its `meaning` is a `Cycle`, and a cell is encoded by how far round it is."""

    kind = "cycle"
    content = "cycles"
    comparisons: ClassVar = {"cyclic": None}

    def encode(self, cells: pd.Series) -> Floats:
        return np.asarray(self.meaning.positions(cells))

    def points(self, filled: Floats) -> Floats:
        radius = self.meaning.length / (2 * np.pi)
        return np.asarray(radius * np.array([np.cos(filled / radius), np.sin(filled / radius)]))

    def extent(self, present: Floats) -> float:
        return float(self.meaning.farthest)

    @property
    def largest_code(self) -> float:
        return float(self.meaning.length)

    def difference(self, power: float) -> tuple[int, float]:
        """The shorter way round. Euclidean distance goes straight across instead, and so keeps its coordinates."""
        return CHORD if power == 2 else CYCLIC, self.meaning.length

    @property
    def coordinate_names(self) -> list[str]:
        return [f"{self.name} (cosine)", f"{self.name} (sine)"]

    def ticks(self, encoded: Floats) -> dict[float, str]:
        if self.meaning.labels:
            return dict(enumerate(self.meaning.labels))
        count = 7 if self.meaning.period == "week" else _TICKS
        positions = np.linspace(0, self.meaning.length, count, endpoint=False).tolist()
        return {position: self.spelled(position) for position in positions}

    def spelled(self, encoded: float) -> str:
        encoded %= self.meaning.length
        if self.meaning.labels:
            return str(self.meaning.labels[int(encoded)])
        if self.meaning.period == "day":
            return f"{_COMMON_YEAR + pd.Timedelta(minutes=round(encoded * 60)):%H:%M}"
        if self.meaning.period == "week":
            return calendar.day_name[int(encoded)]
        if self.meaning.period == "year":
            date = _COMMON_YEAR + pd.Timedelta(days=int(encoded))
            return f"{date.day} {date:%B}"
        return super().spelled(encoded)

    def contrasts(self, encoded: Floats) -> list[Contrast]:
        return steps_along(encoded, self.spelled, self.meaning.length)

    def remarks_on(self, cells: pd.Series) -> list[str]:
        return unlisted_notes(self, cells, "which is not in its cycle")
