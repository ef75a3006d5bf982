"""Narrow a Euclidean search with matrix products, which are several times faster than exact differences.

‖q − x‖² = ‖q‖² + ‖x‖² − 2 q·x loses digits, so it never decides a neighbour. Less its largest rounding error, it is a
lower bound: the search compares only the cases with the lowest bounds, and checks that no other case could be as near.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Floats, Integers
from coat_core.jit import kernel
from coat_core.measures.space import ColumnSpace, Space

QUERIES_A_PASS = 64
_TILE, _CHUNK = 2048, 128
_UNDERFLOW = 1e-30
_LONGEST = 1e30


@dataclass(frozen=True)
class Shortlists:
    """Centred rows in single precision. A query's `factors` times a case's `terms`, plus `own`, bound a separation."""

    terms: NDArray[np.float32]
    factors: NDArray[np.float32]
    own: Floats
    unit: float
    noise: float

    @classmethod
    def of(cls, space: Space, queries: Space) -> "Shortlists | None":
        """None unless the separation is a weighted sum of squared differences, of numbers that can be squared."""
        if not (isinstance(space, ColumnSpace) and isinstance(queries, ColumnSpace)):
            return None
        formula, width = space.formula, len(space.values)
        if not formula.is_euclidean:
            return None
        # A sum of `width` products errs by at most (width + 4) · 2⁻²³ · (‖q‖² + ‖x‖²). This allows twice as much.
        kept = 1 - (width + 8) * 2.0**-22
        with np.errstate(all="ignore"):  # Gaps and extreme numbers give lengths that fail the test below.
            centre = np.median(space.values[:, :: len(space) // 255 + 1], axis=1)
            reach = np.maximum(space.values.max(axis=1) - centre, centre - space.values.min(axis=1))
            scale = (reach * formula.weights).max()
            terms, lengths = _centred(space.values, centre, formula.weights / scale)
            factors, own = _centred(queries.values, centre, -2 * formula.weights / scale)
        if not (lengths.max() < _LONGEST and own.max() < _LONGEST and scale < _LONGEST):
            return None
        terms[-1], factors[-1] = lengths * kept, 1.0
        return cls(terms, factors, own / 4 * kept - _UNDERFLOW, float(scale**2), formula.noise)

    def draw(self, anchors: Integers, length: int) -> tuple[Integers, Floats]:
        """The union of these queries' `length` likeliest cases, and for each query a bound on all other cases."""
        factors = np.ascontiguousarray(self.factors[:, anchors].T)
        cases, bounds = np.zeros((len(anchors), length), np.int64), np.full((len(anchors), length), np.inf, np.float32)
        for first in range(0, self.terms.shape[1], _TILE):
            _keep_lowest(factors @ self.terms[:, first : first + _TILE], first, cases, bounds)
        floors = (bounds[:, -1] + self.own[anchors]) * self.unit
        return np.unique(cases), np.where(floors > self.noise, floors, 0.0)


def _centred(values: Floats, centre: Floats, weights: Floats) -> tuple[NDArray[np.float32], Floats]:
    """The weighted, centred values with one spare coordinate, and their squared lengths."""
    singles, lengths = np.empty((len(values) + 1, values.shape[1]), np.float32), np.zeros(values.shape[1])
    for column, cells in enumerate(values):
        singles[column] = moved = (cells - centre[column]) * weights[column]
        lengths += moved * moved
    return singles, lengths


@kernel
def _keep_lowest(products: NDArray[Any], first: int, cases: Integers, bounds: NDArray[Any]) -> None:
    last = cases.shape[1] - 1
    for row in range(len(products)):
        for start in range(0, products.shape[1], _CHUNK):
            chunk, edge, lower = products[row, start : start + _CHUNK], bounds[row, last], False
            for j in range(len(chunk)):  # This loop becomes vector instructions, and most chunks end with it.
                lower |= chunk[j] < edge
            for j in range(len(chunk) if lower else 0):
                if chunk[j] < bounds[row, last]:
                    place = last
                    while place and chunk[j] < bounds[row, place - 1]:
                        bounds[row, place], cases[row, place] = bounds[row, place - 1], cases[row, place - 1]
                        place -= 1
                    bounds[row, place], cases[row, place] = chunk[j], first + start + j
