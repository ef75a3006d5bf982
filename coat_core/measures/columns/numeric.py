"""A column of numbers. Durations count as numbers of days."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.quantities import as_numbers, whole_factor
from coat_core.errors import InputError
from coat_core.fields import LARGEST_NUMBER, Field, Record
from coat_core.measures.columns.base import Column
from coat_core.measures.columns.contrasts import Contrast, steps_along


class NumericColumn(Column):
    """A gap or an infinite number is filled with the median."""

    kind = "numeric"
    content = "numbers"
    scaled = True
    comparisons: ClassVar = {
        "linear": "span",
        "threshold": "tolerance",
        "cyclic": "period",
        "relative": None,
        "equal": None,
    }

    def fit(self, cells: pd.Series) -> Self | None:
        numbers = self.encode(cells)
        if not len(present := numbers[~np.isnan(numbers)]):
            return None
        middle = len(present) // 2
        halves = np.partition(present, middle)  # On a short column, `np.median` takes several times as long.
        median = float(halves[: (len(present) + 1) // 2].max() + halves[middle]) / 2
        return replace(self, gaps=len(numbers) - len(present), fill=median, factor=whole_factor(present))

    def encode(self, cells: pd.Series) -> Floats:
        try:
            numbers = self._numbers(cells)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {self.name!r} must hold {self.content}, as in training: {error}.") from None
        if not (beyond := np.abs(numbers) > LARGEST_NUMBER).any():
            return numbers
        if np.isfinite(numbers[beyond]).any():
            raise InputError(
                f"The column {self.name!r} holds numbers beyond {LARGEST_NUMBER:g}. Divide it, or mark them as missing."
            )
        return np.where(beyond, np.nan, numbers)

    def _numbers(self, cells: pd.Series) -> Floats:
        return as_numbers(cells)

    def contrasts(self, encoded: Floats) -> list[Contrast]:
        return steps_along(encoded, self.spelled)

    def record(self) -> Record:
        return {"fill": self.fill, "factor": self.factor}

    def read(self, record: Field) -> Self:
        fill = record["fill"].number(-LARGEST_NUMBER, LARGEST_NUMBER)
        return replace(self, fill=fill, factor=record["factor"].number(1, 1e9))
