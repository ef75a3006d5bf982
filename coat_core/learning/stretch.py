"""Stretch each number where the outcome changes along it, and weigh each input by how much it changes there."""

from dataclasses import replace

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.learning.gains import gains_of
from coat_core.learning.starting_measure import rounded, starting_measure
from coat_core.measures.kinds.learned import LearnedMeasure, input_counts
from coat_core.measures.scalings import Scale

_KNOTS = np.linspace(0, 1, 33)  # The quantiles at which a stretch may bend. More only follow noise.
_RANK_SHARE = 0.4  # This much of a stretch is the plain rank, which keeps different values apart.
_WEIGHT_POWER = 0.7  # Of an input's gain. At 1, the strongest column drowns the others.
_ROUND_SPREAD = 0.3  # A stretched number runs from 0 to 1, and has about this standard deviation. A cycle has 1.


def fit_stretch(cases: Cases, balanced: bool, seed: int) -> LearnedMeasure:
    start, encoded = starting_measure(cases)
    gains = gains_of(cases, balanced, seed)
    totals = np.bincount(gains.places, gains.beyond_luck, gains.width)
    weights = (totals / totals.max()) ** _WEIGHT_POWER if totals.any() else np.ones(gains.width)

    scales = list(start.scales)
    first_inputs = np.cumsum([0, *input_counts(start.schema)])
    for number, (column, cells) in enumerate(zip(start.schema.columns, start.schema.filled(encoded), strict=True)):
        first = first_inputs[number]
        if column.is_round:  # One weight for all its coordinates keeps a circle round.
            coordinates = slice(first, first + len(column.coordinate_names))
            weights[coordinates] = _ROUND_SPREAD * np.linalg.norm(weights[coordinates])
        elif column.scaled and weights[first]:
            own = gains.places == first
            scales[number] = _stretch(np.sort(cells), scales[number], gains.thresholds[own], gains.beyond_luck[own])
    return replace(start, name="stretched", scales=tuple(scales), weights=rounded(weights))


def _stretch(ordered: Floats, scale: Scale, thresholds: Floats, gains: Floats) -> Scale:
    """A value's place, from 0 to 1, is the share of the gain that the splits below it hold, mixed with its rank."""
    knots = np.unique(ordered[np.rint(_KNOTS * (len(ordered) - 1)).astype(int)])
    ranks = (ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / (2 * len(ordered))
    next_knots = scale(knots).searchsorted(thresholds, "right")
    gain_below = np.bincount(next_knots, gains, len(knots)).cumsum()[: len(knots)]
    places = (1 - _RANK_SHARE) * gain_below / (gains.sum() or 1.0) + _RANK_SHARE * ranks
    return Scale(knots=(knots, rounded(places)))
