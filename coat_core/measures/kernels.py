"""Compiled distances from a few anchors to all cases.

Cases lie along the last axis, so that the loops over them become vector instructions. Every term depends only on
|x − y| or is symmetric, and columns are added in one order, so d(x, y) = d(y, x) and d(x, x) = 0 to the last bit.
"""

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Floats, Integers
from coat_core.jit import inlined, kernel, unsigned

Codes = NDArray[np.int16]

# How one column compares two cells, given the column's parameter:
LINEAR = 0  # min(|x − y|, parameter). With category codes and a parameter of 1, this is "equal or not".
THRESHOLD = 1  # 1 if |x − y| > parameter, else 0
CYCLIC = 2  # the shorter way round a circle whose length is the parameter
RELATIVE = 3  # |x − y| / (|x| + |y|), and 0 between two zeros
TABLE = 4  # a table of category pairs: its size, then its cells, start at `tables[parameter]`
CHORD = 5  # the straight line across a circle whose length is the parameter
GLOBE = 6  # min(the straight line between two places, parameter), which `add_places` computes

_TILE = 512  # Cases at a time: their columns and totals stay in the first-level cache.


@kernel
def add_squares(anchors: Floats, values: Floats, columns: Integers, totals: Floats) -> None:
    """Plain squared differences, at half the cost of `add_linear_columns`."""
    grouped = len(columns) // 4 * 4
    for start in range(0, values.shape[1], _TILE):
        stop = start + _TILE
        for first in range(0, grouped, 4):
            c0, c1, c2, c3 = columns[first], columns[first + 1], columns[first + 2], columns[first + 3]
            v0, v1 = values[c0, start:stop], values[c1, start:stop]
            v2, v3 = values[c2, start:stop], values[c3, start:stop]
            for anchor in range(len(anchors)):
                x0, x1, x2, x3 = anchors[anchor, c0], anchors[anchor, c1], anchors[anchor, c2], anchors[anchor, c3]
                total = totals[anchor, start:stop]
                for j in range(len(total)):
                    total[j] += ((v0[j] - x0) ** 2 + (v1[j] - x1) ** 2) + ((v2[j] - x2) ** 2 + (v3[j] - x3) ** 2)
        if grouped < len(columns):  # A last group of fewer than four repeats a column, at weight 0.
            c0, c1, c2 = columns[grouped], columns[min(grouped + 1, len(columns) - 1)], columns[-1]
            w1, w2 = 1.0 * (grouped + 1 < len(columns)), 1.0 * (grouped + 2 < len(columns))
            v0, v1, v2 = values[c0, start:stop], values[c1, start:stop], values[c2, start:stop]
            for anchor in range(len(anchors)):
                x0, x1, x2 = anchors[anchor, c0], anchors[anchor, c1], anchors[anchor, c2]
                total = totals[anchor, start:stop]
                for j in range(len(total)):
                    total[j] += ((v0[j] - x0) ** 2 + ((v1[j] - x1) * w1) ** 2) + ((v2[j] - x2) * w2) ** 2


@kernel
def listed_squares(
    anchors: Floats, rows: Floats, columns: Integers, weights: Floats, cases: Integers, sizes: Integers
) -> Floats:
    """Weighted squared differences from each anchor to the first `sizes` of its own `cases`, and infinity beyond.

    Here cases are rows. The sums are those of the two kernels for all cases, to the last bit.
    """
    totals = np.full(cases.shape, np.inf)
    last = len(columns) - 1
    for anchor in range(len(anchors)):
        listed, total = cases[anchor, : sizes[anchor]], totals[anchor]
        total[: len(listed)] = 0.0
        for first in range(0, last + 1, 4):
            c0, c1 = unsigned(columns[first]), unsigned(columns[min(first + 1, last)])
            c2, c3 = unsigned(columns[min(first + 2, last)]), unsigned(columns[min(first + 3, last)])
            w0, w1 = weights[c0], weights[c1] * (first + 1 <= last)
            w2, w3 = weights[c2] * (first + 2 <= last), weights[c3] * (first + 3 <= last)
            x0, x1, x2, x3 = anchors[anchor, c0], anchors[anchor, c1], anchors[anchor, c2], anchors[anchor, c3]
            for j in range(len(listed)):
                case = unsigned(listed[j])
                d0, d1 = (rows[case, c0] - x0) * w0, (rows[case, c1] - x1) * w1
                d2, d3 = (rows[case, c2] - x2) * w2, (rows[case, c3] - x3) * w3
                total[j] += (d0 * d0 + d1 * d1) + (d2 * d2 + d3 * d3)
    return totals


