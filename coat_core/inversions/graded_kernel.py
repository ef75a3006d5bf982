"""Count the inversions of outcomes whose gaps have grades: numbers, ordered classes, or a table of gaps.

The cases are visited from the smallest outcome gap to the largest. A Fenwick tree over their places by distance says
how many of those already visited are nearer.
"""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, SortedCases, neighbours_vote
from coat_core.inversions.fenwick import add_at, sum_below
from coat_core.inversions.sorting import Sorter, place_of, sort_keys, unsigned
from coat_core.jit import kernel
from coat_core.measures.keys import BEYOND_ALL_KEYS, key_of_bits


class Grades(NamedTuple):
    """The levels' `positions` on a line; or, from each level, the `levels` by rising gap and those gaps' `keys`."""

    positions: Floats
    levels: Integers
    keys: Integers


@kernel
def count_graded(
    bits: Integers,
    anchors: Integers,
    cases: SortedCases,
    grades: Grades,
    sorter: Sorter,
    counts: AnchorCounts,
    roles: Floats,
) -> None:
    """`bits` holds the anchors' separations, viewed as integers, and is used up.

    `roles[0]` gains each case's wrong pairs as the intruder or the displaced case, and `roles[1]` its comparable ones.
    """
    size, weights, ordered = bits.shape[1], cases.weights, sorter.ordered
    places, near = np.empty(size, np.int64), np.empty(size, np.int64)
    visits, gap_keys = np.empty(size, np.int64), np.empty(size, np.int64)
    tree, seen_at, nearer = np.empty(size + 1), np.empty(size), np.empty(size + 1)
    votes = np.zeros(len(cases.bounds))
    for row, anchor in enumerate(anchors):
        keys = bits[row]
        for j in range(size):
            keys[j] = key_of_bits(keys[j])
        grid = sort_keys(keys, sorter)
        edge, voters_edge, found = ordered[min(cases.horizon, size - 1)], ordered[min(VOTERS, size - 1)], 0
        tree[:], seen_at[:], nearer[:] = 0.0, 0.0, 0.0
        for j in range(size):
            places[j] = place_of(keys[j], ordered, sorter.starts, grid)
            if j != anchor:
                nearer[unsigned(places[j] + 1)] += weights[j]
                near[unsigned(found)] = j
                found += keys[j] <= voters_edge
        for place in range(size):
            nearer[place + 1] += nearer[place]
        counts.vote[row] = neighbours_vote(keys, near[:found], voters_edge, anchor, cases, votes)
        _order_by_gap(anchor, cases, grades, visits, gap_keys)

        weight, everyone = weights[anchor], nearer[size]
        seen, seen_far, gamma, bound, start = 0.0, 0, 0, 0, 0
        wrong = comparable = local_wrong = local_comparable = 0.0
        while start < size - 1:
            stop, group, far, smaller = start, 0.0, 0, 0.0
            has_gap = gap_keys[unsigned(start)] > 0
            while gap_keys[unsigned(stop)] == gap_keys[unsigned(start)]:  # As intruders, against smaller gaps.
                j = unsigned(visits[unsigned(stop)])
                place = unsigned(places[j])
                smaller = sum_below(tree, places[j])
                displaced = seen - smaller - seen_at[place] / 2
                gamma += int(seen - smaller) + (has_gap & (keys[j] == 0))
                roles[0, j] += weight * displaced
                wrong += weights[j] * displaced
                local_wrong += displaced * (keys[j] <= edge)
                group += weights[j]
                far += keys[j] > edge
                stop += 1
            for visit in range(start, stop):
                j = unsigned(visits[unsigned(visit)])
                add_at(tree, places[j], weights[j])
                seen_at[unsigned(places[j])] += weights[j]
            for visit in range(start, stop):  # As displaced cases: those nearer and not yet seen have larger gaps.
                j = unsigned(visits[unsigned(visit)])
                place = unsigned(places[j])
                if stop - start > 1:
                    smaller = sum_below(tree, places[j])
                tied = nearer[place + unsigned(1)] - nearer[place] - seen_at[place]
                roles[0, j] += weight * (nearer[place] - smaller + tied / 2)
                roles[1, j] += weight * (everyone - group)
            comparable += group * seen
            local_comparable += (stop - start) * start - far * seen_far
            bound += (stop - start) * (start + has_gap)
            seen, seen_far, start = seen + group, seen_far + far, stop
        counts.gamma[row], counts.bound[row] = gamma, bound
        counts.wrong[row], counts.comparable[row] = weight * wrong, weight * comparable
        counts.local_wrong[row], counts.local_comparable[row] = local_wrong, local_comparable


@kernel
def _order_by_gap(anchor: int, cases: SortedCases, grades: Grades, visits: Integers, gap_keys: Integers) -> None:
    """List the other cases by rising outcome gap, with the gaps' keys and then one beyond all keys."""
    codes, bounds, positions, size = cases.codes, cases.bounds, grades.positions, len(cases.codes)
    own = codes[anchor]
    if len(positions):
        # The cases are sorted by outcome, so the gaps rise on both sides of the anchor: merge the two sides.
        left, right = anchor - 1, anchor + 1
        for visit in range(size - 1):
            down = positions[own] - positions[unsigned(codes[unsigned(left)])] if left >= 0 else np.inf
            up = positions[unsigned(codes[unsigned(right)])] - positions[own] if right < size else np.inf
            goes_down = down < up
            visits[visit] = left if goes_down else right
            gap_keys[visit] = key_of_bits(int(np.float64(min(down, up)).view(np.int64)))
            left, right = left - goes_down, right + (not goes_down)
    else:
        visit = 0
        for grade, level in enumerate(grades.levels[own]):
            for j in range(bounds[level], bounds[level + 1]):
                if j != anchor:
                    visits[visit], gap_keys[visit] = j, grades.keys[own, grade]
                    visit += 1
    gap_keys[size - 1] = BEYOND_ALL_KEYS


@kernel
def count_ranked_rows(situation_ranks: Integers, outcome_ranks: Integers) -> int:
    """Γ of some rows of two similarity matrices, each row given as ranks from 0, ties sharing the lowest."""
    size, gamma = situation_ranks.shape[1], 0
    tree, by_outcome, filled = np.empty(size + 1), np.empty(size, np.int64), np.empty(size, np.int64)
    for row in range(len(situation_ranks)):
        situations, outcomes = situation_ranks[row], outcome_ranks[row]
        tree[:], filled[:] = 0.0, 0
        for j in range(size):
            by_outcome[outcomes[j] + filled[outcomes[j]]] = j
            filled[outcomes[j]] += 1
        seen = 0
        for case in by_outcome:
            while seen < outcomes[case]:  # The possible intruders: all whose outcome is less similar.
                add_at(tree, situations[by_outcome[seen]], 1.0)
                seen += 1
            gamma += seen - int(sum_below(tree, situations[case]))
    return gamma
