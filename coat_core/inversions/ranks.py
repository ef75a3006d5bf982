"""Rank keys among other keys without sorting them.

The reference keys are spread over buckets by value, a few to a bucket. A key's rank is then the start of its bucket,
plus one vector comparison with the keys there. Keys grow like the logarithm of the distance, so buckets of equal width
suit most data. A bucket that ties or clusters have crowded is spread again over its own range, and searched by halving.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Integers
from coat_core.inversions.window import WINDOW, count_in_window
from coat_core.jit import inlined, kernel, signed, unsigned
from coat_core.measures.keys import BEYOND_ALL_KEYS

_BUCKETS_A_KEY = 3  # At most. The width of a bucket is a power of two, so there can be half as many.
_SAMPLED_KEYS = 48
_SORTED_BY_INSERTION = 16

Counters = NDArray[np.uint32]


class Ranker(NamedTuple):
    """The results of `rank_among`, which are `smaller` and `not_larger`, and its working memory."""

    smaller: Counters
    not_larger: Counters
    grouped: Integers
    starts: Counters
    spare_keys: Integers
    spare_starts: Counters
    crowded: Integers


def new_ranker(capacity: int) -> Ranker:
    """A ranker for up to `capacity` keys, among up to as many others."""
    smaller, not_larger = np.empty((2, capacity), np.uint32)
    starts, spare_starts = np.empty((2, _BUCKETS_A_KEY * capacity + 8), np.uint32)
    grouped, spare_keys = np.empty((2, capacity + WINDOW), np.int64)
    return Ranker(smaller, not_larger, grouped, starts, spare_keys, spare_starts, np.empty(capacity + 2, np.int64))


@kernel
def rank_among(keys: Integers, reference: Integers, ranker: Ranker) -> None:
    """For each key, count the reference keys that are smaller, and those that are not larger."""
    smaller, not_larger, grouped, starts = ranker[:4]
    grid = _group(reference, ranker)
    for j in range(len(keys)):
        smaller[j] = _bucket(keys[j], grid)
    for j in range(len(keys)):
        key, bucket = keys[j], smaller[j]
        start = signed(starts[bucket])
        below, up_to = count_in_window(grouped, start, key)
        if up_to == WINDOW:  # The bucket may go on beyond the window. If so, it was crowded and has been sorted.
            stop = signed(starts[bucket + np.uint32(1)])
            start = _search(grouped, start, stop, key) if below == WINDOW else start
            below, up_to = count_in_window(grouped, start, key)
            up_to = _search(grouped, start, stop, key + 1) - start if up_to == WINDOW else up_to
        smaller[j], not_larger[j] = start + below, start + up_to


@inlined
def _bucket(key: int, grid: tuple[int, int, int]) -> int:
    origin, shift, last = grid
    return min(max(key - origin, 0) >> shift, last)


@inlined
def _search(ordered: Integers, start: int, stop: int, key: int) -> int:
    """The first position from `start` to `stop` whose key is not smaller than this one."""
    if ordered[unsigned(stop - 1)] < key:  # This settles a bucket of equal keys at once.
        return stop
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (ordered[unsigned(start + half - 1)] < key)
        size -= half
    return start


@kernel
def _group(keys: Integers, ranker: Ranker) -> tuple[int, int, int]:
    """Put the keys in `ranker.grouped` bucket by bucket, sort the crowded buckets, and return the grid of buckets."""
    buckets, _, grouped, starts, spare_keys, spare_starts, crowded = ranker
    # A sample sets the range of the buckets. Zeros and outliers would stretch it, and can go in the two end buckets.
    low, high = BEYOND_ALL_KEYS, 0
    for j in range(0, len(keys), len(keys) // _SAMPLED_KEYS + 1):
        low, high = min(low, keys[j] if keys[j] else low), max(high, keys[j])
    low = min(low, high)
    low, high = low - (high - low) // 3, high + (high - low) // 8
    grid, waiting = _spread(keys, low, high, grouped, signed(0), starts, buckets, crowded, signed(0), signed(WINDOW))
    while waiting:
        waiting -= 2
        start, stop = crowded[waiting], crowded[waiting + 1]
        low, high = BEYOND_ALL_KEYS, -BEYOND_ALL_KEYS
        for j in range(stop - start):
            spare_keys[j] = key = grouped[unsigned(start + j)]
            low, high = min(low, key), max(high, key)
        if low == high:
            continue
        if stop - start > _SORTED_BY_INSERTION:
            waiting = _spread(
                spare_keys[: stop - start],
                low,
                high,
                grouped,
                start,
                spare_starts,
                buckets,
                crowded,
                waiting,
                signed(1),
            )[1]
            continue
        for j in range(start + 1, stop):
            key, place = grouped[unsigned(j)], j
            while place > start and grouped[unsigned(place - 1)] > key:
                grouped[unsigned(place)] = grouped[unsigned(place - 1)]
                place -= 1
            grouped[unsigned(place)] = key
    for j in range(WINDOW):
        grouped[unsigned(len(keys) + j)] = BEYOND_ALL_KEYS
    return grid


@kernel
def _spread(
    keys: Integers,
    low: int,
    high: int,
    grouped: Integers,
    offset: int,
    starts: Counters,
    buckets: Counters,
    crowded: Integers,
    waiting: int,
    room: int,
) -> tuple[tuple[int, int, int], int]:
    """Copy the keys into `grouped` from `offset` on, bucket by bucket, and note where each bucket `starts`.

    Buckets with more keys than `room` go on the stack `crowded`, which holds `waiting` numbers. Return the grid of
    buckets and the stack's new height.
    """
    shift = 0
    while (high - low) >> shift > _BUCKETS_A_KEY * len(keys):
        shift += 1
    grid = low - (1 << shift), shift, ((high - low) >> shift) + 2  # Bucket 0 takes the keys below `low`.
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
        if size > room:
            crowded[waiting], crowded[waiting + 1] = end - size, end
            waiting += 2
    for j in range(len(keys)):
        starts[buckets[j]] = place = starts[buckets[j]] - np.uint32(1)
        grouped[unsigned(place)] = keys[j]
    return grid, waiting
