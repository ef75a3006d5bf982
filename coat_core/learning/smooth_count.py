"""The slopes of a smooth count of inversions, over triples drawn from one batch of rows.

With D the squared distance from the anchor, a triple counts sigmoid(3 · (log D(displaced) − log D(intruder))): near 1
when it is inverted, and near 0 when it is not. That is D(displaced)³ / (D(intruder)³ + D(displaced)³).
"""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers, Singles
from coat_core.cases.outcome import Outcome
from coat_core.jit import inlined, kernel, unsigned
from coat_core.measures.smallest import smallest

LOCAL_SHARE = 0.35  # The rest of the loss is the global count, which alone can make nearest neighbours worse.
SOFTNESS = 0.05  # Added to every squared distance, as a share of their mean, so that equal rows have finite slopes.

# A local triple holds one of the anchor's NEAREST cases, about as many as decide a vote, and one of the NEAR ones that
# could take its place.
NEAREST = 6
NEAR = 24
_MOST_WEIGHT = 2.0  # In typical gaps, so that a few extreme outcomes do not take over.


class Gaps(NamedTuple):
    """An outcome's `positions` or `table`, in units of a typical gap. Both are empty for unordered classes."""

    positions: Floats
    table: Floats

    @classmethod
    def of(cls, outcome: Outcome) -> "Gaps":
        positions = np.zeros(0)
        table = np.zeros((0, 0))
        if outcome.gaps is not None:
            table = outcome.gaps / (outcome.gaps.max() or 1.0)
        elif outcome.positions is not None:
            positions = outcome.positions / (np.abs(outcome.positions).max() or 1.0)
            deviations = np.abs(positions[outcome.codes] - np.median(positions[outcome.codes]))
            # Two outcomes typically differ by one and a half times a typical deviation.
            positions /= max(1.5 * np.median(deviations[deviations > 0]), 1e-30) if deviations.any() else 1.0
        return cls(positions, table)


@kernel
def point_slopes(points: Singles, codes: Integers, gaps: Gaps, draws: Singles, allowed: Flags) -> tuple[Singles, float]:
    """The count's slopes by the points, and their mean squared length. The first points are the anchors of the `draws`.

    `allowed` is anchors × points, or empty if all are.
    """
    size, width = points.shape
    lengths = np.zeros(size, np.float32)
    for axis in range(width):  # In this order, no sum waits for the one before it.
        for j in range(size):
            lengths[j] += points[j, axis] * points[j, axis]
    mean_length = max(float(lengths.sum()) / size, 1e-6)

    # The softened squared distances from each anchor to each row.
    products = np.dot(points[: len(draws)], points.T)
    squares = np.empty(products.shape)
    for anchor in range(len(squares)):
        own = np.float32(lengths[anchor] + 2 * SOFTNESS * mean_length)
        for j in range(size):
            squares[anchor, j] = lengths[j] + own - (products[anchor, j] + products[anchor, j])
        for j in range(allowed.shape[1]):
            if not allowed[anchor, j]:  # So far away, a case is never a neighbour, and its triples have no slope.
                squares[anchor, j] = 1e6 * mean_length
        squares[anchor, anchor] = np.inf

    # The slopes by those squares. Each count is divided by the weight of its triples.
    slopes = np.zeros((2, len(squares), size), np.float32)
    totals = _add_slopes(squares, codes, gaps, draws, slopes)
    global_share = 2 * (1 - LOCAL_SHARE) / max(totals[0], 1e-9)
    local_share = 2 * LOCAL_SHARE / max(totals[1], 1e-9)

    # The chain rule: to both ends of the few pairs that are in a triple, and to every point for the softness.
    by_point = np.zeros((size, width), np.float32)
    by_anchor = np.zeros((len(squares), width), np.float32)
    all_pulls = 0.0
    for anchor in range(len(squares)):
        for j in range(size):
            pull = np.float32(global_share * slopes[0, anchor, j] + local_share * slopes[1, anchor, j])
            if pull != 0:
                all_pulls += float(pull)
                for axis in range(width):
                    along = pull * (points[j, axis] - points[anchor, axis])
                    by_point[j, axis] += along
                    by_anchor[anchor, axis] -= along
    softening = np.float32(all_pulls * 2 * SOFTNESS / size)
    for j in range(size):
        for axis in range(width):
            by_point[j, axis] += softening * points[j, axis]
    for anchor in range(len(squares)):
        for axis in range(width):
            by_point[anchor, axis] += by_anchor[anchor, axis]
    return by_point, mean_length


