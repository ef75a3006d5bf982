"""Find where along each input the outcome changes, by growing random trees and keeping only their splits' gains."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.learning.starting_measure import standard_scale

_MOST_TARGETS = 24
_TREES = (12, 60)
_CELLS_FOR_ALL_TREES = 5_000_000
_LEAF = 5
_LUCK = 2.0  # A random split of pure noise gains about the node's variance.


@dataclass(frozen=True, eq=False)
class Gains:
    """Split i cut input `places[i]` at `thresholds[i]`. It removed `removed[i]` of the targets' squared error.

    `beyond_luck` is the part of that which noise would not have given.
    """

    places: Integers
    thresholds: Floats
    removed: Floats
    beyond_luck: Floats
    width: int

    @property
    def importance(self) -> Floats:
        """Each input's total gain, scaled to a mean of about 1. None is quite 0."""
        totals = np.bincount(self.places, self.removed, self.width)
        return totals / (totals.mean() or 1.0) + 1e-4


def targets_of(outcome: Outcome, balanced: bool = False) -> Floats:
    """Cases × targets to regress on: the number with its long tail drawn in, or an indicator for each class.

    If `balanced`, a small class's indicator is higher, so that each class holds as much of the variance.
    """
    if not outcome.has_classes and outcome.positions is not None:
        values = outcome.positions[outcome.codes]
        return standard_scale(values)(values)[:, None]
    _, codes, sizes = np.unique(outcome.codes, return_inverse=True, return_counts=True)
    if len(sizes) > _MOST_TARGETS:  # Random directions are nearly at right angles too.
        by_class = np.random.default_rng(0).normal(size=(len(sizes), _MOST_TARGETS))
    else:
        by_class = np.eye(len(sizes), 1 if len(sizes) == 2 else None)
    return np.asarray((by_class * np.sqrt(sizes.max() / np.maximum(sizes, _LEAF))[:, None] ** balanced)[codes])


def find_gains(inputs: Floats, targets: Floats, seed: int) -> Gains:
    """`inputs` is inputs × rows. A large table gets fewer trees, since each of them has more splits."""
    from sklearn import config_context  # It is slow to import, and the dashboard's first verdict does not need it.
    from sklearn.tree import ExtraTreeRegressor

    count = int(np.clip(_CELLS_FOR_ALL_TREES // inputs.size, *_TREES))
    # The trees are grown one by one and unchecked: on a small table, a forest's set-up takes most of its time.
    grower = ExtraTreeRegressor(
        min_samples_leaf=_LEAF, max_features=0.5, random_state=np.random.RandomState(seed % 2**32)
    )
    rows, splits = np.asfortranarray(inputs.T, np.float32), []
    for _ in range(count):
        with config_context(skip_parameter_validation=True):
            tree = grower.fit(rows, targets, check_input=False).tree_
        inner, errors = tree.children_left >= 0, tree.impurity * tree.weighted_n_node_samples
        removed = np.maximum(errors - errors[tree.children_left] - errors[tree.children_right], 0)
        splits.append([part[inner] for part in (tree.feature, tree.threshold, removed, tree.impurity)])
    places, thresholds, removed, variances = map(np.concatenate, zip(*splits, strict=True))
    return Gains(places, thresholds, removed, np.maximum(removed - _LUCK * variances, 0), len(inputs))
