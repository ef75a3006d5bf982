"""Stretch each column where the outcome changes along it, and squeeze it elsewhere. This is ours."""

from dataclasses import replace

import numpy as np

from coat_core.arrays import Floats
from coat_core.learning.gains import Gains
from coat_core.learning.starting_measure import rounded
from coat_core.measures.kinds.learned import LearnedMeasure, input_counts
from coat_core.measures.scalings import Scale

_KNOTS = np.linspace(0, 1, 33)
_RANK_SHARE = 0.4  # This much of a stretch is the plain rank, which keeps different values apart.
_WEIGHT_POWER = 0.7


def stretched(start: LearnedMeasure, encoded: Floats, gains: Gains) -> LearnedMeasure:
    """The starting measure, with each number warped to run from 0 to 1 and each input weighted by its gain."""
    totals = np.bincount(gains.places, gains.beyond_luck, gains.width)
    weights = (totals / totals.max()) ** _WEIGHT_POWER if totals.any() else np.ones(gains.width)
    scales, first_inputs = list(start.scales), np.cumsum([0, *input_counts(start.schema)])
    for number, (column, cells) in enumerate(zip(start.schema.columns, start.schema.filled(encoded), strict=True)):
        if column.scaled and weights[first_inputs[number]]:
            own = gains.places == first_inputs[number]
            scales[number] = _stretch(np.sort(cells), scales[number], gains.thresholds[own], gains.beyond_luck[own])
    return replace(start, scales=tuple(scales), weights=rounded(weights))


def _stretch(ordered: Floats, scale: Scale, thresholds: Floats, gains: Floats) -> Scale:
    """A value's place is the share of the gain that the splits below it hold, mixed with its rank."""
    knots = np.unique(np.quantile(ordered, _KNOTS, method="nearest"))
    ranks = (ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / (2 * len(ordered))
    below = np.bincount(scale(knots).searchsorted(thresholds, "right"), gains, len(knots)).cumsum()[: len(knots)]
    return Scale(knots=(knots, rounded((1 - _RANK_SHARE) * below / (gains.sum() or 1.0) + _RANK_SHARE * ranks)))