@kernel
def _add_slopes(squares: Floats, codes: Integers, gaps: Gaps, draws: Singles, slopes: Singles) -> Floats:
    """Add the slopes of the global count to `slopes[0]` and of the local one to `slopes[1]`, by each of `squares`.

    `squares` is anchors × cases, above 0, and anchor a is case a. `draws`, from 0 to 1, pick each anchor's global
    pairs. Returns the weight of the triples in each count.
    """
    size = len(codes)
    has_classes = not len(gaps.positions) and not len(gaps.table)
    gap = np.empty(size)
    alike = np.empty(size, np.int64)
    unlike = np.empty(size, np.int64)
    found = min(NEAR, size - 1)
    nearest = smallest(squares.view(np.int64), found)
    totals = np.zeros(2)
    for anchor in range(len(squares)):
        square = squares[anchor]
        _fill_gaps(gaps, codes, anchor, gap)

        # The global count. For classes, each pair is a classmate and a stranger, so that a rare class wastes no draws.
        alikes = unlikes = 0
        for j in range(size):
            alike[unsigned(alikes)] = unlike[unsigned(unlikes)] = j
            alikes += (j != anchor) & ((gap[j] == 0) | (not has_classes))
            unlikes += (j != anchor) & ((gap[j] != 0) | (not has_classes))
        for draw in range(draws.shape[1] if alikes and unlikes else 0):
            i = alike[min(int(draws[anchor, draw, 0] * alikes), alikes - 1)]
            j = unlike[min(int(draws[anchor, draw, 1] * unlikes), unlikes - 1)]
            weight = np.sign(gap[i] - gap[j]) * alikes * unlikes
            _add_triple(square, i, j, weight, slopes[0, anchor])
            totals[0] += abs(weight)

        # The local count, over all pairs of one of the nearest cases and another near one.
        near_slopes = slopes[1, anchor]
        for first in range(min(NEAREST, found)):
            for second in range(first + 1, found):
                i, j = nearest[anchor, first], nearest[anchor, second]
                if gap[i] != gap[j]:
                    weight = max(min(gap[i] - gap[j], _MOST_WEIGHT), -_MOST_WEIGHT)
                    _add_triple(square, i, j, weight, near_slopes)
                    totals[1] += abs(weight)
    return totals


@inlined
def _add_triple(square: Floats, i: int, j: int, weight: float, slopes: Singles) -> None:
    """A `weight` above 0 says that case i has the less similar outcome, and so should be the farther one."""
    slope = weight * _steepness(square[i], square[j])
    slopes[i] -= slope * square[j]
    slopes[j] += slope * square[i]


@inlined
def _steepness(first: float, second: float) -> float:
    """The slope of second³ / (first³ + second³) is this times `first` by `second`, and times −`second` by `first`."""
    share = first * second / (first * first * first + second * second * second)
    return 3 * share * share


@inlined
def _fill_gaps(gaps: Gaps, codes: Integers, anchor: int, gap: Floats) -> None:
    positions, table, code = gaps.positions, gaps.table, codes[anchor]
    if len(positions):
        for j in range(len(codes)):
            gap[j] = abs(positions[codes[j]] - positions[code])
    elif len(table):
        for j in range(len(codes)):
            gap[j] = table[code, codes[j]]
    else:
        for j in range(len(codes)):
            gap[j] = codes[j] != code
