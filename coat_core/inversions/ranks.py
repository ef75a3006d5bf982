"""Rank keys among other keys without sorting them.

The reference keys are spread over buckets by value, a few to a bucket. A key's rank is then the start of its bucket,
plus one vector comparison with the keys there. Keys grow like the logarithm of the distance, so buckets of equal width
suit most data. A bucket that ties or clusters have crowded is sorted, and searched by halving.

Python calls the kernel for a block of rows at a time. Numba would compile it again for each kernel that called it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Integers
from coat_core.inversions.window import WINDOW, count_in_window
from coat_core.jit import expanded, inlined, kernel, signed, unsigned
from coat_core.measures.keys import BEYOND_ALL_KEYS, key_of_bits

HIDDEN = BEYOND_ALL_KEYS >> 1
"""The key of a case that an anchor may not see. It is above every real key, so it changes no other rank."""

_BUCKETS_A_KEY = 3  # At most. The width of a bucket is a power of two, so there can be half as many.
_SAMPLED_KEYS = 48
_SORTED_BY_INSERTION = 16
_TILE = 128

Counters = NDArray[np.uint32]
Grid = tuple[int, int, int]
"""Where the buckets begin, the logarithm of their width, and the last bucket."""


class Ranks(NamedTuple):
    """For each key, how many reference keys of its row are smaller, and how many are not larger."""

    smaller: Counters
    not_larger: Counters


def rank_rows(
    keys: Integers,
    references: tuple[Integers, Integers] | None = None,
    lengths: Integers | None = None,
    memory: Counters | None = None,
    from_bits: bool = False,
) -> Ranks:
    """Rank the keys of each row among the same row's keys from `references[0][row]` to `references[1][row]`.

    With `lengths`, only that many keys of each row are ranked. By default, they are ranked among themselves.
    The results go in `memory`, if it is given. With `from_bits`, the array holds the bits of separations, and each
    row is turned into keys just before it is ranked, which spares a pass over memory.
    """
    rows, size = keys.shape
    lengths = np.full(rows, size) if lengths is None else lengths
    references = references or (np.zeros(rows, np.int64), lengths)
    ranks = Ranks(*(np.empty((2, rows, size), np.uint32) if memory is None else memory))
    starts = np.empty(2 * (_BUCKETS_A_KEY * size + 8), np.uint32)
    _rank_rows(keys, from_bits, references, lengths, *ranks, starts, *np.empty((3, size + WINDOW), np.int64))
    return ranks


@inlined
def fill_order(smaller: Counters, order: Counters, filled: Counters) -> None:
    """Inside a kernel: list the positions of one row's keys in `order`, from the smallest key to the largest.

    The keys must have been ranked among themselves. At each rank, `filled` is left with the end of that rank's run.
    """
    for j in range(len(smaller)):
        filled[j] = j
    for j in range(len(smaller)):
        rank = smaller[j]
        order[filled[rank]] = j
        filled[rank] += 1


@kernel
def _rank_rows(
    all_keys: Integers,
    from_bits: bool,
    references: tuple[Integers, Integers],
    lengths: Integers,
    all_smaller: Counters,
    all_not_larger: Counters,
    starts: Counters,
    grouped: Integers,
    spare: Integers,
    crowded: Integers,
) -> None:
    for row in range(len(all_keys)):
        if not lengths[row]:
            continue
        keys, smaller, not_larger = all_keys[row], all_smaller[row], all_not_larger[row]
        for j in range(len(keys) if from_bits else 0):
            keys[j] = key_of_bits(keys[j])
        first, count = references[0][row], references[1][row] - references[0][row]
        for j in range(count):
            grouped[j] = keys[unsigned(first + j)]
        for j in range(WINDOW):
            grouped[unsigned(count + j)] = BEYOND_ALL_KEYS
        grid, largest = _spread(grouped, count, starts, spare, smaller, crowded)
        _look_up(keys, lengths[row], grouped, count, largest, grid, starts, spare, smaller, not_larger)


@expanded
def _spread(
    grouped: Integers, count: int, starts: Counters, spare: Integers, buckets: Counters, crowded: Integers
) -> tuple[Grid, int]:
    """Rearrange the first `count` keys of `grouped` bucket by bucket. Return the grid of buckets and the largest key.

    Each crowded bucket is then spread over its own range, again and again, until it is sorted. `crowded` is the stack
    of ranges that wait for this. The first half of `starts` keeps where the first buckets start, and the second half
    serves the later spreads: `table` says which half is in use.
    """
    crowded[0], crowded[1], waiting, table = 0, count, 2, 0
    grid, largest = (0, 0, 0), 0
    while waiting:
        waiting -= 2
        start, size = crowded[waiting], crowded[waiting + 1] - crowded[waiting]
        if table and size <= _SORTED_BY_INSERTION:
            _sort_by_insertion(grouped, start, start + size)
            continue
        low, high = BEYOND_ALL_KEYS, -BEYOND_ALL_KEYS
        for j in range(size):
            spare[j] = key = grouped[unsigned(start + j)]
            low, high = min(low, key), max(high, key)
        if table and low == high:
            continue
        own_grid = _grid(low, high, size) if table else _usual_grid(spare, size)
        if not table:
            grid, largest = own_grid, high
        for bucket in range(own_grid[2] + 2):
            starts[unsigned(table + bucket)] = 0
        for j in range(size):
            buckets[j] = table + _bucket(spare[j], own_grid)
        pushed, too_many = waiting, np.uint32(2 if table else WINDOW + 1)
        for j in range(size):
            bucket = buckets[j]
            starts[bucket] = members = np.uint32(starts[bucket] + 1)
            if members == too_many:
                crowded[waiting] = bucket
                waiting += 2
        for bucket in range(own_grid[2] + 2):
            starts[unsigned(table + bucket)] = start = start + signed(starts[unsigned(table + bucket)])
        for j in range(size):
            bucket = buckets[j]
            starts[bucket] = place = np.uint32(starts[bucket] - 1)
            grouped[place] = spare[j]
        for j in range(pushed, waiting, 2):  # Only now is the range of a crowded bucket known.
            crowded[j], crowded[j + 1] = starts[crowded[j]], starts[crowded[j] + 1]
        table = len(starts) // 2
    return grid, largest


@expanded
def _look_up(
    keys: Integers,
    length: int,
    grouped: Integers,
    count: int,
    largest: int,
    grid: Grid,
    starts: Counters,
    buckets: Integers,
    smaller: Counters,
    not_larger: Counters,
) -> None:
    """Rank the first `length` keys among those that `_spread` arranged.

    A tile of keys is first ranked by windows alone, which takes no branch. If that meets a crowded bucket, the tile is
    done again with care. Where crowded buckets are common, as with categories, the next tile starts with that.
    """
    among_crowds = False
    for tile in range(0, length, _TILE):
        size, lowest, counted = min(_TILE, length - tile), BEYOND_ALL_KEYS, 0
        for j in range(size):
            key = keys[unsigned(tile + j)]
            buckets[j], lowest = _bucket(key, grid), min(lowest, key)
        if lowest > largest:  # With many classes, most cases lie beyond the anchor's farthest classmate.
            for j in range(size):
                smaller[unsigned(tile + j)] = not_larger[unsigned(tile + j)] = count
            continue
        if not among_crowds:
            for j in range(size):
                at, start = unsigned(tile + j), signed(starts[unsigned(buckets[j])])
                below, up_to = count_in_window(grouped, start, keys[at], WINDOW)
                smaller[at], not_larger[at] = start + below, start + up_to
                counted |= up_to
            if not counted & WINDOW:  # No key passed a whole window, so no bucket went on beyond what was compared.
                continue
        searched = 0
        for j in range(size):
            at = unsigned(tile + j)
            key, start, stop = keys[at], signed(starts[unsigned(buckets[j])]), signed(starts[unsigned(buckets[j] + 1)])
            if stop - start <= WINDOW:
                below, up_to = count_in_window(grouped, start, key, WINDOW)
                smaller[at], not_larger[at] = start + below, start + up_to
            elif grouped[unsigned(start)] == key == grouped[unsigned(stop - 1)]:
                smaller[at], not_larger[at], searched = start, stop, searched + 1
            else:
                smaller[at] = start = _search(grouped, start, stop, key)
                not_larger[at] = _search(grouped, start, stop, key + 1)
                searched += 1
        among_crowds = searched > size // 16


@expanded
def _grid(low: int, high: int, count: int) -> Grid:
    """Buckets from `low` to `high`, with one more at each end for the keys beyond."""
    shift = 0
    while (high - low) >> shift > _BUCKETS_A_KEY * count:
        shift += 1
    return low - (1 << shift), shift, ((high - low) >> shift) + 2


@expanded
def _usual_grid(keys: Integers, count: int) -> Grid:
    """A grid around a sample of the keys. Zeros and outliers would stretch it, and can go in the two end buckets."""
    low, high = HIDDEN, 0
    for j in range(0, count, count // _SAMPLED_KEYS + 1):
        key = keys[unsigned(j)]
        if 0 < key < HIDDEN:
            low, high = min(low, key), max(high, key)
    low = min(low, high)
    return _grid(low - (high - low) // 3, high + (high - low) // 8, count)


@expanded
def _bucket(key: int, grid: Grid) -> int:
    origin, shift, last = grid
    return min(max(key - origin, 0) >> shift, last)


@expanded
def _sort_by_insertion(keys: Integers, start: int, stop: int) -> None:
    for j in range(start + 1, stop):
        key, place = keys[unsigned(j)], j
        while place > start and keys[unsigned(place - 1)] > key:
            keys[unsigned(place)] = keys[unsigned(place - 1)]
            place -= 1
        keys[unsigned(place)] = key


@expanded
def _search(ordered: Integers, start: int, stop: int, key: int) -> int:
    """The first position from `start` to `stop` whose key is not smaller than this one."""
    if ordered[unsigned(stop - 1)] < key:
        return stop
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (ordered[unsigned(start + half - 1)] < key)
        size -= half
    return start
