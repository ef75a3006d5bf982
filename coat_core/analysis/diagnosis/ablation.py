"""Column effects from every triple: the rate with each column alone, and how the rate changes without it."""

from dataclasses import replace
from typing import Any

import numpy as np

from coat_core.arrays import Floats
from coat_core.inversions.balanced import Estimate, balanced_estimate
from coat_core.inversions.tally import tally_seconds
from coat_core.measures import FittedMeasure, MeasureChoice, NotApplicable, Space, space_under
from coat_core.parallel import Progress, map_ranges
from coat_core.validation.own_rows import OwnRows


class Ablation:
    """A `measure`, as it was `fitted` on the cases of `own`, each of which stands for `weights` rows."""

    def __init__(self, measure: MeasureChoice, fitted: FittedMeasure, own: OwnRows, weights: Floats | None) -> None:
        self._measure = measure
        self._fitted = fitted
        self._own = own
        self._cases = own.cases
        self._weights = weights
        self._space = own.space()
        self.whole = self._estimate(self._space)

    def effects(self, progress: Progress | None) -> Floats:
        """For each column: its rate alone, and the changes in the rate and the local rate, each before its error."""
        count = len(self._fitted.columns)
        seconds = 2 * count * tally_seconds(self._space, self._cases.outcomes, len(self._cases))
        return np.concatenate(list(map_ranges(Ablation._effects_in_range, self, count, seconds, progress)))

    def keeping(self, names: list[Any]) -> Estimate | None:
        """The rate with only these columns, or None if the measure has no meaning on so few."""
        if self._measure is self._fitted or not self._fitted.needs_all_columns or not names:
            return self._estimate(self._own.space(lambda measure: measure.keeping(self._cases, names)))
        try:  # An angle or a whitening depends on all its columns, so a stock one is fitted again.
            meanings = self._cases.meanings.without(self._cases.meanings.keys() - set(names))
            fewer = replace(self._cases, X=self._cases.X[self._fitted.sources_of(names)], meanings=meanings)
            return self._estimate(space_under(self._measure, fewer))
        except NotApplicable:
            return None

    def _alone(self, name: Any) -> Space:
        def place(measure: FittedMeasure) -> Space:
            # A column that is empty in a fold's training rows is no part of that fold's measure.
            return measure.alone(self._cases, name) if name in measure.columns else measure.keeping(self._cases, [])

        return self._own.space(place)

    def _estimate(self, space: Space) -> Estimate:
        return balanced_estimate(space, self._cases.outcomes, self._weights, self._cases.structure)

    def _effects_in_range(self, start: int, stop: int) -> Floats:
        names, whole, effects = self._fitted.columns, self.whole, np.full((stop - start, 6), np.nan)
        for place, effect in enumerate(effects, start):
            alone = self._estimate(self._alone(names[place]))
            effect[:2] = alone.rate, np.linalg.norm(alone.errors)
            if without := self.keeping(names[:place] + names[place + 1 :]):
                effect[2:4] = without.rate - whole.rate, np.linalg.norm(without.errors - whole.errors)
                effect[4] = without.local_rate - whole.local_rate
                effect[5] = np.linalg.norm(without.local_errors - whole.local_errors)
        return effects
