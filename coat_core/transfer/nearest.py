"""Line up the training cases from the nearest to the farthest, for a block of anchors at a time."""

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.measures.keys import keys_in_place

CODE_BITS = 20  # A key leaves this many bits free, so one plain sort carries each case's outcome along.
CODE_MASK = (1 << CODE_BITS) - 1
MOST_LEVELS = 1 << CODE_BITS


def lined_up(separations: Floats, codes: Integers, hidden: Flags | None = None) -> Integers:
    """Sort each row, with a case's key in the high bits and its code in the low ones. It uses up `separations`.

    The `hidden` cases of a row come last.
    """
    packed = keys_in_place(separations)
    packed <<= CODE_BITS
    packed |= codes
    if hidden is not None:
        np.putmask(packed, hidden, np.iinfo(np.int64).max)
    packed.sort(axis=1)
    return packed
