"""Count the inversions of unordered classes.

Only the anchor's own class is sorted. The place of any other case among those says how many it displaces, and a
running sum over the places says how many intrude on each of them.
"""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, SortedCases, neighbours_vote
from coat_core.inversions.keys import BEYOND_ALL_KEYS, key_of_bits
from coat_core.inversions.sorting import ONE, THREE, TWO, Sorter, place_of, sort_keys, unsigned
from coat_core.jit import kernel


@kernel
def count_classes(
    bits: Integers, anchors: Integers, cases: SortedCases, sorter: Sorter, counts: AnchorCounts, roles: Floats
) -> None:
    """`bits` holds the anchors' separations, viewed as integers, and is used up.

    `roles` gains, for each case, the wrong pairs in which it is the intruder or the displaced case.
    """
    size, weights, ordered = bits.shape[1], cases.weights, sorter.ordered
    ties, intruders = np.empty(size + 1, np.int64), np.empty(2 * size + 2)
    near, near_keys, near_halves = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    votes = np.zeros(len(cases.bounds))
    reach = min(max(cases.horizon, VOTERS), size - 1)
    for row, anchor in enumerate(anchors):
        keys = bits[row]
        for j in range(size):
            keys[j] = key_of_bits(keys[j])
        first, last = cases.bounds[cases.codes[anchor]], cases.bounds[cases.codes[anchor] + 1]
        members, weight = last - first, weights[anchor]
        grid = sort_keys(keys[first:last], sorter)
        _count_ties(ordered[: members + 1], ties)
        intruders[: 2 * members + 2] = 0.0
        gamma = 0
        for start, stop in ((0, first), (last, size)):
            others = keys[start:stop], weights[start:stop], roles[start:stop]
            gamma += _place_intruders(others, members, weight * weight / 2, sorter, grid, ties, intruders)
        counts.gamma[row], counts.bound[row] = gamma, members * (size - members)
        counts.wrong[row] = _displace(
            keys[first:last], anchor - first, weight, sorter, grid, intruders, roles[first:last]
        )

        # The nearest cases of any class are no farther than the nearest of the anchor's own.
        limit, found = ordered[reach] if reach < members else BEYOND_ALL_KEYS, 0
        for j in range(size):
            if keys[j] <= limit and j != anchor:
                place = place_of(keys[j], ordered, sorter.starts, grid)
                near[found], near_keys[found] = j, keys[j]
                near_halves[found] = 2 * (members - place) - ties[place] * (ordered[place] == keys[j])
                found += 1
        sort_keys(near_keys[:found], sorter)
        edge, own, foreign, halves = ordered[min(cases.horizon, size - 1) - 1], 0, 0, 0
        for k in range(found):
            inside, same = near_keys[k] <= edge, first <= near[k] < last
            own += inside & same
            foreign += inside & (not same)
            halves += near_halves[k] * (inside & (not same))
        counts.local_wrong[row] = halves / 2
        counts.local_comparable[row] = own * (size - members) + (members - 1 - own) * foreign
        counts.vote[row] = neighbours_vote(keys, near[:found], ordered[min(VOTERS, size - 1) - 1], anchor, cases, votes)


@kernel
def _count_ties(ordered: Integers, ties: Integers) -> None:
    """At the first of equal keys, `ties` says how many there are."""
    run = 0
    for place in range(len(ordered) - 2, -1, -1):
        run = run * (ordered[unsigned(place)] == ordered[unsigned(place + 1)]) + 1
        ties[unsigned(place)] = run
    ties[0] += 1  # The anchor, at place 0, counts in Γ but not in the rate: this takes away its other half.
    ties[len(ordered) - 1] = 0


@kernel
def _place_intruders(
    others: tuple[Integers, Floats, Floats],
    members: int,
    half: float,
    sorter: Sorter,
    grid: tuple[int, int, int],
    ties: Integers,
    intruders: Floats,
) -> int:
    """Count these cases' inversions. `intruders[2p]` gains those just before place p, and `[2p + 1]` those tied."""
    (keys, weights, roles), ordered, starts, slots, gamma = others, sorter.ordered, sorter.starts, sorter.buckets, 0
    for case in range(len(keys)):
        place = place_of(keys[case], ordered, starts, grid)
        tied = ordered[unsigned(place)] == keys[case]
        gamma += members - place
        roles[case] += half * (2 * (members - place) - ties[unsigned(place)] * tied)
        slots[case] = 2 * place + tied
    for group in range(len(keys) // 4):  # Four at a time, and apart from the search: see sorting.py.
        j = unsigned(4 * group)
        first, second, third, fourth = slots[j], slots[j + ONE], slots[j + TWO], slots[j + THREE]
        intruders[first] += weights[j]
        intruders[second] += weights[j + ONE]
        intruders[third] += weights[j + TWO]
        intruders[fourth] += weights[j + THREE]
    for last in range(len(keys) // 4 * 4, len(keys)):
        intruders[slots[last]] += weights[last]
    return gamma


@kernel
def _displace(
    keys: Integers,
    anchor: int,
    weight: float,
    sorter: Sorter,
    grid: tuple[int, int, int],
    intruders: Floats,
    roles: Floats,
) -> float:
    """Give each case of the anchor's class its intruders, and return their sum: the anchor's wrong pairs."""
    ordered, starts, nearer, total = sorter.ordered, sorter.starts, 0.0, 0.0
    for place in range(len(keys)):
        before, tied = intruders[unsigned(2 * place)], intruders[unsigned(2 * place + 1)]
        intruders[unsigned(place)] = weight * (nearer + before + tied / 2)
        nearer += before + tied
    for j in range(len(keys)):
        wrong = intruders[unsigned(place_of(keys[j], ordered, starts, grid))] * (j != anchor)
        roles[j] += wrong
        total += wrong
    return total * weight
