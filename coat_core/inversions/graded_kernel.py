"""Count the inversions of any outcome from its gaps: numbers, ordered classes, or classes under groups and time.

The cases that an anchor may see are visited from the smallest outcome gap to the largest. Running sums over their
ranks by distance say how many of those already visited are nearer.
"""

from typing import Any, NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, Nearest, SortedCases, neighbours_vote, new_anchor_counts
from coat_core.inversions.ranks import HIDDEN, Counters, Ranks, fill_order, rank_rows
from coat_core.inversions.running_sums import add_at, clear_sums, new_sums, sum_below
from coat_core.jit import kernel, signed, unsigned


class Ranked(NamedTuple):
    """For a block of anchors: how many cases each may see, and all cases' ranks by distance and by outcome gap."""

    seen: Integers
    by_distance: Ranks
    by_gap: Ranks


def rank_seen(keys: Integers, gaps: Integers, hidden: Flags, memory: Counters | None = None) -> Ranked:
    """Rank the keys of distances and gaps, which are used up. Hidden cases come after all the others."""
    seen = np.empty(len(keys), np.int64)
    _hide(keys, gaps, hidden, seen)
    first, second = np.empty((2, 2, *keys.shape), np.uint32) if memory is None else memory
    return Ranked(seen, rank_rows(keys, memory=first), rank_rows(gaps, memory=second))


@kernel
def _hide(keys: Integers, gaps: Integers, hidden: Flags, seen: Integers) -> None:
    for row in range(len(keys)):
        count = 0
        for j in range(keys.shape[1]):
            mark = HIDDEN * hidden[row, j]
            keys[row, j], gaps[row, j] = max(keys[row, j], mark), max(gaps[row, j], mark)
            count += not hidden[row, j]
        seen[row] = count


def count_graded(
    keys: Integers,
    gaps: Integers,
    hidden: Flags,
    anchors: Integers,
    cases: SortedCases,
    groups: Integers | None,
    counts: AnchorCounts,
    roles: Floats,
    memory: Counters,
) -> None:
    """Fill in the `counts` of a block of anchors, from the keys of their distances and gaps to all cases.

    `roles[0]` gains each case's wrong pairs as the intruder or the displaced case, and `roles[1]` its comparable ones.
    With `groups`, numbered from 0, two cases of one group get half of their pair each. The sum over a group then counts
    each pair once, as the jackknife needs. `memory` has room for two `Ranks`, or with `groups` for four.
    """
    ranked, scales = rank_seen(keys, gaps, hidden, memory[:2]), cases.weights[anchors]
    count_pairs(ranked, cases.weights, scales, cases.horizon, counts, roles)
    if groups is not None:
        # When both orders go by group first, two cases of different groups are comparable but never wrong.
        by_group = (groups + 1) * keys.shape[1]
        within = rank_seen(by_group + ranked.by_distance.smaller, by_group + ranked.by_gap.smaller, hidden, memory[2:])
        count_pairs(within, cases.weights, -scales / 2, cases.horizon, new_anchor_counts(len(anchors)), roles)
        for scale, seen in zip(scales, ~hidden, strict=True):  # That took too much for those of different groups.
            masses = np.bincount(groups, cases.weights * seen)
            roles[1] += scale / 2 * seen * (masses.sum() - masses[groups])
    nearest = Nearest(np.empty_like(anchors), ranked.by_gap.smaller, *ranked.by_distance)  # It reuses their memory.
    _look_near(keys, gaps, ranked.seen, cases.codes, nearest, counts)
    neighbours_vote(nearest, cases.codes[anchors], cases.numbers, np.zeros(len(cases.bounds)), counts.vote)


def count_pairs(
    ranked: Ranked, weights: Floats, scales: Floats, horizon: int, counts: AnchorCounts, roles: Floats
) -> None:
    """Compare all pairs of the cases that each anchor sees. Its pairs count `scales` times, apart from their weights.

    Γ and the local counts have a meaning only if all weights are 1. Γ and its bound leave out the anchor itself.
    """
    size = len(weights)
    # Single precision halves the work on the running sums, and holds whole numbers exactly up to 2²⁴.
    sums = new_sums(size, np.float32 if size < 1 << 24 and (weights == 1).all() else np.float64)
    memory: Any = sums, *np.empty((5, size + 1)), *np.empty((2, size), np.uint32)
    _count_pairs(ranked, weights, scales, horizon, memory, counts, roles)


