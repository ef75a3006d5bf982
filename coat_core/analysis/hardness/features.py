"""How well single columns, or one direction, tell the classes apart. `points` are rows × columns of numbers."""

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.jit import inlined, kernel

NO_VARIANCE = 1e-10  # As a share of the largest variance; below it lies rounding error.


def standard_scores(points: Floats) -> Floats:
    """Each column as z-scores. One that never varies is all 0."""
    shifted = points - points[0]  # A constant column is now exactly 0, which subtracting its mean would not ensure.
    shifted /= np.where((widest := np.abs(shifted).max(axis=0)) > 0, widest, 1.0)  # Squares cannot overflow now.
    shifted -= shifted.mean(axis=0)
    return np.asarray(shifted / np.where(widest > 0, shifted.std(axis=0), 1.0))


def principal_components(points: Floats) -> Floats:
    """Rows × components of the z-scores, the largest first, without those that hold only rounding error."""
    scores = standard_scores(points)
    wide = scores.shape[1] > len(scores)
    variances, axes = np.linalg.eigh(scores @ scores.T if wide else scores.T @ scores)
    kept = np.flatnonzero(variances > NO_VARIANCE * variances[-1])[::-1]
    return np.asarray(axes[:, kept] * np.sqrt(variances[kept]) if wide else scores @ axes[:, kept])


def class_means(points: Floats, codes: Integers) -> Floats:
    """Classes × columns. A class without rows has a mean of 0."""
    sizes = np.bincount(codes)
    return np.column_stack([np.bincount(codes, cells) for cells in points.T]) / np.maximum(sizes, 1)[:, None]


def fisher_overlap(points: Floats, codes: Integers) -> float:
    """F1. For the ratio r of the sums of squares, 1 / (1 + r) is the within-class share of the total."""
    centred = points - points.mean(axis=0)
    total = (centred**2).sum(axis=0)
    within = ((centred - class_means(centred, codes)[codes]) ** 2).sum(axis=0)
    return float(np.min(within[total > 0] / total[total > 0], initial=1.0))


def pair_overlaps(points: Floats, second: Flags) -> dict[str, float]:
    """F1v and F2 to F4 for the rows of two classes, of which `second` marks one."""
    sides = points[~second], points[second]
    lows, highs = np.array([side.min(axis=0) for side in sides]), np.array([side.max(axis=0) for side in sides])
    start, end, union = lows.max(axis=0), highs.min(axis=0), highs.max(axis=0) - lows.min(axis=0)
    columns = np.ascontiguousarray(points.T)
    return {
        "F1v": 1 / (1 + _fisher_ratio(*sides)),
        "F2": float(np.prod(np.maximum(end - start, 0)[union > 0] / union[union > 0])),
        "F3": float(((points >= start) & (points <= end)).mean(axis=0).min()),
        "F4": _rows_left(columns, columns.argsort(axis=1), second) / len(points),
    }


def _fisher_ratio(first: Floats, second: Floats) -> float:
    """δᵀW⁺δ, where W = RᵀR. With more columns than rows, the smaller matrix RRᵀ has the same eigenvalues."""
    gap, size = first.mean(axis=0) - second.mean(axis=0), len(first) + len(second)
    residuals = np.concatenate(
        [(side - side.mean(axis=0)) * np.sqrt(len(side) / size / max(len(side) - 1, 1)) for side in (first, second)]
    )
    wide = len(gap) > size
    variances, axes = np.linalg.eigh(residuals @ residuals.T if wide else residuals.T @ residuals)
    kept = variances > NO_VARIANCE * max(variances[-1], NO_VARIANCE)
    along = (residuals @ gap) @ axes[:, kept] / np.sqrt(variances[kept]) if wide else gap @ axes[:, kept]
    return float((along**2 / variances[kept]).sum())


@kernel
def _rows_left(columns: Floats, orders: Integers, second: Flags) -> int:
    """F4's count. Rows outside a column's overlap lie at the two ends of its order, so only the ends are read."""
    left, unused = np.ones(len(second), np.bool_), np.ones(len(columns), np.bool_)
    while True:
        best, most = 0, 0
        for column in np.flatnonzero(unused):
            cells, order = columns[column], orders[column]
            outside = _outside(cells, order, second, left) + _outside(cells, order[::-1], second, left)
            if outside > most:
                best, most = int(column), outside
        if most == 0:
            return int(left.sum())
        if most >= left.sum():
            return 0
        cells, one, other = columns[best], columns[best][left & second], columns[best][left & ~second]
        left &= (cells >= max(one.min(), other.min())) & (cells <= min(one.max(), other.max()))
        unused[best] = False


@inlined
def _outside(cells: Floats, order: Integers, second: Flags, left: Flags) -> int:
    """Count the remaining rows that lie, in this order, strictly before the first of the other class."""
    seen = before = 0
    side, value = False, 0.0
    for row in order:
        if left[row]:
            if seen == 0:
                side = second[row]
            elif cells[row] != value:
                before = seen
            if second[row] != side:
                return before
            seen, value = seen + 1, cells[row]
    return seen
