"""Count the inversions of unordered classes, when every case may see all the others.

Each case is ranked by distance among the anchor's own class. The rank of a case of another class says how many
classmates it displaces, and a running sum over the ranks says how many such cases intrude on each classmate.
"""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, SortedCases, neighbours_vote
from coat_core.inversions.ranks import Counters, Ranker, new_ranker, rank_among
from coat_core.jit import kernel, signed, unsigned
from coat_core.measures.keys import key_of_bits

_SPARE_CELLS = 8


class ClassMemory(NamedTuple):
    ranker: Ranker
    intruders: Floats
    near_keys: Integers
    near_codes: Integers
    near_halves: Integers
    votes: Floats


def new_class_memory(size: int, classes: int) -> ClassMemory:
    intruders = np.empty(2 * size + _SPARE_CELLS)
    return ClassMemory(new_ranker(size), intruders, *np.empty((3, size), np.int64), np.zeros(classes))


@kernel
def count_classes(
    bits: Integers, first_anchor: int, cases: SortedCases, memory: ClassMemory, counts: AnchorCounts, roles: Floats
) -> None:
    """`bits` holds the separations of consecutive anchors, viewed as integers, and is used up.

    `roles` gains, for each case, the wrong pairs in which it is the intruder or the displaced case.
    """
    codes, bounds, weights, numbers, horizon = cases
    ranker, intruders, near_keys, near_codes, near_halves, votes = memory
    smaller, not_larger, size = ranker.smaller, ranker.not_larger, len(codes)
    for row in range(len(bits)):
        keys, anchor = bits[row], first_anchor + row
        code, weight = codes[anchor], weights[anchor]
        first, last = bounds[code], bounds[code + 1]
        members = last - first
        for j in range(size):
            keys[j] = key_of_bits(keys[j])
        rank_among(keys, keys[first:last], ranker)

        # The nearest cases of any class are no farther than the nearest of the anchor's own.
        found, reach = 0, max(horizon, VOTERS)
        for j in range(size):
            if smaller[j] <= reach and j != anchor:
                near_keys[found], near_codes[found] = keys[j], codes[j]
                near_halves[found] = _displaced_halves(members, smaller[j], not_larger[j])
                found += 1

        for cell in range(2 * members + _SPARE_CELLS):
            intruders[cell] = 0.0
        gamma, half = 0, weight * weight / 2
        for start, stop in ((0, first), (last, size)):
            others = smaller[start:stop], not_larger[start:stop], weights[start:stop], roles[start:stop]
            gamma += _place_intruders(others, members, half, intruders)
        nearer = wrong = 0.0
        for place in range(members):  # Two cells a step halve the chain of additions that wait for each other.
            even, odd = intruders[2 * place], intruders[2 * place + 1]
            intruders[2 * place], intruders[2 * place + 1] = nearer + even / 2, nearer + (even + odd / 2)
            nearer += even + odd
        for j in range(members):
            case = unsigned(first + j)
            intruded = weight * intruders[unsigned(smaller[case] + not_larger[case])] * (first + j != anchor)
            roles[case] += intruded
            wrong += intruded
        counts.gamma[row], counts.bound[row], counts.wrong[row] = gamma, members * (size - members), weight * wrong

        rank_among(near_keys[:found], near_keys[:found], ranker)
        own = foreign = halves = 0
        for j in range(found):
            inside, same = smaller[j] < horizon, near_codes[j] == code
            own += inside & same
            foreign += inside & (not same)
            halves += near_halves[j] * (inside & (not same))
        counts.local_wrong[row] = halves / 2
        counts.local_comparable[row] = own * (size - members) + (members - 1 - own) * foreign
        counts.vote[row] = neighbours_vote(near_codes[:found], smaller, not_larger, code, numbers, votes)


@kernel
def _place_intruders(
    others: tuple[Counters, Counters, Floats, Floats], members: int, half: float, intruders: Floats
) -> int:
    """Count the inversions of some cases of other classes, and add their weights to `intruders`.

    A case's cell there is the sum of its two ranks. That orders cases as their distances do, and keeps ties together.
    """
    (smaller, not_larger, weights, roles), gamma = others, 0
    for j in range(len(smaller)):
        gamma += members - signed(smaller[j])
        roles[j] += half * _displaced_halves(members, smaller[j], not_larger[j])
        # Cases beyond every classmate take turns in spare cells, because additions to one cell wait for each other.
        not_larger[j] += smaller[j] + (j & (_SPARE_CELLS - 1)) * (smaller[j] == members)
    for j in range(len(smaller)):
        intruders[not_larger[j]] += weights[j]
    return gamma


@kernel
def _displaced_halves(members: int, smaller: int, not_larger: int) -> int:
    """Twice the classmates that a case displaces, where a tie counts half. The anchor itself counts only in Γ."""
    return 2 * members - signed(smaller) - signed(not_larger) - (smaller == 0)
