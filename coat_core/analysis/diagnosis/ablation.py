"""The same cases under one measure, with only some of its columns."""

from dataclasses import replace

import numpy as np

from coat_core.arrays import Flags, Integers
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice, NotApplicable, Space, Training, fit_measure
from coat_core.measures.fitted import ColumnMeasure, EncodedMeasure
from coat_core.measures.kernels import LINEAR
from coat_core.measures.space import ColumnSpace, Formula


class Ablation:
    def __init__(self, measure: MeasureChoice, training: Training) -> None:
        fitted = fit_measure(measure, training)
        if not isinstance(fitted, EncodedMeasure):
            raise InputError("A function or a matrix has no columns to leave out. Give a measure such as 'gower'.")
        self.fitted, self._choice, self._training = fitted, measure, training
        self._encoded = training.encoded() if training.owns(fitted.schema) else fitted.schema.encode(training.X)
        self.whole = fitted.place(self._encoded)

    @property
    def names(self) -> list[object]:
        return [column.name for column in self.fitted.schema.columns]

    @property
    def adds_up(self) -> bool:
        """Whether a separation is a plain sum of one difference a column."""
        formula = self.whole.formula
        plain = np.isfinite(formula.power) and (formula.comparisons == LINEAR).all()
        return isinstance(self.fitted, ColumnMeasure) and bool(plain) and not np.isnan(self.whole.values).any()

    def alone(self, place: int) -> Space:
        """One column, under the measure's own comparison of it if there is one, and else by plain difference."""
        if isinstance(self.fitted, ColumnMeasure):
            formula = self._formula_of(np.array([place]))
            if not formula.weights.any():  # Switched off in a user's own measure, yet still worth a look.
                one = np.ones(1)
                formula = replace(formula, weights=one, importance=None if formula.importance is None else one)
            return ColumnSpace(self.whole.values[[place]], formula)
        column = self.fitted.schema.columns[place]
        cap = np.array([1.0 if column.kind == "categorical" else np.inf])
        cells = np.nan_to_num(self._encoded[place : place + 1], nan=column.fill)
        return ColumnSpace(cells, Formula(np.full(1, LINEAR), cap, np.ones(1), 1.0))

    def keeping(self, kept: Flags) -> Space | None:
        """None if the measure has no meaning on so few columns."""
        if not kept.any():
            return ColumnSpace(np.zeros((1, len(self.whole))), Formula.euclidean(1))
        if isinstance(self.fitted, ColumnMeasure):
            return ColumnSpace(self.whole.values[kept], self._formula_of(np.flatnonzero(kept)))
        if self._choice is self.fitted:  # A user's own map cannot be fitted again, so the other columns are held still.
            return self.fitted.place(np.where(kept[:, None], self._encoded, self._encoded[:, :1]))
        positions = np.array([column.position for column in self.fitted.schema.columns])[kept]
        fewer = Training(self._training.X.iloc[:, positions])
        try:
            return fit_measure(self._choice, fewer).training_space(fewer)
        except NotApplicable:
            return None

    def _formula_of(self, places: Integers) -> Formula:
        formula = self.whole.formula
        return replace(
            formula,
            comparisons=formula.comparisons[places],
            parameters=formula.parameters[places],
            weights=formula.weights[places],
            importance=None if formula.importance is None else formula.importance[places],
        )
