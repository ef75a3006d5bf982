"""What the counting kernels read and write, and the neighbours' vote that both cast."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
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
    """One entry an anchor. A tied pair is half wrong. `vote` is the k-NN credit, or for numbers the prediction."""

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
def neighbours_vote(keys: Integers, near: Integers, edge: int, anchor: int, cases: SortedCases, votes: Floats) -> float:
    """Leave-one-out k-NN. `near` lists other cases, among them all up to `edge`, the key of the last voter.

    Cases tied at the edge share the votes that remain, and classes tied for the lead share the credit, so that the
    order of the rows does not matter. `votes` is all zero before and after.
    """
    voters, inside, tied = min(VOTERS, len(keys) - 1), 0, 0
    for j in near:
        inside += keys[j] < edge
        tied += keys[j] == edge
    codes, total, most, leaders = cases.codes, 0.0, 0.0, 0
    for j in near:
        share = tied if keys[j] < edge else (voters - inside) * (keys[j] == edge)  # Whole numbers, so ties are exact.
        if len(cases.numbers):
            total += share / (voters * tied) * cases.numbers[codes[j]]
        else:
            votes[codes[j]] += share
            most = max(most, votes[codes[j]])
    if len(cases.numbers):
        return total
    leads = votes[codes[anchor]] == most
    for j in near:
        leaders += votes[codes[j]] == most
        votes[codes[j]] = 0.0
    return leads / leaders
