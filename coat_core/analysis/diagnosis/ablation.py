"""The same cases under one measure, with only some of its columns."""

from dataclasses import replace

import numpy as np

from coat_core.arrays import Flags
from coat_core.cases.cases import Cases
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice, NotApplicable, Space, fit_measure, space_under
from coat_core.measures.kernels import LINEAR
from coat_core.measures.kinds import ColumnMeasure, VectorMeasure
from coat_core.measures.space import ColumnSpace


class Ablation:
    def __init__(self, measure: MeasureChoice, cases: Cases) -> None:
        self.fitted, self._choice, self._cases = fit_measure(measure, cases), measure, cases
        self.names = self.fitted.columns
        if not self.fitted.kind:
            raise InputError("A function or a matrix has no columns to leave out. Give a measure such as 'gower'.")
        self.whole = self.fitted.space_of(cases)

    @property
    def plain_sum(self) -> ColumnSpace | None:
        """The whole space, if a separation in it is a plain sum of one difference a column."""
        if not isinstance(self.fitted, ColumnMeasure):
            return None
        space = self.fitted.space_of(self._cases)
        plain = np.isfinite(space.formula.power) and (space.formula.comparisons == LINEAR).all()
        return space if plain and not np.isnan(space.values).any() else None

    def alone(self, place: int) -> Space:
        return self.fitted.alone(self._cases, self.names[place])

    def keeping(self, kept: Flags) -> Space | None:
        """None if the measure has no meaning on so few columns."""
        names = [name for name, keep in zip(self.names, kept, strict=True) if keep]
        if self._choice is self.fitted or self.fitted.kind != VectorMeasure.kind or not names:
            return self.fitted.keeping(self._cases, names)
        try:  # An angle or a whitening depends on all its columns, so a stock one is fitted again.
            return space_under(self._choice, replace(self._cases, X=self._cases.X[names]))
        except NotApplicable:
            return None
