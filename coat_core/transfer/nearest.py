"""Line up the training cases from the nearest to the farthest, for a block of queries at a time."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.inversions.ranks import HIDDEN, Counters, Ranks, fill_order, rank_rows
from coat_core.jit import kernel
from coat_core.measures.keys import keys_in_place


class Lines(NamedTuple):
    """For each query, the outcome `codes` of the cases in order, and at the start of a run of ties, where it `stops`.

    A query may see the first `lengths` cases of its line, and the first `duplicates` are at distance 0.
    """

    codes: Counters
    stops: Counters
    lengths: Integers
    duplicates: Integers


def lined_up(separations: Floats, codes: Integers, hidden: Flags | None = None) -> Lines:
    """The `separations` of queries × cases are used up. The `hidden` cases of a row come last."""
    keys = keys_in_place(separations)
    if hidden is not None:
        np.putmask(keys, hidden, HIDDEN)
    lengths, duplicates = np.empty((2, len(keys)), np.int64)
    ranks = rank_rows(keys)
    _line_up(keys, ranks, codes, lengths, duplicates, *np.empty((2, len(codes)), np.uint32))
    return Lines(*ranks, lengths, duplicates)


@kernel
def _line_up(
    keys: Integers,
    ranks: Ranks,
    codes: Integers,
    lengths: Integers,
    duplicates: Integers,
    order: Counters,
    filled: Counters,
) -> None:
    """Replace the two arrays of `ranks` by the codes and the stops."""
    for row in range(len(keys)):
        fill_order(ranks.smaller[row], order, filled)
        nearest, farthest = order[0], order[len(codes) - 1]
        duplicates[row] = ranks.not_larger[row, nearest] if keys[row, nearest] == 0 else 0
        lengths[row] = ranks.smaller[row, farthest] if keys[row, farthest] == HIDDEN else len(codes)
        for place in range(len(codes)):
            ranks.not_larger[row, place] = filled[place]
            ranks.smaller[row, place] = codes[order[place]]
