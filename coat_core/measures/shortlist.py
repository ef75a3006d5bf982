"""Narrow a Euclidean search with matrix products, which are several times faster than exact differences.

‖q − x‖² = ‖q‖² + ‖x‖² − 2 q·x loses digits, so it never decides a neighbour. Less its largest rounding error, it is a
lower bound: the search compares only the cases with the lowest bounds, and checks that no other case could be as near.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Floats, Integers, Singles
from coat_core.jit import inlined, kernel, signed, unsigned
from coat_core.measures.kernels import listed_squares
from coat_core.measures.space import ColumnSpace, Space

QUERIES_A_PASS = 64
_TILE = 2048  # Cases in one product, which then stays in the second-level cache.
_CHUNK = 64  # Cases that are skipped together if none is near.
_ROOM = 3  # A list grows to this many times its length before it is cut back.
_BISECTIONS = 24  # The digits of a single-precision number.
_UNDERFLOW = 1e-30
_LONGEST = 1e30


class Shortlist(NamedTuple):
    """Queries × places: some cases in rising order, and their exact separations. An empty place is infinitely far.

    No case that a query's list leaves out is nearer than its floor.
    """

    cases: Integers
    separations: Floats
    floors: Floats


@dataclass(frozen=True)
class Shortlists:
    """Centred rows in single precision. A query's `factors` times a case's `terms`, plus `own`, bound a separation.

    `error` is the share of the squared lengths that the bound gives away. `rows` holds the cases' exact coordinates.
    """

    terms: Singles
    factors: Singles
    own: Floats
    unit: float
    error: float
    rows: Floats
    queries: ColumnSpace

    @classmethod
    def of(cls, space: Space, queries: Space) -> "Shortlists | None":
        """None unless the separation is a weighted sum of squared differences, of numbers that can be squared."""
        if not (isinstance(space, ColumnSpace) and isinstance(queries, ColumnSpace)):
            return None
        formula, width = space.formula, len(space.values)
        if not formula.is_euclidean:
            return None
        # A sum of `width` products errs by at most (width + 4) · 2⁻²³ · (‖q‖² + ‖x‖²). This allows twice as much.
        error = (width + 8) * 2.0**-22
        with np.errstate(all="ignore"):  # Gaps and extreme numbers give lengths that fail the test below.
            centre = np.median(space.values[:, :: len(space) // 255 + 1], axis=1)
            reach = np.maximum(space.values.max(axis=1) - centre, centre - space.values.min(axis=1))
            scale = (reach * formula.weights).max()
            terms, lengths = _centred(space.values, centre, formula.weights / scale)
            factors, own = _centred(queries.values, centre, -2 * formula.weights / scale)
        if not (lengths.max() < _LONGEST and own.max() < _LONGEST and scale < _LONGEST):
            return None
        terms[-1] = lengths * (1 - error)
        factors[-1] = 1.0
        rows = np.ascontiguousarray(space.values.T)
        return cls(terms, factors, own / 4 * (1 - error) - _UNDERFLOW, float(scale**2), error, rows, queries)

    def draw(self, anchors: Integers, length: int) -> Shortlist:
        """Each of these queries' `length` likeliest cases, and some more."""
        factors = np.ascontiguousarray(self.factors[:, anchors].T)
        own = self.own[anchors]
        shape = len(anchors), _ROOM * length + 2 * _CHUNK
        lists = _Lists(
            np.zeros(shape, np.int32),
            np.empty(shape, np.float32),
            np.zeros(len(anchors), np.int64),
            np.full(len(anchors), np.inf, np.float32),
        )
        for first in range(0, len(self.rows), _TILE):
            is_last = first + _TILE >= len(self.rows)
            products = factors @ self.terms[:, first : first + _TILE]
            _keep_lowest(products, first, is_last, lists, length, own, self.error)

        formula = self.queries.formula
        cases = lists.cases[:, : max(lists.sizes.max(), length)].astype(np.int64)
        points = np.ascontiguousarray(self.queries.values[:, anchors].T)
        columns = np.flatnonzero(formula.weights > 0)
        separations = listed_squares(points, self.rows, columns, formula.weights, cases, lists.sizes)
        separations[separations < formula.noise] = 0.0
        floors = (lists.edges + own) * self.unit
        return Shortlist(cases, separations, np.where(floors > formula.noise, floors, 0.0))