@kernel
def add_linear_columns(
    anchors: Floats, values: Floats, columns: Integers, weights: Floats, caps: Floats, power: float, totals: Floats
) -> None:
    """The common case, four columns a pass: LINEAR columns without gaps, and a power of 1, 2, 3 or infinity."""
    last = len(columns) - 1
    for start in range(0, values.shape[1], _TILE):
        stop = start + _TILE
        for first in range(0, last + 1, 4):
            c0, c1 = columns[first], columns[min(first + 1, last)]
            c2, c3 = columns[min(first + 2, last)], columns[min(first + 3, last)]
            # A last group of fewer than four repeats a column, at weight 0.
            w0, w1 = weights[c0], weights[c1] * (first + 1 <= last)
            w2, w3 = weights[c2] * (first + 2 <= last), weights[c3] * (first + 3 <= last)
            k0, k1, k2, k3 = caps[c0], caps[c1], caps[c2], caps[c3]
            v0, v1 = values[c0, start:stop], values[c1, start:stop]
            v2, v3 = values[c2, start:stop], values[c3, start:stop]
            for anchor in range(len(anchors)):
                x0, x1, x2, x3 = anchors[anchor, c0], anchors[anchor, c1], anchors[anchor, c2], anchors[anchor, c3]
                total = totals[anchor, start:stop]
                for j in range(len(total)):
                    d0, d1 = _capped(v0[j], x0, k0) * w0, _capped(v1[j], x1, k1) * w1
                    d2, d3 = _capped(v2[j], x2, k2) * w2, _capped(v3[j], x3, k3) * w3
                    if power == 2:  # The compiler lifts these tests out of the loop.
                        total[j] += (d0 * d0 + d1 * d1) + (d2 * d2 + d3 * d3)
                    elif power == 1:
                        total[j] += (d0 + d1) + (d2 + d3)
                    elif power == 3:
                        total[j] += (d0 * d0 * d0 + d1 * d1 * d1) + (d2 * d2 * d2 + d3 * d3 * d3)
                    else:
                        total[j] = _larger(total[j], _larger(_larger(d0, d1), _larger(d2, d3)))


@kernel
def count_mismatches(anchors: Codes, codes: Codes, term: float, most: int, totals: Floats) -> None:
    """Start the totals with `term` for each of up to `most` columns in which the codes differ.

    A code is a quarter as wide as a float and needs no arithmetic, so this takes a tenth of the time of those columns.
    """
    counts = np.empty(codes.shape[1], np.int16)
    for anchor in range(len(anchors)):
        counts[:] = 0
        for column in range(len(codes)):
            x = anchors[anchor, column]
            for j in range(len(counts)):
                counts[j] += codes[column, j] != x
        for j in range(len(counts)):
            totals[anchor, j] = term * min(np.int32(counts[j]), np.int32(most))


@kernel
def add_column(
    anchors: Floats,
    cells: Floats,
    comparison: int,
    parameter: float,
    tables: Floats,
    weight: float,
    power: float,
    totals: Floats,
) -> None:
    """Any one column. A pair with a gap (NaN) adds nothing."""
    terms = np.empty(len(cells))
    for anchor in range(len(anchors)):
        x, total = anchors[anchor], totals[anchor]
        if np.isnan(x):
            continue
        _compare(x, cells, comparison, parameter, tables, terms)
        _add_terms(terms, cells, weight, power, total)


@kernel
def add_places(anchors: Floats, places: Floats, cap: float, weight: float, power: float, totals: Floats) -> None:
    """One GLOBE column, given as 3 × anchors and 3 × cases of points. A pair with a gap (NaN) adds nothing."""
    xs, ys, zs = places[0], places[1], places[2]
    terms = np.empty(len(xs))
    for anchor in range(anchors.shape[1]):
        x, y, z = anchors[0, anchor], anchors[1, anchor], anchors[2, anchor]
        if np.isnan(x):
            continue
        for j in range(len(xs)):
            line = np.sqrt((xs[j] - x) ** 2 + (ys[j] - y) ** 2 + (zs[j] - z) ** 2)
            terms[j] = line if line < cap else cap
        _add_terms(terms, xs, weight, power, totals[anchor])


