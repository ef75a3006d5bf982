"""Count the inversions of any outcome from its gaps: numbers, ordered classes, or classes under groups and time.

The cases that an anchor may see are visited from the smallest outcome gap to the largest. Running sums over their
ranks by distance say how many of those already visited are nearer.
"""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.inversions.counts import AnchorCounts, SortedCases, neighbours_vote
from coat_core.inversions.ranks import Counters, Ranker, new_ranker, rank_among
from coat_core.inversions.running_sums import add_at, clear_sums, new_sums, sum_below
from coat_core.jit import kernel, signed, unsigned
from coat_core.measures.keys import key_of_bits


class PairMemory(NamedTuple):
    """Working memory for `count_pairs`, which also leaves its results for each case in `wrong` and `same_gap`."""

    by_key: Ranker
    by_gap: Ranker
    wrong: Floats
    same_gap: Floats
    visits: Counters
    filled: Counters
    sums: Floats
    nearer: Floats
    visited_at: Floats


class SeenCases(NamedTuple):
    """Working memory for `count_graded`: the cases that one anchor may see, and a cell for each class and group."""

    cases: Integers
    codes: Integers
    weights: Floats
    votes: Floats
    group_weights: Floats


def new_pair_memory(size: int) -> PairMemory:
    wrong, same_gap, nearer, visited_at = np.empty((4, size + 1))
    visits, filled = np.empty((2, size), np.uint32)
    return PairMemory(
        new_ranker(size), new_ranker(size), wrong, same_gap, visits, filled, new_sums(size), nearer, visited_at
    )


def new_seen_cases(size: int, levels: int) -> SeenCases:
    return SeenCases(*np.empty((2, size), np.int64), np.empty(size), np.zeros(levels), np.empty(size))


@kernel
def count_graded(
    bits: tuple[Integers, Integers],
    allowed: Flags,
    first_anchor: int,
    cases: SortedCases,
    groups: Integers,
    memory: tuple[SeenCases, PairMemory],
    counts: AnchorCounts,
    roles: Floats,
) -> None:
    """`bits` holds the separations and the outcome gaps of consecutive anchors, viewed as integers, and is used up.

    `roles[0]` gains each case's wrong pairs as the intruder or the displaced case, and `roles[1]` its comparable ones.
    With `groups`, numbered from 0 without holes, two cases of one group get half of their pair each. The sum over a
    group then counts each pair once, as the jackknife needs.
    """
    (seen, codes, weights, votes, group_weights), pairs = memory
    for row in range(len(allowed)):
        keys, gaps, anchor = bits[0][row], bits[1][row], first_anchor + row
        size = duplicates = different = 0
        for j in range(len(keys)):
            if allowed[row, j] and j != anchor:
                at, key, gap = unsigned(size), key_of_bits(keys[j]), key_of_bits(gaps[j])
                seen[at], codes[at], weights[at], keys[at], gaps[at] = j, cases.codes[j], cases.weights[j], key, gap
                different += gap > 0
                duplicates += (gap > 0) & (key == 0)  # Such a case displaces the anchor itself.
                size += 1
        gamma, bound, wrong, comparable, local_wrong, local_comparable = count_pairs(
            keys[:size], gaps[:size], weights, cases.horizon, pairs
        )
        weight, everyone, by_key = cases.weights[anchor], pairs.nearer[size], pairs.by_key
        counts.gamma[row], counts.bound[row] = gamma + duplicates, bound + different
        counts.wrong[row], counts.comparable[row] = weight * wrong, weight * comparable
        counts.local_wrong[row], counts.local_comparable[row] = local_wrong, local_comparable
        counts.vote[row] = neighbours_vote(
            codes[:size], by_key.smaller, by_key.not_larger, cases.codes[anchor], cases.numbers, votes
        )
        for j in range(size):
            roles[0, unsigned(seen[j])] += weight * pairs.wrong[j]
            roles[1, unsigned(seen[j])] += weight * (everyone - pairs.same_gap[j])
        if not len(groups):
            continue

        # Ordered by group first, two cases of different groups are never inverted. So this counts within groups.
        for j in range(len(groups)):
            group_weights[j] = 0.0
        for j in range(size):
            group = groups[unsigned(seen[j])]
            keys[j], gaps[j] = (group + 1) * size + by_key.smaller[j], (group + 1) * size + pairs.by_gap.smaller[j]
            group_weights[unsigned(group)] += weights[j]
        count_pairs(keys[:size], gaps[:size], weights, cases.horizon, pairs)
        for j in range(size):
            case = unsigned(seen[j])
            roles[0, case] -= weight * pairs.wrong[j] / 2
            roles[1, case] -= weight * (group_weights[unsigned(groups[case])] - pairs.same_gap[j]) / 2


@kernel
def count_pairs(
    keys: Integers, gaps: Integers, weights: Floats, horizon: int, memory: PairMemory
) -> tuple[int, int, float, float, float, float]:
    """Compare all pairs of some cases, given the keys of their distances and of their outcome gaps to one anchor.

    Return the first six numbers of `AnchorCounts`. Γ and the local counts have a meaning only if all weights are 1.
    Each case's wrong pairs stay in the memory, with the total weight of the cases that have the same gap.
    """
    by_key, by_gap, wrong_of, same_gap, visits, filled, sums, nearer, visited_at = memory
    size, places, ends = len(keys), by_key.smaller, by_key.not_larger
    rank_among(keys, keys, by_key)
    rank_among(gaps, gaps, by_gap)
    clear_sums(sums, size)
    for j in range(size + 1):
        nearer[j] = visited_at[j] = 0.0
    for j in range(size):
        filled[j] = j
    for j in range(size):
        visits[filled[by_gap.smaller[j]]] = j
        filled[by_gap.smaller[j]] += 1
        nearer[ends[j]] += weights[j]
    everyone = 0.0
    for place in range(size + 1):
        nearer[place] = everyone = everyone + nearer[place]

    start = visited_far = bound = 0
    visited = gamma = wrong = comparable = local_wrong = local_comparable = 0.0
    while start < size:
        stop, together, far, below = signed(by_gap.not_larger[visits[unsigned(start)]]), 0.0, 0, 0.0
        for visit in range(start, stop):  # The cases with one gap intrude on the farther ones among those visited.
            j = visits[unsigned(visit)]
            below = sum_below(sums, size, signed(places[j]))
            wrong_of[j] = displaced = visited - below - visited_at[places[j]] / 2
            gamma += visited - below
            wrong += weights[j] * displaced
            local_wrong += displaced * (places[j] < horizon)
            together += weights[j]
            far += places[j] >= horizon
        for visit in range(start, stop):
            j = visits[unsigned(visit)]
            add_at(sums, size, signed(places[j]), weights[j])
            visited_at[places[j]] += weights[j]
        for visit in range(start, stop):  # The nearer cases that are still to be visited intrude on them.
            j = visits[unsigned(visit)]
            if stop - start > 1:
                below = sum_below(sums, size, signed(places[j]))
            wrong_of[j] += (nearer[places[j]] + nearer[ends[j]] - visited_at[places[j]]) / 2 - below
            same_gap[j] = together
        comparable += together * visited
        local_comparable += (stop - start) * start - far * visited_far
        bound += (stop - start) * start
        visited, visited_far, start = visited + together, visited_far + far, stop
    return int(gamma), bound, wrong, comparable, local_wrong, local_comparable
