"""The one place where distances and outcome gaps are rounded, and so where ties are decided.

Equal distances can differ in their last bits, depending on units and column order. A key keeps 32 of the 52 bits of
mantissa, rounded to nearest. The bits of a float that is not negative rise with it, so keys are plain integers.
"""

from typing import Any

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.jit import inlined

_DROPPED_BITS = 20
_HALF = 1 << (_DROPPED_BITS - 1)
BEYOND_ALL_KEYS = 1 << 62


def order_keys(separations: Floats) -> Integers:
    """Keys for separations or outcome gaps, in an array of the same shape. Compare these, never the floats."""
    return (np.ascontiguousarray(separations, dtype=np.float64).view(np.int64) + _HALF) >> _DROPPED_BITS


def keys_in_place(separations: Floats) -> Integers:
    """Like `order_keys`, but quicker, because it uses up the array."""
    keys = np.ascontiguousarray(separations, dtype=np.float64).view(np.int64)
    keys += _HALF
    keys >>= _DROPPED_BITS
    return keys


@inlined
def key_of_bits(bits: int) -> int:
    """Inside a kernel: the key of a float, given as the integer with the same bits."""
    return (bits + _HALF) >> _DROPPED_BITS


@inlined
def rounded(separation: float) -> float:
    """Inside a kernel: the float in the middle of those that have this one's key."""
    bits: Any = np.float64(separation).view(np.int64)
    return np.int64(key_of_bits(bits) << _DROPPED_BITS).view(np.float64)
