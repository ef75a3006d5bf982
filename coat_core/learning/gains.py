"""Find where along each input the outcome changes, by growing random trees and keeping only their splits' gains.

These are extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). scikit-learn has them too, but importing it
takes longer than all the rest of the advice on a small table.
"""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.jit import expanded, kernel
from coat_core.learning.smooth_count import Singles
from coat_core.learning.starting_measure import standard_scale

_MOST_TARGETS = 24
_TREES = (12, 60)
_CELLS_FOR_ALL_TREES = 5_000_000
_LEAF = 5
_PURE = 1e-15  # Below this variance, a node's targets are all equal.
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
    count = int(np.clip(_CELLS_FOR_ALL_TREES // inputs.size, *_TREES))
    singles, targets = np.ascontiguousarray(inputs, np.float32), np.ascontiguousarray(targets)
    random, splits = np.random.default_rng(seed), []
    for _ in range(count):
        tree = np.empty((len(targets) // _LEAF, 4))
        splits.append(tree[: _grow(singles, targets, random, tree)])
    places, thresholds, removed, variances = np.concatenate(splits).T
    return Gains(places.astype(np.int64), thresholds, removed, np.maximum(removed - _LUCK * variances, 0), len(inputs))


@kernel
def _grow(inputs: Singles, targets: Floats, random: np.random.Generator, splits: Floats) -> int:
    """Grow one tree, and count its splits. A row of `splits` gets the input, threshold, gain and node's variance."""
    rows, made = len(targets), 0
    # A node is a run of `order`. The nodes are split in turn, and each split adds two to the end of the queue.
    order, starts, stops = np.arange(rows), np.zeros(rows, np.int64), np.full(rows, rows)
    places, centred = np.arange(len(inputs)), np.empty((targets.shape[1], rows))
    for node in range(rows):
        if node > 2 * made:
            break
        members = order[starts[node] : stops[node]]
        variance = _centre(targets, members, centred)
        if len(members) < 2 * _LEAF or variance < _PURE:
            continue
        place, threshold, gain = _best_split(inputs, centred, members, places, random)
        if gain < 0:
            continue
        middle = starts[node]
        for position in range(starts[node], stops[node]):
            if inputs[place, order[position]] <= threshold:
                order[position], order[middle] = order[middle], order[position]
                middle += 1
        split = splits[made]
        split[0], split[1], split[2], split[3] = place, threshold, gain, variance
        made += 1
        starts[2 * made - 1], stops[2 * made - 1] = starts[node], middle
        starts[2 * made], stops[2 * made] = middle, stops[node]
    return made


@expanded
def _centre(targets: Floats, members: Integers, centred: Floats) -> float:
    """Write the members' targets less their means into `centred`, and return the targets' mean variance."""
    squares = 0.0
    for target in range(len(centred)):
        total = 0.0
        for row in members:
            total += targets[row, target]
        for row in members:
            centred[target, row] = targets[row, target] - total / len(members)
            squares += centred[target, row] * centred[target, row]
    return squares / (len(members) * len(centred))


@expanded
def _best_split(
    inputs: Singles, centred: Floats, members: Integers, places: Integers, random: np.random.Generator
) -> tuple[int, float, float]:
    """Try a random threshold on half the inputs, or on more until one varies. If none will do, the gain is −1."""
    best, varied = (0, 0.0, -1.0), False
    for drawn in range(len(places)):
        if varied and drawn >= len(places) // 2:
            break
        pick = drawn + int(random.random() * (len(places) - drawn))
        places[drawn], places[pick] = places[pick], places[drawn]
        cells, low, high = inputs[places[drawn]], np.inf, -np.inf
        for row in members:
            low = cells[row] if cells[row] < low else low
            high = cells[row] if cells[row] > high else high
        if low == high:
            continue
        varied, threshold, below = True, low + random.random() * (high - low), 0
        for row in members:
            below += cells[row] <= threshold
        above, squares = len(members) - below, 0.0
        if below < _LEAF or above < _LEAF:
            continue
        for target in range(len(centred)):
            total = 0.0
            for row in members:
                total += centred[target, row] * (cells[row] <= threshold)
            squares += total * total
        gain = squares * len(members) / (below * above * len(centred))
        if gain > best[2]:
            best = places[drawn], threshold, gain
    return best
