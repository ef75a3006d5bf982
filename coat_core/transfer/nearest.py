"""Line up the training cases from the nearest to the farthest, for a block of anchors at a time."""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.measures.keys import order_keys

CODE_BITS = 20  # A key leaves this many bits free, so one plain sort carries each case's outcome along.
CODE_MASK = (1 << CODE_BITS) - 1
MOST_LEVELS = 1 << CODE_BITS


def lined_up(separations: Floats, codes: Integers, left_out: Integers | None = None) -> Integers:
    """Each row sorted, with a case's key in the high bits and its code in the low ones.

    `left_out` names one case for each row, which is dropped from it.
    """
    packed = order_keys(separations)
    packed <<= CODE_BITS
    packed |= codes
    if left_out is not None:
        rows = np.arange(len(packed))
        packed[rows, left_out] = packed[rows, -1]
        packed = packed[:, :-1].copy()
    packed.sort(axis=1)
    return packed