class _Lists(NamedTuple):
    """For each query, all the cases so far whose bound is below its edge. They fill the first `sizes` places."""

    cases: NDArray[np.int32]
    bounds: Singles
    sizes: Integers
    edges: Singles


@kernel
def _centred(values: Floats, centre: Floats, weights: Floats) -> tuple[Singles, Floats]:
    """The weighted, centred values with one spare coordinate, and their squared lengths."""
    singles = np.empty((len(values) + 1, values.shape[1]), np.float32)
    lengths = np.zeros(values.shape[1])
    for column in range(len(values)):
        for case in range(values.shape[1]):
            moved = (values[column, case] - centre[column]) * weights[column]
            singles[column, case] = moved
            lengths[case] += moved * moved
    return singles, lengths


@kernel
def _keep_lowest(
    products: Singles, first: int, is_last: bool, lists: _Lists, length: int, own: Floats, error: float
) -> None:
    """Add the cases from `first` on to the lists."""
    for row in range(len(products)):
        cells, cases, bounds = products[row], lists.cases[row], lists.bounds[row]
        size, edge = lists.sizes[row], lists.edges[row]
        for start in range(0, len(cells), _CHUNK):
            stop = min(start + _CHUNK, len(cells))
            lower = False
            for j in range(unsigned(start), unsigned(stop)):  # Vector instructions, with which most chunks end.
                lower |= cells[j] < edge
            if lower:
                for j in range(unsigned(start), unsigned(stop)):  # It writes every case, which is quicker than asking.
                    bound = cells[j]
                    cases[unsigned(size)] = first + signed(j)
                    bounds[unsigned(size)] = bound
                    size += bound < edge
            if size + _CHUNK > len(cases) or (is_last and stop == len(cells) and size > length):
                edge = min(edge, _new_edge(bounds[:size], length, len(cases) - 2 * _CHUNK, own[row], error))
                size = _cut_back(cases, bounds, size, edge)
        lists.sizes[row], lists.edges[row] = size, edge


@inlined
def _new_edge(bounds: Singles, length: int, most: int, own: float, error: float) -> np.float32:
    """An edge with a little over `length` bounds below it. It splits no tie, unless that makes more than `most`."""
    low = high = bounds[0]
    for j in range(len(bounds)):
        low, high = min(low, bounds[j]), max(high, bounds[j])
    for _ in range(_BISECTIONS):
        middle = np.float32(low / 2 + high / 2)
        below = _count_below(bounds, middle)
        if below < length:
            low = middle
        else:
            high = middle
            if below <= length + length // 8:
                break
    # The bounds of equally far cases differ by the errors of their squared lengths, which are 2 ‖q‖² + 2 d² at most.
    past_ties = np.float32(high + 2 * error * (3 * abs(own) + 2 * abs(high + own)))
    return past_ties if _count_below(bounds, past_ties) <= most else np.float32(low)


@inlined
def _count_below(bounds: Singles, edge: np.float32) -> int:
    below = np.int32(0)  # As narrow as the bounds, so that twice as many are counted at once.
    for j in range(len(bounds)):
        below = np.int32(below + np.int32(bounds[j] < edge))
    return signed(below)


@inlined
def _cut_back(cases: NDArray[np.int32], bounds: Singles, size: int, edge: np.float32) -> int:
    kept = 0
    for j in range(size):
        bound = bounds[j]
        cases[unsigned(kept)] = cases[j]
        bounds[unsigned(kept)] = bound
        kept += bound < edge
    return kept
