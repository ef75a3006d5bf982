"""What the counting kernels read and write, and the neighbours' vote that both cast."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.ranks import Counters
from coat_core.jit import kernel

VOTERS = 5


class SortedCases(NamedTuple):
    """The cases in order of outcome: those of level k are `bounds[k]` to `bounds[k + 1]`.

    A case counts `weights` times, equally within a level. `numbers` are the levels' values, or empty for classes.
    """

    codes: Integers
    bounds: Integers
    weights: Floats
    numbers: Floats
    horizon: int


class AnchorCounts(NamedTuple):
    """One entry an anchor. A tied pair is half wrong.

    `vote` is the k-NN credit, or for numbers the prediction. It is NaN for an anchor that may see no other case.
    """

    gamma: Integers
    bound: Integers
    wrong: Floats
    comparable: Floats
    local_wrong: Floats
    local_comparable: Floats
    vote: Floats


def new_anchor_counts(anchors: int) -> AnchorCounts:
    return AnchorCounts(*np.zeros((2, anchors), np.int64), *np.zeros((5, anchors)))


class Nearest(NamedTuple):
    """For each anchor of a block, `lengths` cases that include its nearest: their outcomes, and their ranks."""

    lengths: Integers
    codes: Counters
    smaller: Counters
    not_larger: Counters


@kernel
def neighbours_vote(nearest: Nearest, own: Integers, numbers: Floats, votes: Floats, results: Floats) -> None:
    """Leave-one-out k-NN for a block of anchors, whose outcome codes are `own`.

    Cases tied with the last voter share the votes that remain, and classes tied for the lead share the credit, so that
    the order of the rows does not matter. `votes` has a cell for each class, and is all zero before and after.
    """
    lengths, codes, smaller, not_larger = nearest
    for row in range(len(own)):
        voters, tied = min(VOTERS, lengths[row]), 1
        for j in range(lengths[row]):
            if smaller[row, j] < voters < not_larger[row, j]:
                tied = not_larger[row, j] - smaller[row, j]
        total, most, leaders = 0.0, 0.0, 0
        for j in range(lengths[row]):
            if smaller[row, j] < voters:
                share = tied if not_larger[row, j] <= voters else voters - smaller[row, j]  # Whole, so ties are exact.
                if len(numbers):
                    total += share / (voters * tied) * numbers[codes[row, j]]
                else:
                    votes[codes[row, j]] += share
                    most = max(most, votes[codes[row, j]])
        if not len(numbers):
            leads = votes[own[row]] == most
            for j in range(lengths[row]):
                leaders += votes[codes[row, j]] == most
                votes[codes[row, j]] = 0.0
            total = leads / leaders
        results[row] = total if voters else np.nan
