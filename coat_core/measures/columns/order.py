"""A column of categories in order, which count as the numbers 1, 2, 3 and so on."""

from typing import ClassVar

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.measures.columns.base import unlisted_notes
from coat_core.measures.columns.numeric import NumericColumn
from coat_core.measures.scalings import Scale


class OrderColumn(NumericColumn):
    """Its `meaning` is an `Order`. A label that the order lacks is a gap."""

    kind = "order"
    content = "ordered categories"
    comparisons: ClassVar = {"linear": "span", "threshold": "tolerance"}
    unit_name = "steps"
    has_meaning = True
    file_version = 3

    def _numbers(self, cells: pd.Series) -> Floats:
        return np.asarray(self.meaning.positions(cells) + 1)

    def fit_scale(self, scaling: str, present: Floats) -> Scale:
        """Its range is that of the whole order, also if the training rows lack an end."""
        ends = np.array([1.0, len(self.meaning.labels)])
        return super().fit_scale(scaling, ends if scaling == "minmax" else present)

    def ticks(self, encoded: Floats) -> dict[float, str]:
        return dict(enumerate(self.meaning.labels, 1))

    def spelled(self, encoded: float) -> str:
        return str(self.meaning.labels[round(encoded) - 1])

    def remarks_on(self, cells: pd.Series) -> list[str]:
        return unlisted_notes(self, cells, "which is not in its order")
