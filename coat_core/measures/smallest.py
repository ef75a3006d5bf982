"""Pick the smallest separations of each row, in order. Among equal ones, the earlier come first."""

import numpy as np

from coat_core.arrays import Integers
from coat_core.jit import inlined, kernel, unsigned
from coat_core.measures.keys import BEYOND_ALL_KEYS, key_of_bits

_INFINITY = int(np.array(np.inf).view(np.int64))
_FEW = 16  # Up to so many neighbours, a first bound saves less than it costs.
_CHUNK = 16  # Cells that are skipped together if none is near.
_LANES_A_NEIGHBOUR = 4  # The first bound then lets in a sixth more cells than are wanted.
_BUCKETS_A_KEY = 2  # With fewer, more keys share a bucket. With more, clearing the buckets costs more than it saves.


@kernel
def smallest(bits: Integers, count: int) -> Integers:
    """For each row of separations, given by their bits, the columns of the `count` smallest finite ones, or −1."""
    chosen = np.full((len(bits), count), -1)
    keys = np.empty(3 * count + 2 * _CHUNK, np.int64)
    columns = np.empty(len(keys), np.int64)
    spare = np.empty((3, len(keys)), np.int64)
    starts = np.empty(_BUCKETS_A_KEY * len(keys) + 1, np.int64)
    minima = np.empty(_LANES_A_NEIGHBOUR * count, np.int64)
    for row in range(len(bits) if count else 0):
        cells = bits[row]
        edge = key_of_bits(_INFINITY)
        if count > _FEW and len(cells) >= len(minima):
            edge = min(edge, key_of_bits(_upper_bound(cells, count, minima)) + 1)
        filled = 0
        for start in range(0, len(cells), _CHUNK):
            stop = min(start + _CHUNK, len(cells))
            nearer = False
            for column in range(unsigned(start), unsigned(stop)):
                nearer |= key_of_bits(cells[column]) < edge
            if nearer:
                for column in range(unsigned(start), unsigned(stop)):  # Writing every cell is quicker than asking.
                    key = key_of_bits(cells[column])
                    keys[unsigned(filled)] = key
                    columns[unsigned(filled)] = column
                    filled += key < edge
            if filled + _CHUNK > len(keys) or stop == len(cells):
                _sort(keys[:filled], columns, spare, starts)
                filled = min(filled, count)
                edge = keys[count - 1] if filled == count else edge
        for place in range(filled):
            chosen[row, place] = columns[place]
    return chosen


@inlined
def _sort(keys: Integers, columns: Integers, spare: Integers, starts: Integers) -> None:
    """A stable sort of both by the keys: a bucket sort, whose few remaining faults an insertion sort mends."""
    low = BEYOND_ALL_KEYS
    high = 0
    for i in range(len(keys)):
        low = min(low, keys[i] if keys[i] else BEYOND_ALL_KEYS)  # A key of 0 lies far below all others.
        high = max(high, keys[i])
    buckets = _BUCKETS_A_KEY * len(keys)
    scale = (buckets - 1) / max(high - low, 1)

    starts[: buckets + 1] = 0
    for i in range(len(keys)):
        bucket = int(max(keys[i] - low, 0) * scale)
        spare[0, i], spare[1, i], spare[2, i] = keys[i], columns[i], bucket
        starts[unsigned(bucket + 1)] += 1
    total = 0
    for bucket in range(buckets):
        total += starts[bucket]
        starts[bucket] = total
    for i in range(len(keys)):
        own = unsigned(spare[2, i])
        place = unsigned(starts[own])
        starts[own] += 1
        keys[place], columns[place] = spare[0, i], spare[1, i]

    for i in range(1, len(keys)):
        key, column = keys[i], columns[i]
        j = i
        while j > 0 and keys[unsigned(j - 1)] > key:
            keys[unsigned(j)], columns[unsigned(j)] = keys[unsigned(j - 1)], columns[unsigned(j - 1)]
            j -= 1
        keys[unsigned(j)], columns[unsigned(j)] = key, column


@inlined
def _upper_bound(cells: Integers, count: int, minima: Integers) -> int:
    """A value that at least `count` of the cells do not exceed, and not many more. Few cells then need sorting.

    The cells are dealt out to lanes. Each lane's minimum is a cell of its own, so a bisection among those will do.
    """
    lanes = len(minima)
    minima[:] = _INFINITY
    for start in range(0, len(cells) - lanes + 1, lanes):
        dealt = cells[start : start + lanes]
        for lane in range(lanes):
            minima[lane] = min(minima[lane], dealt[lane])
    low, high = _INFINITY, 0
    for lane in range(lanes):
        low = min(low, minima[lane])
        high = max(high, minima[lane])
    while key_of_bits(low) < key_of_bits(high):
        middle = low + (high - low) // 2
        within = 0
        for lane in range(lanes):
            within += minima[lane] <= middle
        if within < count:
            low = middle + 1
        elif within <= count + count // 8:
            return middle
        else:
            high = middle
    return high
