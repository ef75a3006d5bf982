"""The calibrated rule (ours): weigh a new case's inversions at several horizons, as the training cases suggest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.measures import Space
from coat_core.transfer.combiners import ClassCombiner, NumberCombiner, fit_classes, fit_numbers
from coat_core.transfer.profiles import on_unit_line, profiles

_MOST_REHEARSED = 4_000
_MOST_REHEARSED_CELLS = 200_000  # Cases × classes.


@dataclass(frozen=True, eq=False)
class Calibration:
    """`spaces` hold the training cases under one measure or several. Queries come placed under the same ones."""

    spaces: Sequence[Space]
    outcome: Outcome
    combiner: ClassCombiner | NumberCombiner

    def scores(self, queries: Sequence[Space]) -> Floats:
        """Queries × levels: the logarithms of the probabilities. For numbers, one column: the predictions."""
        both = zip(self.spaces, queries, strict=True)
        seen = np.concatenate([profiles(space, self.outcome, placed) for space, placed in both], axis=2)
        if self.outcome.has_classes:
            return self.combiner(seen)
        return np.interp(self.combiner(seen), on_unit_line(self.outcome), self.outcome.levels)

    def predict(self, queries: Sequence[Space]) -> NDArray[Any]:
        scores = self.scores(queries)
        return self.outcome.levels[scores.argmax(axis=1)] if self.outcome.has_classes else scores[:, 0]


def rehearsed_cases(outcome: Outcome) -> Integers:
    """The training cases that the weights are fitted on: all, or an even spread over the outcomes."""
    most = min(_MOST_REHEARSED, _MOST_REHEARSED_CELLS // (len(outcome.levels) if outcome.has_classes else 1))
    order = np.argsort(outcome.codes, kind="stable")
    return order if len(order) <= most else order[np.linspace(0, len(order) - 1, most).astype(int)]


def rehearse(space: Space, outcome: Outcome) -> Floats:
    """The profiles of the rehearsed cases, each with itself left out."""
    cases = rehearsed_cases(outcome)
    return profiles(space, outcome, space.take(cases), cases)


def calibrate(spaces: Sequence[Space], rehearsals: Sequence[Floats], outcome: Outcome) -> Calibration:
    seen, codes = np.concatenate(rehearsals, axis=2), outcome.codes[rehearsed_cases(outcome)]
    if outcome.has_classes:
        return Calibration(spaces, outcome, fit_classes(seen, codes, outcome.sizes))
    return Calibration(spaces, outcome, fit_numbers(seen, on_unit_line(outcome)[codes]))