@kernel
def _count_pairs(
    ranked: Ranked,
    weights: Floats,
    scales: Floats,
    horizon: int,
    memory: tuple[Floats, Floats, Floats, Floats, Floats, Floats, Counters, Counters],
    counts: AnchorCounts,
    roles: Floats,
) -> None:
    sums, nearer, visited_at, closer, before, after, visits, filled = memory
    for row in range(len(scales)):
        places, ends = ranked.by_distance.smaller[row], ranked.by_distance.not_larger[row]
        turns, last_turns = ranked.by_gap.smaller[row], ranked.by_gap.not_larger[row]
        size, scale = ranked.seen[row], scales[row]
        clear_sums(sums)
        for j in range(len(weights) + 1):
            visited_at[j] = 0.0
        fill_order(turns, visits, filled)

        # `before` and `after` weigh the visited cases that are nearer than a case, ties counting half, before and
        # after the cases with its gap are visited. `closer` weighs all the cases that have a smaller gap.
        start, visited, nearer_visited = 0, 0.0, 0.0
        while start < size:
            j = visits[unsigned(start)]
            stop, closer[unsigned(start)] = signed(last_turns[j]), visited
            if stop == start + 1:  # One case alone has this gap, so the three steps below can be taken at once.
                place, weight = places[j], weights[j]
                below, tied = add_at(sums, signed(place), weight), visited_at[place]
                before[j], after[j], visited_at[place] = below + tied / 2, below + (tied + weight) / 2, tied + weight
                visited, nearer_visited = visited + weight, nearer_visited + below
            else:
                for visit in range(start, stop):
                    j = visits[unsigned(visit)]
                    below = sum_below(sums, signed(places[j]))
                    before[j], nearer_visited = below + visited_at[places[j]] / 2, nearer_visited + below
                for visit in range(start, stop):
                    j = visits[unsigned(visit)]
                    add_at(sums, signed(places[j]), weights[j])
                    visited_at[places[j]] += weights[j]
                    visited += weights[j]
                for visit in range(start, stop):
                    j = visits[unsigned(visit)]
                    after[j] = sum_below(sums, signed(places[j])) + visited_at[places[j]] / 2
            start = stop
        closer[size] = visited
        everyone = 0.0
        for place in range(size + 1):
            nearer[place], everyone = everyone, everyone + visited_at[place]

        bound = near = 0
        wrong = comparable = local_wrong = 0.0
        for j in range(len(weights)):
            if places[j] < size:
                alike = closer[turns[j]]
                displaced, intruders = alike - before[j], (nearer[places[j]] + nearer[ends[j]]) / 2 - after[j]
                roles[0, j] += scale * (displaced + intruders)
                roles[1, j] += scale * (everyone - closer[last_turns[j]] + alike)
                wrong, comparable = wrong + weights[j] * displaced, comparable + weights[j] * alike
                bound += turns[j]
                if places[j] < horizon:
                    local_wrong, visits[near], near = local_wrong + displaced, j, near + 1

        # Pair each near case with the cases not yet taken, but for those with its own gap, which `filled` counts down.
        local_comparable = 0
        for taken in range(near):
            turn = turns[visits[taken]]
            local_comparable += size - taken - signed(filled[turn] - turn)
            filled[turn] -= 1
        counts.gamma[row], counts.bound[row] = bound - nearer_visited, bound
        counts.wrong[row], counts.comparable[row] = scale * wrong, scale * comparable
        counts.local_wrong[row], counts.local_comparable[row] = local_wrong, local_comparable


@kernel
def _look_near(
    keys: Integers, gaps: Integers, seen: Integers, codes: Integers, nearest: Nearest, counts: AnchorCounts
) -> None:
    """Move each anchor's voters to the front of `nearest`, and count the pairs that displace the anchor itself."""
    for row in range(len(gaps)):
        smaller, not_larger, voters = nearest.smaller[row], nearest.not_larger[row], min(VOTERS, seen[row])
        found = different = 0
        for j in range(len(codes)):
            different += (gaps[row, j] > 0) & (gaps[row, j] < HIDDEN)
        for j in range(len(codes)):
            if smaller[j] < voters:
                counts.gamma[row] += keys[row, j] == 0 and gaps[row, j] > 0  # A duplicate with another outcome.
                nearest.codes[row, found], smaller[found], not_larger[found] = codes[j], smaller[j], not_larger[j]
                found += 1
        nearest.lengths[row] = found
        counts.bound[row] += different
