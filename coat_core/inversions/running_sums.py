"""Running sums for kernels: add an amount at a place, and ask for the total at all lower places.

This does the job of a Fenwick tree with 16 branches instead of two. Each level holds, for one hexadecimal digit of
the place, the total of the lower digits. An addition is then one vector instruction a level, and a question one load
a level, and neither has a branch that the processor could guess wrongly.
"""

import numpy as np

from coat_core.inversions.window import LANES, add_after_lane
from coat_core.jit import inlined, unsigned

_DIGIT_BITS = LANES.bit_length() - 1
_PADDING = 8 * LANES  # Each level is filled up to a whole vector, and there are at most eight.
_CACHE_LINE = 64


def new_sums(places: int, dtype: type = np.float64) -> np.ndarray:
    """Memory for sums over places from 0 to `places`. It starts at a cache line, so that no vector straddles two."""
    cells = places + places // (LANES - 1) + _PADDING
    memory = np.zeros(cells + _CACHE_LINE, dtype)
    return memory[-memory.ctypes.data % _CACHE_LINE // memory.itemsize :][:cells]


@inlined
def clear_sums(sums: np.ndarray, places: int) -> None:
    """Start again from zero. Later calls must name the same number of `places`, which decides the layout."""
    for cell in range(places + places // (LANES - 1) + _PADDING):
        sums[cell] = 0


@inlined
def sum_below(sums: np.ndarray, places: int, place: int) -> float:
    total, level = sums[unsigned(place)], 0
    while places >= LANES:
        level += (places | (LANES - 1)) + 1
        places, place = places >> _DIGIT_BITS, place >> _DIGIT_BITS
        total += sums[unsigned(level + place)]
    return total  # type: ignore[no-any-return]


@inlined
def add_at(sums: np.ndarray, places: int, place: int, amount: float) -> None:
    level = 0
    while places:
        add_after_lane(sums, level + (place & -LANES), place & (LANES - 1), amount)
        level += (places | (LANES - 1)) + 1
        places, place = places >> _DIGIT_BITS, place >> _DIGIT_BITS
