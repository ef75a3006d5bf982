"""Count the inversions of unordered classes, when every case may see all the others.

Each case is ranked by distance among the anchor's own class. The rank of a case of another class says how many
classmates it displaces, and a running sum over the ranks says how many such cases intrude on each classmate.
"""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, Nearest, SortedCases, neighbours_vote
from coat_core.inversions.ranks import Counters, Ranks, rank_rows
from coat_core.inversions.word_kernel import count_by_words
from coat_core.jit import inlined, kernel, signed, unsigned

_TILE = 128
_NOT_COUNTED = -1  # In place of the number of an anchor's nearest cases.


def count_classes(
    separations: Floats,
    anchors: Integers,
    credits: Floats,
    cases: SortedCases,
    counts: AnchorCounts,
    roles: Floats,
    memory: Counters,
) -> None:
    """Fill in the `counts` of a block of anchors, but for the comparable pairs. The `separations` are used up.

    `roles` gains, for each case, the wrong pairs in which it is the intruder or the displaced case. An anchor's pairs
    go there `credits` times. Anchors without credit are first given to the quicker kernel, which knows no roles.
    """
    own, keys = cases.codes[anchors], np.ascontiguousarray(separations, float).view(np.int64)
    ranks, lengths = Ranks(*memory), np.full(len(anchors), _NOT_COUNTED)
    if not credits.all():
        count_by_words(keys, anchors, np.flatnonzero(credits == 0), cases, counts, ranks, lengths)
    if (waiting := lengths == _NOT_COUNTED).any():
        size = keys.shape[1]
        rank_rows(keys, (cases.bounds[own], cases.bounds[own + 1]), size * waiting, memory, from_bits=True)
        scratch = np.empty(2 * size + 1), np.empty(size, np.int64)
        _count(keys, ranks, anchors, credits, cases, scratch, counts, roles, lengths)
    codes, halves = ranks
    nearest = Nearest(lengths, codes, *rank_rows(keys[:, : lengths.max()].copy(), None, lengths))
    _count_locally(nearest, halves, own, cases, counts)
    neighbours_vote(nearest, own, cases.numbers, np.zeros(len(cases.bounds)), counts.vote)


def comparable_classes(cases: SortedCases, start: int, stop: int) -> tuple[Floats, Floats]:
    """The comparable triples of a range of anchors, which follow from the sizes of the classes.

    They are counted by anchor, and for a unit of each case's weight in the two other roles.
    """
    codes, weights, anchors = cases.codes, cases.weights, np.zeros(len(cases.codes))
    anchors[start:stop], mass = weights[start:stop], np.bincount(codes, weights)[codes]
    classmates, strangers = mass - weights, weights.sum() - mass
    pairs = np.bincount(codes, anchors * classmates)
    as_classmate, as_stranger = (np.bincount(codes, anchors)[codes] - anchors) * strangers, pairs.sum() - pairs[codes]
    return (anchors * classmates * strangers)[start:stop], as_classmate + as_stranger


@kernel
def _count(
    keys: Integers,
    ranks: Ranks,
    anchors: Integers,
    credits: Floats,
    cases: SortedCases,
    memory: tuple[Floats, Integers],
    counts: AnchorCounts,
    roles: Floats,
    lengths: Integers,
) -> None:
    """Count over all pairs. Then start each row of `keys` and `ranks` with what the local counts need of the
    `lengths` nearest cases: their keys, their outcome codes, and twice the classmates that each displaces.
    """
    (codes, bounds, weights, _, horizon), (intruders, near) = cases, memory
    size, reach = len(codes), max(horizon, VOTERS)
    for row in range(len(anchors)):
        if lengths[row] != _NOT_COUNTED:
            continue
        smaller, not_larger, anchor = ranks.smaller[row], ranks.not_larger[row], anchors[row]
        first, last, weight = bounds[codes[anchor]], bounds[codes[anchor] + 1], weights[anchor]
        members, found, gamma = last - first, 0, 0
        credit = credits[row]
        for cell in range(2 * members + 1):
            intruders[cell] = 0.0
        stop = 0
        while stop < size:
            start, stop = stop, min(stop + _TILE, first if stop < first else last if stop < last else size)
            lowest = np.uint32(members)
            for j in range(stop - start):
                lowest = min(lowest, smaller[unsigned(start + j)])
            if lowest <= reach:  # The nearest cases of any class are no farther than the nearest classmates.
                for j in range(start, stop):
                    if smaller[unsigned(j)] <= reach and j != anchor:
                        near[found], found = j, found + 1
            if first <= start < last or lowest == members:  # Cases beyond every classmate displace none.
                continue
            for j in range(stop - start):
                case = unsigned(start + j)
                gamma += members - signed(smaller[case])
                roles[case] += credit * weight**2 / 2 * _displaced_halves(members, smaller[case], not_larger[case])
            # A case's cell in `intruders` is the sum of its two ranks. That orders cases and keeps ties together.
            for j in range(stop - start):
                case = unsigned(start + j)
                intruders[unsigned(smaller[case] + not_larger[case])] += weights[case]
        nearer = wrong = 0.0
        for place in range(members):  # Two cells a step halve the chain of additions that wait for each other.
            even, odd = intruders[2 * place], intruders[2 * place + 1]
            intruders[2 * place], intruders[2 * place + 1] = nearer, nearer + even
            nearer += even + odd
        intruders[2 * members] = nearer
        for start, stop in ((first, anchor), (anchor + 1, last)):
            for j in range(stop - start):  # The sums before and after a cell count a nearer case twice, and a tie once.
                case = unsigned(start + j)
                cell = unsigned(smaller[case] + not_larger[case])
                intruded = weight / 2 * (intruders[cell] + intruders[cell + unsigned(1)])
                roles[case] += credit * intruded
                wrong += intruded
        counts.gamma[row], counts.bound[row], counts.wrong[row] = gamma, members * (size - members), weight * wrong
        lengths[row] = found
        for k in range(found):
            j = near[k]
            halves = _displaced_halves(members, smaller[j], not_larger[j])
            keys[row, k], smaller[k], not_larger[k] = keys[row, j], codes[j], halves


@kernel
def _count_locally(nearest: Nearest, halves: Counters, own: Integers, cases: SortedCases, counts: AnchorCounts) -> None:
    for row in range(len(own)):
        members = cases.bounds[own[row] + 1] - cases.bounds[own[row]]
        classmates = strangers = wrong = 0
        for j in range(nearest.lengths[row]):
            if nearest.smaller[row, j] < cases.horizon:
                if nearest.codes[row, j] == own[row]:
                    classmates += 1
                else:
                    strangers, wrong = strangers + 1, wrong + halves[row, j]
        counts.local_wrong[row] = wrong / 2
        counts.local_comparable[row] = (
            classmates * (len(cases.codes) - members) + (members - 1 - classmates) * strangers
        )


@inlined
def _displaced_halves(members: int, smaller: int, not_larger: int) -> int:
    """Twice the classmates that a case displaces, where a tie counts half. The anchor itself counts only in Γ."""
    return 2 * members - signed(smaller) - signed(not_larger) - (smaller == 0)
