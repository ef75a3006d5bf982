"""Fit four measures to the outcome, and blend them into one. This is ours; docs/advice.md gives the reasons."""

from dataclasses import replace

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.learning.gains import find_gains, targets_of
from coat_core.learning.learner import learn_among
from coat_core.learning.scores import additive_score, joint_score
from coat_core.learning.starting_measure import starting_measure
from coat_core.learning.stretch import stretched
from coat_core.measures.kinds import BlendedMeasure

_SHARES = (1.5, 1.5, 1.0, 2.0)  # Of the squared distance: the stretch, the map, the additive and the joint score.
_ROWS_FOR_SIZE = 300


def fit_blend(cases: Cases, balanced: bool, seed: int) -> BlendedMeasure:
    """Its first two parts, the stretched columns and the learner's map, are also measures in their own right.

    The stretch and the map keep near rows alike, and the scores put rows with the same outlook first among them.
    """
    mapped = learn_among(cases, ("half map",), seed)[0]
    start, encoded = starting_measure(cases)
    inputs, targets = start.inputs(encoded), targets_of(cases.outcomes, balanced)
    gains, random = find_gains(inputs, targets, seed), np.random.default_rng(seed)
    parts = (
        replace(stretched(start, encoded, gains), name="stretched", target=cases.target, rows=len(cases)),
        replace(mapped, seen=None),
        additive_score(cases, inputs, targets, gains.importance),
        joint_score(cases, inputs, targets, gains.importance, random),
    )
    sample = encoded[:, random.permutation(len(cases))[:_ROWS_FOR_SIZE]]
    every = np.arange(sample.shape[1])
    sizes = np.array([part.place(sample).distances(every).sum() for part in parts]) / (len(every) * (len(every) - 1))
    weights = np.sqrt(_SHARES) / np.where(sizes > 1e-12, sizes, 1.0)
    return BlendedMeasure("blend", parts, tuple(weights.tolist()), 2, target=cases.target, rows=len(cases))
