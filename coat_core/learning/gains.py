"""Find where along each input the outcome changes, by growing random trees and keeping only their splits' gains."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.learning.starting_measure import standard_scale, starting_inputs

_MOST_TARGETS = 24  # The trees' time grows with the targets, so more classes are projected onto so many.
_FEWEST_TREES = 12
_MOST_TREES = 60
_CELLS_FOR_ALL_TREES = 3_000_000  # A large table gets fewer trees, since each of them has more splits.
_LEAF = 5  # Rows. Smaller leaves mostly split noise.
_LUCK = 2.0  # In variances of the node. A random split of pure noise gains about one, and the best of several, two.
_LEAST_IMPORTANCE = 1e-4  # So that every input can still be drawn.


@dataclass(frozen=True, eq=False)
class Gains:
    """Split i cut input `places[i]` at `thresholds[i]`. It removed `removed[i]` of the targets' squared error.

    `beyond_luck` is the part of that which noise would not have given. There are `width` inputs.
    """

    places: Integers
    thresholds: Floats
    removed: Floats
    beyond_luck: Floats
    width: int

    @property
    def importance(self) -> Floats:
        """Each input's total gain, scaled to a mean of about 1."""
        totals = np.bincount(self.places, self.removed, self.width)
        return totals / (totals.mean() or 1.0) + _LEAST_IMPORTANCE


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
    elif len(sizes) == 2:  # One indicator tells both.
        by_class = np.eye(2, 1)
    else:
        by_class = np.eye(len(sizes))
    if balanced:
        by_class *= np.sqrt(sizes.max() / np.maximum(sizes, _LEAF))[:, None]
    return np.asarray(by_class[codes])


def gains_of(cases: Cases, balanced: bool, seed: int) -> Gains:
    """The gains along the starting measure's inputs. They are kept with the cases, since several parts need them."""
    key = "gains", balanced, seed
    if key not in cases.cache:
        inputs = starting_inputs(cases)
        count = int(np.clip(_CELLS_FOR_ALL_TREES // inputs.size, _FEWEST_TREES, _MOST_TREES))
        cases.cache[key] = _grow_trees(inputs, targets_of(cases.outcomes, balanced), seed, count)
    return cases.cache[key]


def _grow_trees(inputs: Floats, targets: Floats, seed: int, count: int) -> Gains:
    from sklearn import config_context  # It is slow to import, and a ranking does not need it.
    from sklearn.tree import ExtraTreeRegressor

    # The trees are grown one by one and unchecked: on a small table, a forest's set-up takes most of its time.
    random = np.random.RandomState(seed % 2**32)
    grower = ExtraTreeRegressor(min_samples_leaf=_LEAF, max_features=0.5, random_state=random)
    rows = np.asfortranarray(inputs.T, np.float32)
    splits = []
    for _ in range(count):
        with config_context(skip_parameter_validation=True):
            tree = grower.fit(rows, targets, check_input=False).tree_
        errors = tree.impurity * tree.weighted_n_node_samples
        removed = np.maximum(errors - errors[tree.children_left] - errors[tree.children_right], 0)
        is_split = tree.children_left >= 0
        splits.append([part[is_split] for part in (tree.feature, tree.threshold, removed, tree.impurity)])
    places, thresholds, removed, variances = map(np.concatenate, zip(*splits, strict=True))
    return Gains(places, thresholds, removed, np.maximum(removed - _LUCK * variances, 0), len(inputs))