@kernel
def _add_terms(terms: Floats, cells: Floats, weight: float, power: float, total: Floats) -> None:
    for j in range(len(cells)):
        terms[j] = terms[j] * weight if cells[j] == cells[j] else 0.0
    if power == np.inf:
        for j in range(len(cells)):
            total[j] = _larger(total[j], terms[j])
    elif power == 1 or power == 2:
        for j in range(len(cells)):
            total[j] += terms[j] * (terms[j] if power == 2 else 1.0)
    else:
        for j in range(len(cells)):
            total[j] += terms[j] ** power


@kernel
def average_over_shared_columns(
    anchors: Floats,
    values: Floats,
    columns: Integers,
    importance: Floats,
    always_shared: float,
    needed: float,
    totals: Floats,
) -> None:
    """Gower's rule for gaps: divide by the importance of the columns that both cases have.

    `columns` are those with gaps. If two cases share less than `needed`, the shortfall counts as wholly different,
    and cases that share nothing are at 1. Cases with the same cells and the same gaps are always at 0.
    """
    shared = np.empty(values.shape[1])
    for anchor in range(len(anchors)):
        shared[:] = always_shared
        for column in columns:
            if not np.isnan(anchors[anchor, column]):
                cells, weight = values[column], importance[column]
                for j in range(len(shared)):
                    shared[j] += weight if cells[j] == cells[j] else 0.0
        total = totals[anchor]
        if always_shared > 0 and always_shared >= needed:  # The usual case, as vector instructions.
            for j in range(len(shared)):
                total[j] /= shared[j]
            continue
        for j in range(len(shared)):
            if shared[j] > 0 and shared[j] >= needed:
                total[j] /= shared[j]
            elif total[j] > 0 or _gaps_differ(anchors[anchor], values[:, j], columns, importance):
                total[j] = (total[j] + (needed - shared[j])) / needed if shared[j] > 0 else 1.0


@inlined
def _gaps_differ(first: Floats, second: Floats, columns: Integers, importance: Floats) -> bool:
    for column in columns:  # noqa: SIM110 (Numba has no `any` over a generator.)
        if importance[column] > 0 and np.isnan(first[column]) != np.isnan(second[column]):
            return True
    return False


@kernel
def _compare(x: float, cells: Floats, comparison: int, parameter: float, tables: Floats, terms: Floats) -> None:
    if comparison == LINEAR:
        for j in range(len(cells)):
            terms[j] = _capped(cells[j], x, parameter)
    elif comparison == THRESHOLD:
        for j in range(len(cells)):
            terms[j] = 1.0 if abs(cells[j] - x) > parameter else 0.0
    elif comparison == CYCLIC:
        for j in range(len(cells)):
            way = abs(cells[j] - x)
            terms[j] = abs(way - parameter * np.rint(way / parameter))
    elif comparison == CHORD:
        for j in range(len(cells)):
            way = abs(cells[j] - x)
            arc = abs(way - parameter * np.rint(way / parameter))  # Through the arc, equal ways stay exactly equal.
            terms[j] = parameter / np.pi * np.sin(arc * np.pi / parameter)
    elif comparison == RELATIVE:
        for j in range(len(cells)):
            terms[j] = abs(cells[j] - x) / _larger(abs(cells[j]) + abs(x), 5e-324)
    else:
        first, size = int(parameter) + 1, tables[int(parameter)]
        for j in range(len(cells)):
            known = x < size and cells[j] < size  # A category that the table lacks is equal or not.
            terms[j] = tables[first + int(x * size + cells[j])] if known else 1.0 * (cells[j] != x)


@inlined
def _capped(x: float, y: float, cap: float) -> float:
    difference = abs(x - y)
    return difference if difference < cap else cap


@inlined
def _larger(x: float, y: float) -> float:
    return x if x > y else y
