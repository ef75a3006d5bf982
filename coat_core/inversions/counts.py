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


@kernel
def neighbours_vote(
    codes: Integers, smaller: Counters, not_larger: Counters, own: int, numbers: Floats, votes: Floats
) -> float:
    """Leave-one-out k-NN, from the outcome codes and the ranks by distance of some cases that include the nearest.

    Cases tied with the last voter share the votes that remain, and classes tied for the lead share the credit, so that
    the order of the rows does not matter. `votes` has a cell for each class, and is all zero before and after.
    """
    voters, tied = min(VOTERS, len(codes)), 1
    for j in range(len(codes)):
        if smaller[j] < voters < not_larger[j]:
            tied = not_larger[j] - smaller[j]
    total, most, leaders = 0.0, 0.0, 0
    for j in range(len(codes)):
        if smaller[j] < voters:
            share = tied if not_larger[j] <= voters else voters - smaller[j]  # Whole numbers keep ties exact.
            if len(numbers):
                total += share / (voters * tied) * numbers[codes[j]]
            else:
                votes[codes[j]] += share
                most = max(most, votes[codes[j]])
    if len(numbers) or not voters:
        return total if voters else np.nan
    leads = votes[own] == most
    for j in range(len(codes)):
        if smaller[j] < voters:
            leaders += votes[codes[j]] == most
            votes[codes[j]] = 0.0
    return leads / leaders
