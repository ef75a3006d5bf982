"""A column of numbers. Durations count as numbers of days."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.quantities import as_numbers, whole_factor
from coat_core.errors import InputError
from coat_core.measures.columns.base import Column
from coat_core.measures.file.fields import LARGEST_WEIGHT, Field, Record
from coat_core.measures.scalings import SCALINGS, Scale

LARGEST_NUMBER = 1e300  # Two larger numbers could not be subtracted.


@dataclass(frozen=True)
class NumericColumn(Column):
    """A gap or an infinite number is filled with the median."""

    kind = "numeric"
    content = "numbers"
    comparisons: ClassVar = {
        "linear": ("span",),
        "threshold": ("tolerance",),
        "cyclic": ("period",),
        "relative": (),
        "equal": (),
    }

    @classmethod
    def fit(cls, name: Any, position: int, cells: pd.Series) -> Self | None:
        numbers = cls(name, position).encode(cells)
        if not len(present := numbers[~np.isnan(numbers)]):
            return None
        return cls(name, position, len(numbers) - len(present), float(np.median(present)), whole_factor(present))

    def encode(self, cells: pd.Series) -> Floats:
        try:
            numbers = self._numbers(cells)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"The column {self.name!r} must hold {self.content}, as in training: {error}.") from None
        if not (np.abs(numbers) > LARGEST_NUMBER).any():
            return numbers
        numbers = np.where(np.isinf(numbers), np.nan, numbers)
        if (np.abs(numbers) > LARGEST_NUMBER).any():
            raise InputError(
                f"The column {self.name!r} holds numbers beyond {LARGEST_NUMBER:g}. Divide it, or mark them as missing."
            )
        return numbers

    def _numbers(self, cells: pd.Series) -> Floats:
        return as_numbers(cells)

    def fit_scale(self, encoded: Floats, scaling: str) -> Scale:
        return SCALINGS[scaling].fit(encoded[~np.isnan(encoded)] if self.gaps else encoded)

    def coordinates(self, filled: Floats, scale: Scale, height: float = 1.0) -> Floats:
        return scale(filled)[None]

    def record(self, scale: Scale) -> Record:
        record = {"fill": self.fill, "factor": self.factor, "centre": scale.centre, "spread": scale.spread}
        return record if scale.knots is None else {**record, "knots": [part.tolist() for part in scale.knots]}

    @classmethod
    def read(cls, name: Any, position: int, gaps: int, record: Field) -> tuple[Self, Scale]:
        fill, factor = record["fill"].number(-LARGEST_NUMBER, LARGEST_NUMBER), record["factor"].number(1, 1e9)
        knots = None
        if given := record.get("knots"):
            places, warped = given.each(2)
            if not len(inputs := places.numbers(None, -LARGEST_NUMBER, LARGEST_NUMBER)) or (np.diff(inputs) <= 0).any():
                places.refuse("a list of rising numbers")
            knots = inputs, warped.numbers(len(inputs), -LARGEST_WEIGHT, LARGEST_WEIGHT)
        scale = Scale(record["centre"].number(), record["spread"].positive(), knots)
        return cls(name, position, gaps, fill, factor), scale
