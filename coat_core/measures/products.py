"""Squared Euclidean distances between wide rows by a matrix product, with the ties of the direct sum.

‖x‖² + ‖y‖² − 2x·y is several times faster than Σ (x − y)², but its last bits depend on the order of the work. Its error
has a known bound, though. Where all values within that bound have one key, that is the direct sum's key too. The few
other pairs are summed directly. Each result is then rounded to its key, so d(x, y) = d(y, x) and d(x, x) = 0 exactly.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coat_core.arrays import Flags, Floats
from coat_core.jit import inlined, kernel
from coat_core.measures.keys import rounded

_EPSILON = float(np.finfo(float).eps)
_UNDERFLOW = 1e-290
_DOUBTFUL_SHARE = 16  # If more than one pair in so many is in doubt, a direct pass over all of them is quicker.


@dataclass(frozen=True, eq=False)
class CentredRows:
    """Weighted cases as `rows` around their mean: the product's error grows with their squared `lengths`."""

    values: Floats
    weights: Floats
    centre: Floats
    rows: Floats
    lengths: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> Self:
        """From a columns × cases array without gaps, and a weight a column."""
        centre = values.mean(axis=1)
        rows = values.T - centre
        rows *= weights
        return cls(values, weights, centre, rows, np.einsum("ij,ij->i", rows, rows))

    def squared_distances(self, points: Floats, noise: float) -> tuple[Floats, Flags]:
        """A points × cases array, and flags for the points whose rows of it the caller must sum directly instead.

        Results below `noise` become 0.
        """
        centred = (points - self.centre) * self.weights
        totals = centred @ self.rows.T
        # In units of ε (‖x‖² + ‖y‖²), the estimate errs by at most the width, and the direct sum by a quarter of it.
        error = (1.25 * len(self.centre) + 16) * _EPSILON
        lengths = np.einsum("ij,ij->i", centred, centred)
        return totals, _settle(totals, lengths, self.lengths, (error, float(noise)), points, self.values, self.weights)


@kernel
def round_to_keys(separations: Floats) -> Floats:
    """Round the rows that were summed directly as the others are, in place."""
    for row in separations:
        for case in range(len(row)):
            row[case] = rounded(row[case])
    return separations


@kernel
def _settle(
    products: Floats,
    own: Floats,
    lengths: Floats,
    limits: tuple[float, float],
    points: Floats,
    values: Floats,
    weights: Floats,
) -> Flags:
    """Turn products into rounded squared distances, in place."""
    error, noise = limits
    unsettled, doubtful = np.zeros(len(points), np.bool_), np.empty(len(lengths), np.bool_)
    for point in range(len(points)):
        totals, doubts = products[point], 0
        for case in range(len(lengths)):
            both = own[point] + lengths[case]
            estimate, margin = both - 2 * totals[case], both * error + _UNDERFLOW
            totals[case] = rounded(estimate - margin)
            doubtful[case] = (totals[case] != rounded(estimate + margin)) | (not estimate > margin + noise)
            doubts += doubtful[case]
        unsettled[point] = doubts > 1 + len(lengths) // _DOUBTFUL_SHARE
        if not unsettled[point]:
            for case in range(len(lengths)):
                if doubtful[case]:
                    total = _direct(points[point], values, case, weights)
                    totals[case] = 0.0 if total < noise else rounded(total)
    return unsettled


@inlined
def _direct(point: Floats, values: Floats, case: int, weights: Floats) -> float:
    """Four columns at a time, as the kernels add them."""
    total, grouped = 0.0, len(point) // 4 * 4
    for first in range(0, grouped, 4):
        d0 = (values[first, case] - point[first]) * weights[first]
        d1 = (values[first + 1, case] - point[first + 1]) * weights[first + 1]
        d2 = (values[first + 2, case] - point[first + 2]) * weights[first + 2]
        d3 = (values[first + 3, case] - point[first + 3]) * weights[first + 3]
        total += (d0 * d0 + d1 * d1) + (d2 * d2 + d3 * d3)
    for column in range(grouped, len(point)):
        total += ((values[column, case] - point[column]) * weights[column]) ** 2
    return total
