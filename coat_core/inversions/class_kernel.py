"""Count the inversions of unordered classes.

Only the anchor's own class is sorted. The place of any other case among those says how many it displaces, and a
running sum over the places says how many intrude on each of them.
"""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, SortedCases, neighbours_vote
from coat_core.inversions.sorting import Sorter, place_of, signed, sort_keys, unsigned
from coat_core.inversions.window import WINDOW, smaller_in_window
from coat_core.jit import kernel
from coat_core.measures.keys import BEYOND_ALL_KEYS, key_of_bits


@kernel
def count_classes(
    bits: Integers, anchors: Integers, cases: SortedCases, sorter: Sorter, counts: AnchorCounts, roles: Floats
) -> None:
    """`bits` holds the anchors' separations, viewed as integers, and is used up.

    `roles` gains, for each case, the wrong pairs in which it is the intruder or the displaced case.
    """
    size, weights, ordered = bits.shape[1], cases.weights, sorter.ordered
    ties, intruders = np.empty(size + 1, np.int64), np.empty((2, size + 1))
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
        intruders[0, : members + 1], intruders[1, : members + 1] = 0.0, 0.0
        gamma = 0
        for start, stop in ((0, first), (last, size)):
            others = keys[start:stop], weights[start:stop], roles[start:stop]
            gamma += _place_intruders(others, members, weight * weight / 2, sorter, grid, ties, intruders)
        counts.gamma[row], counts.bound[row] = gamma, members * (size - members)
        counts.wrong[row] = _displace(
            keys[first:last], anchor - first, weight, sorter, grid, intruders, roles[first:last]
        )

        # The nearest cases of any class are no farther than the nearest of the anchor's own.
        found = _cases_up_to(ordered[reach] if reach < members else BEYOND_ALL_KEYS, keys, anchor, near)
        for k in range(found):
            near_keys[k] = keys[near[k]]
            place = place_of(near_keys[k], ordered, sorter.starts, grid)
            near_halves[k] = 2 * (members - place) - ties[place] * (ordered[place] == near_keys[k])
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
def _cases_up_to(limit: int, keys: Integers, anchor: int, near: Integers) -> int:
    """List the other cases whose keys are at most `limit`, and return their number. Most windows hold none."""
    found = 0
    for start in range(0, len(keys), WINDOW):
        if start + WINDOW > len(keys) or smaller_in_window(keys, start, limit + 1):
            for j in range(start, min(start + WINDOW, len(keys))):
                near[unsigned(found)] = j
                found += (keys[unsigned(j)] <= limit) & (j != anchor)
    return found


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
    """Count these cases' inversions. `intruders[:, p]` gains those just before place p, and those tied with it."""
    (keys, weights, roles), ordered, starts, places, gamma = others, sorter.ordered, sorter.starts, sorter.buckets, 0
    for j in range(len(keys)):  # A loop of its own: with no stores to wait for, many searches overlap.
        places[j] = place_of(keys[j], ordered, starts, grid)
    for j in range(len(keys)):
        place = places[j]
        farther = members - signed(place)
        gamma += farther
        if ordered[place] == keys[j]:
            roles[j] += half * (2 * farther - ties[place])
            intruders[1, place] += weights[j]
        else:
            roles[j] += half * (2 * farther)
            intruders[0, place] += weights[j]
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
    ordered, starts, places, nearer, total = sorter.ordered, sorter.starts, sorter.buckets, 0.0, 0.0
    for place in range(len(keys)):
        before, tied = intruders[0, place], intruders[1, place]
        intruders[0, place] = weight * (nearer + before + tied / 2)
        nearer += before + tied
    for j in range(len(keys)):
        places[j] = place_of(keys[j], ordered, starts, grid)
    for j in range(len(keys)):
        wrong = intruders[0, places[j]] * (j != anchor)
        roles[j] += wrong
        total += wrong
    return total * weight
