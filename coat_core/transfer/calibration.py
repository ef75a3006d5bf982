"""The calibrated rule (ours): weigh a new case's inversions at several horizons, as the training cases suggest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.measures import FittedMeasure, Space
from coat_core.tables.outcome import Outcome
from coat_core.transfer.combiners import ClassCombiner, NumberCombiner, fit_classes, fit_numbers
from coat_core.transfer.profiles import on_unit_line, profiles

MOST_REHEARSED = 4_000
_MOST_REHEARSED_CELLS = 400_000  # Cases × classes.


@dataclass(frozen=True, eq=False)
class View:
    """The training cases under one measure."""

    measure: FittedMeasure
    space: Space


@dataclass(frozen=True, eq=False)
class Calibration:
    views: Sequence[View]
    outcome: Outcome
    combiner: ClassCombiner | NumberCombiner

    def scores(self, queries: Sequence[Space], left_out: Integers | None = None) -> Floats:
        """For queries placed under each view: log-probabilities by level, or one column of places on the line."""
        seen = [
            profiles(view.space, self.outcome, placed, left_out)
            for view, placed in zip(self.views, queries, strict=True)
        ]
        return self.combiner(np.concatenate(seen, axis=2))


def rehearsed_cases(outcome: Outcome) -> Integers:
    """The training cases that the weights are fitted on: all, or an even spread over the outcomes."""
    most = min(MOST_REHEARSED, _MOST_REHEARSED_CELLS // (len(outcome.levels) if outcome.has_classes else 1))
    order = np.argsort(outcome.codes, kind="stable")
    return order if len(order) <= most else order[np.linspace(0, len(order) - 1, most).astype(int)]


def rehearse(view: View, outcome: Outcome) -> Floats:
    """The profiles of the rehearsed cases, each with itself left out."""
    cases = rehearsed_cases(outcome)
    return profiles(view.space, outcome, view.space.take(cases), cases)


def calibrate(views: Sequence[View], rehearsals: Sequence[Floats], outcome: Outcome) -> Calibration:
    seen, codes = np.concatenate(rehearsals, axis=2), outcome.codes[rehearsed_cases(outcome)]
    if outcome.has_classes:
        return Calibration(views, outcome, fit_classes(seen, codes, outcome.sizes))
    return Calibration(views, outcome, fit_numbers(seen, on_unit_line(outcome)[codes]))
