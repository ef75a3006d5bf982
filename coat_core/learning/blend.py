"""Fit four measures to the outcome, and blend them into one. This is ours; docs/advice.md gives the reasons."""

from dataclasses import replace

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.learning.gains import Gains, find_gains, targets_of
from coat_core.learning.learner import learn_among
from coat_core.learning.scores import ScoreFitter
from coat_core.learning.starting_measure import rounded, starting_measure
from coat_core.measures.kinds import BlendedMeasure
from coat_core.measures.kinds.learned import LearnedMeasure, input_counts
from coat_core.measures.scalings import Scale

_SHARES = (1.5, 1.5, 1.0, 2.0)  # Of the squared distance: the stretch, the map, the additive and the joint score.
_ROWS_FOR_SIZE = 300
_KNOTS = np.linspace(0, 1, 33)
_RANK_SHARE = 0.4  # This much of a stretch is the plain rank, which keeps different values apart.
_WEIGHT_POWER = 0.7


def fit_blend(cases: Cases, balanced: bool, seed: int) -> BlendedMeasure:
    """Its first two parts, the stretched columns and the learner's map, are also measures in their own right.

    The stretch and the map keep near rows alike, and the scores put rows with the same outlook first among them.
    """
    mapped = learn_among(cases, ("half map",), seed)[0]
    start, encoded = starting_measure(cases)
    inputs, targets = start.inputs(encoded), targets_of(cases.outcomes, balanced)
    gains, random = find_gains(inputs, targets, seed), np.random.default_rng(seed)
    stretched = replace(_stretched(start, encoded, gains), name="stretched", target=cases.target, rows=len(cases))
    scores = ScoreFitter(start, cases, inputs, targets, gains.importance)
    parts = stretched, replace(mapped, seen=None), scores.additive(), scores.joint(random)
    sample = encoded[:, random.permutation(len(cases))[:_ROWS_FOR_SIZE]]
    every = np.arange(sample.shape[1])
    sizes = np.array([part.place(sample).distances(every).sum() for part in parts]) / (len(every) * (len(every) - 1))
    weights = np.sqrt(_SHARES) / np.where(sizes > 1e-12, sizes, 1.0)
    return BlendedMeasure("blend", parts, tuple(weights.tolist()), 2, target=cases.target, rows=len(cases))


def _stretched(start: LearnedMeasure, encoded: Floats, gains: Gains) -> LearnedMeasure:
    """Stretch each number where the outcome changes along it, to run from 0 to 1, and weigh each input by its gain."""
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
