"""Running sums for kernels: add an amount at a place, and ask for the total at all lower places.

This does the job of a Fenwick tree with 16 branches instead of two. The sums have a row for each hexadecimal digit of
a place, where a cell holds the total of the lower digits. An addition is then one vector instruction a row, and a
question one load a row, and neither has a branch that the processor could guess wrongly.
"""

import numpy as np

from coat_core.inversions.window import LANES, add_after_lane
from coat_core.jit import inlined, signed, unsigned

_DIGIT_BITS = LANES.bit_length() - 1
_FEWEST_DIGITS = 3  # `add_at` does this many rows without a loop.
_CACHE_LINE = 64


def new_sums(places: int, dtype: type = np.float64) -> np.ndarray:
    """Zero sums over the places from 0 to `places`. They start at a cache line, so that no vector straddles two."""
    digits, width = max(len(f"{places:x}"), _FEWEST_DIGITS), (places // LANES + 1) * LANES
    memory: np.ndarray = np.zeros(digits * width + _CACHE_LINE, dtype)
    return memory[-memory.ctypes.data % _CACHE_LINE // memory.itemsize :][: digits * width].reshape(digits, width)


@inlined
def clear_sums(sums: np.ndarray) -> None:
    for digit in range(len(sums)):
        for cell in range(((sums.shape[1] - 1) >> (_DIGIT_BITS * digit) | (LANES - 1)) + 1):
            sums[digit, cell] = 0


@inlined
def sum_below(sums: np.ndarray, place: int) -> float:
    total: float = sums[0, unsigned(place)]
    for digit in range(1, len(sums)):
        total += sums[digit, unsigned(place >> (_DIGIT_BITS * digit))]
    return total


@inlined
def add_at(sums: np.ndarray, place: int, amount: float) -> float:
    """Add the amount, and return `sum_below` for the same place, which costs little on the way."""
    total = (
        _add_in_row(sums, signed(0), place, amount)
        + _add_in_row(sums, signed(1), place, amount)
        + _add_in_row(sums, signed(2), place, amount)
    )
    for digit in range(_FEWEST_DIGITS, len(sums)):
        total += _add_in_row(sums, digit, place, amount)
    return total


@inlined
def _add_in_row(sums: np.ndarray, digit: int, place: int, amount: float) -> float:
    cell = place >> (_DIGIT_BITS * digit)
    below: float = sums[digit, unsigned(cell)]
    add_after_lane(sums, digit * sums.shape[1] + (cell & -LANES), cell & (LANES - 1), amount)
    return below
