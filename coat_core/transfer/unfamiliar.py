"""Warn about new rows that training says nothing about."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from coat_core.measures import FittedMeasure, Space
from coat_core.measures.closeness import Closeness, empty_warning
from coat_core.measures.neighbours import nearest


@dataclass(frozen=True, eq=False)
class Familiarity:
    """`space` holds the training cases under `measure`. Their usual distances are measured when first needed."""

    measure: FittedMeasure
    space: Space

    @cached_property
    def _closeness(self) -> Closeness:
        return Closeness.of(self.space)

    def warnings(self, rows: pd.DataFrame) -> list[str]:
        distances = nearest(self.space, 1, self.measure.space(rows)).distances[:, 0]
        used = [name for name in self.measure.sources if name in rows.columns]
        return list(filter(None, [empty_warning(rows[used] if used else rows), self._closeness.warning(distances)]))
