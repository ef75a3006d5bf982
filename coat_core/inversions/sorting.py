"""Sort keys by spreading them over buckets, and find any key's place among them in a few steps.

Keys grow like the logarithm of the distance, so even buckets suit most data. A bucket that ties or clusters have
crowded is spread again on its own range, and searched by halving.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Integers
from coat_core.inversions.window import WINDOW, smaller_in_window
from coat_core.jit import inlined, kernel
from coat_core.measures.keys import BEYOND_ALL_KEYS

_BUCKETS_A_KEY = 4
_CROWDED = 24
_GLANCE = 48

# Indexing with unsigned numbers spares the test for a negative index.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)
Counters = NDArray[np.uint32]


class Sorter(NamedTuple):
    """Working memory. After `sort_keys`, `ordered` holds the keys and `starts` where each bucket begins."""

    ordered: Integers
    starts: Counters
    buckets: Counters
    spare_keys: Integers
    spare_starts: Counters
    crowded: Integers


def new_sorter(capacity: int) -> Sorter:
    counters = _BUCKETS_A_KEY * capacity + 8
    return Sorter(
        np.empty(capacity + WINDOW, np.int64),
        np.empty(counters, np.uint32),
        np.empty(capacity, np.uint32),
        np.empty(capacity, np.int64),
        np.empty(counters, np.uint32),
        np.empty(2 * (capacity // _CROWDED + 2), np.int64),
    )


@kernel
def sort_keys(keys: Integers, sorter: Sorter) -> tuple[int, int, int]:
    """Sort order keys into `sorter.ordered`, followed by keys beyond all others. Return the grid for `place_of`."""
    ordered, crowded, count = sorter.ordered, sorter.crowded, len(keys)
    # A glance at the keys sets the range: zeros and outliers would stretch it, and can go in the end buckets.
    low, high = BEYOND_ALL_KEYS, 0
    for j in range(0, count, max(count // _GLANCE, 1)):
        low, high = min(low, keys[j] if keys[j] else low), max(high, keys[j])
    low = min(low, high)
    grid = _grid(low - (high - low) // 3, high + (high - low) // 8, count)
    waiting = _spread(keys, ordered, signed(0), grid, sorter.starts, sorter, signed(0))
    while waiting:
        waiting -= 2
        start, stop = crowded[waiting], crowded[waiting + 1]
        spare = sorter.spare_keys[: stop - start]
        low, high = BEYOND_ALL_KEYS, 0
        for j in range(len(spare)):
            spare[j] = ordered[unsigned(start + j)]
            low, high = min(low, spare[j]), max(high, spare[j])
        if low < high:
            waiting = _spread(spare, ordered, start, _grid(low, high, len(spare)), sorter.spare_starts, sorter, waiting)
    _finish_by_insertion(ordered[:count])
    for j in range(WINDOW):
        ordered[count + j] = BEYOND_ALL_KEYS
    return grid


@inlined
def place_of(key: int, ordered: Integers, starts: Counters, grid: tuple[int, int, int]) -> int:
    """How many of the sorted keys are smaller than this one."""
    bucket = _bucket(key, grid)
    place = signed(starts[unsigned(bucket)])
    smaller_keys = smaller_in_window(ordered, place, key)
    place += smaller_keys
    if smaller_keys == WINDOW:
        stop = signed(starts[unsigned(bucket + 1)])
        while place < stop:
            middle = (place + stop) >> 1
            smaller = ordered[unsigned(middle)] < key
            place, stop = middle + 1 if smaller else place, stop if smaller else middle
    return place


@kernel
def _grid(low: int, high: int, count: int) -> tuple[int, int, int]:
    """The origin, the shift and the last bucket. Bucket 0 takes the keys below `low`."""
    shift = 0
    while (high - low) >> shift >= _BUCKETS_A_KEY * max(count, 1):
        shift += 1
    return low - (1 << shift), shift, ((high - low) >> shift) + 2


@inlined
def _bucket(key: int, grid: tuple[int, int, int]) -> int:
    return min(max(key - grid[0], 0) >> grid[1], grid[2])


@kernel
def _spread(
    keys: Integers,
    ordered: Integers,
    offset: int,
    grid: tuple[int, int, int],
    starts: Counters,
    sorter: Sorter,
    waiting: int,
) -> int:
    """A counting sort by bucket. Crowded buckets go on a stack, whose new height is returned."""
    buckets, crowded = sorter.buckets, sorter.crowded
    for bucket in range(grid[2] + 2):
        starts[bucket] = 0
    for j in range(len(keys)):
        buckets[j] = _bucket(keys[j], grid)
    for j in range(len(keys)):
        starts[buckets[j]] += 1
    end = offset
    for bucket in range(grid[2] + 2):
        size = signed(starts[bucket])
        end += size
        starts[bucket] = end
        if size > _CROWDED:
            crowded[waiting], crowded[waiting + 1] = end - size, end
            waiting += 2
    for j in range(len(keys)):
        place = starts[buckets[j]] - np.uint32(1)
        starts[buckets[j]] = place
        ordered[unsigned(place)] = keys[j]
    return waiting


@kernel
def _finish_by_insertion(ordered: Integers) -> None:
    """Keys are at most a few places from home. The four largest so far stay in registers, so such steps take no branch.

    They are held as floats, which is exact for keys, because the compiler would turn integer minima into branches.
    """
    k0 = k1 = k2 = k3 = home = -1.0
    for j in range(len(ordered) + 4):
        key = float(ordered[unsigned(j)]) if j < len(ordered) else np.inf
        leaving = _lower(k0, key)
        k0, k1 = _higher(k0, _lower(k1, key)), _higher(k1, _lower(k2, key))
        k2, k3 = _higher(k2, _lower(k3, key)), _higher(k3, key)
        if j >= 4:
            place = j - 4
            if leaving < home:
                while place > 0 and ordered[unsigned(place - 1)] > leaving:
                    ordered[unsigned(place)] = ordered[unsigned(place - 1)]
                    place -= 1
            ordered[unsigned(place)], home = leaving, _higher(home, leaving)


@inlined
def _lower(x: float, y: float) -> float:
    return x if x < y else y


@inlined
def _higher(x: float, y: float) -> float:
    return x if x > y else y
