"""Count an anchor's inversions among unordered classes with one 32-bit word a pair, and credit no case with its roles.

The high bits of a key choose a bucket, and a word holds the low bits. The anchor's classmates are listed bucket by
bucket. A case of another class is then ranked by one vector comparison with the words of its bucket, and its rank is
only added to a sum. No bit of a key is lost, so the counts are exact, ties included.

Sorting the words with NumPy would be simpler, but on AMD's Zen 4 that takes three times as long as this whole count.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Flags, Integers
from coat_core.inversions.counts import VOTERS, AnchorCounts, SortedCases
from coat_core.inversions.ranks import Counters, Ranks
from coat_core.inversions.window import WINDOW, count_in_window
from coat_core.jit import inlined, kernel, signed, unsigned
from coat_core.measures.keys import BEYOND_ALL_KEYS, key_of_bits

Words = NDArray[np.int32]

_WORD_BITS = 31  # Words are compared as signed numbers, because AVX2 cannot compare unsigned ones.
# At most: the width of a bucket is a power of two, so there can be half as many. More buckets take longer to set up
# than they save, since one comparison searches a whole window.
_BUCKETS_A_CLASSMATE = 2
_MOST_CROWDING = 24  # Other classmates in a classmate's bucket, on average. Beyond this, `rank_rows` is quicker.
_TILE = 128  # Cases that one vector loop searches for a near one.


class Classmates(NamedTuple):
    """The `words` of an anchor's class, listed by bucket. A bucket is `tied` if it has many words, all equal."""

    words: Words
    starts: Counters
    tied: Flags


def count_by_words(
    bits: Integers,
    anchors: Integers,
    rows: Integers,
    cases: SortedCases,
    counts: AnchorCounts,
    nearest: Ranks,
    lengths: Integers,
) -> None:
    """Count these `rows` of a block from the `bits` of their separations, and list their nearest cases.

    The results have the form that `class_kernel._count` gives them. A row is left as it was if classmates at unequal
    distances crowd into a few buckets, as tight clusters do.
    """
    size = bits.shape[1]
    most_buckets = _BUCKETS_A_CLASSMATE * size + 5  # With those at the ends of the range, and one to end the last.
    classmates = Classmates(
        np.empty(size + WINDOW, np.int32), np.empty(most_buckets, np.uint32), np.empty(most_buckets, bool)
    )
    buckets, words = np.empty(size, np.uint32), np.empty(size, np.int32)
    _count_rows(bits, anchors, rows, cases, buckets, words, classmates, counts, nearest, lengths)


@kernel
def _count_rows(
    all_bits: Integers,
    anchors: Integers,
    rows: Integers,
    cases: SortedCases,
    buckets: Counters,
    words: Words,
    classmates: Classmates,
    counts: AnchorCounts,
    nearest: Ranks,
    lengths: Integers,
) -> None:
    codes, bounds, weights = cases.codes, cases.bounds, cases.weights
    size = len(codes)
    for row in rows:
        bits, anchor = all_bits[row], anchors[row]
        own = codes[anchor]
        first, last = bounds[own], bounds[own + 1]
        members = last - first
        bucket_count = _split_keys(bits, first, last, buckets, words)
        if not bucket_count or not _list_by_bucket(buckets[first:last], words[first:last], bucket_count, classmates):
            continue

        # A case of another class displaces the classmates that are not nearer than it. In the rate, a tie counts half.
        gamma = 0
        wrong = 0.0
        for level in range(len(bounds) - 1):
            start, stop = bounds[level], bounds[level + 1]
            if level != own and start < stop:
                smaller, not_larger = _sum_ranks(buckets[start:stop], words[start:stop], classmates)
                pairs = members * (stop - start)
                gamma += pairs - smaller
                wrong += weights[start] * (pairs - (smaller + not_larger) / 2)

        # The nearest cases of any class are no farther than the nearest classmates.
        last_near = 0
        while last_near < bucket_count - 1 and classmates.starts[last_near + 1] <= max(cases.horizon, VOTERS):
            last_near += 1
        found = 0
        for tile in range(0, size, _TILE):
            lowest = np.uint32(bucket_count)
            for j in range(min(_TILE, size - tile)):
                lowest = min(lowest, buckets[unsigned(tile + j)])
            if lowest > last_near:
                continue
            for case in range(tile, min(tile + _TILE, size)):
                if buckets[unsigned(case)] > last_near or case == anchor:
                    continue
                smaller, not_larger = _rank(buckets[case], words[case], classmates)
                is_copy = smaller == 0  # It ties with the anchor itself, which counts in Γ but not in the rates.
                if is_copy and codes[case] != own:
                    wrong -= weights[case] / 2
                bits[found] = key_of_bits(bits[case])
                nearest.smaller[row, found] = codes[case]
                nearest.not_larger[row, found] = 2 * members - smaller - not_larger - is_copy
                found += 1

        lengths[row] = found
        counts.gamma[row] = gamma
        counts.bound[row] = members * (size - members)
        counts.wrong[row] = weights[anchor] ** 2 * wrong


@kernel
def _split_keys(bits: Integers, first: int, last: int, buckets: Counters, words: Words) -> int:
    """Give each case its bucket and word. Return the number of buckets, or 0 if they would be wider than a word."""
    nearest, farthest = BEYOND_ALL_KEYS, 0
    for j in range(last - first):
        key = key_of_bits(bits[unsigned(first + j)])
        nearest = min(nearest, key if key else BEYOND_ALL_KEYS)
        farthest = max(farthest, key)
    if not farthest:
        return 0

    shift = 0
    while (farthest - nearest) >> shift > _BUCKETS_A_CLASSMATE * (last - first):
        shift += 1
    if shift > _WORD_BITS:
        return 0
    # Only the order among the classmates matters, so a key outside their range may be moved up to it. The first bucket
    # is left to the distance 0, and to those below the nearest classmate's.
    origin = nearest - max(1 << shift, 2)
    beyond = farthest - origin + 1
    for case in range(len(bits)):
        key = key_of_bits(bits[case])
        offset = min(max(key - origin, 1), beyond) if key else 0
        buckets[case] = offset >> shift
        words[case] = offset & ((1 << _WORD_BITS) - 1)
    return (beyond >> shift) + 1


@kernel
def _list_by_bucket(buckets: Counters, words: Words, bucket_count: int, classmates: Classmates) -> bool:
    """Fill in `classmates` by a counting sort. Return whether their buckets are empty enough to search quickly."""
    listed, starts, tied = classmates
    for bucket in range(bucket_count + 1):
        starts[bucket] = 0
        tied[bucket] = False
    sharing_pairs = 0
    for bucket in buckets:
        sharing_pairs += starts[bucket]
        starts[bucket] += np.uint32(1)
    end = np.uint32(0)
    for bucket in range(bucket_count + 1):
        end = np.uint32(end + starts[bucket])
        starts[bucket] = end
    for j in range(len(buckets)):
        place = np.uint32(starts[buckets[j]] - 1)
        starts[buckets[j]] = place
        listed[place] = words[j]

    most_pairs = _MOST_CROWDING * len(buckets) // 2
    if sharing_pairs <= most_pairs:
        return True
    # Categories give few distinct distances. A bucket that holds only one of them needs no search, however full it is.
    for bucket in range(bucket_count):
        start = signed(starts[bucket])
        size = starts[bucket + 1] - start
        if size > WINDOW:
            unequal = 0
            for j in range(size):
                unequal += listed[unsigned(start + j)] != listed[start]
            if not unequal:
                tied[bucket] = True
                sharing_pairs -= size * (size - 1) // 2
    return sharing_pairs <= most_pairs


@kernel
def _sum_ranks(buckets: Counters, words: Words, classmates: Classmates) -> tuple[int, int]:
    """This loop is a kernel of its own so that its few arrays stay in registers."""
    all_smaller = all_not_larger = 0
    for j in range(len(buckets)):
        smaller, not_larger = _rank(buckets[j], words[j], classmates)
        all_smaller += smaller
        all_not_larger += not_larger
    return all_smaller, all_not_larger


@inlined
def _rank(bucket: int, word: int, classmates: Classmates) -> tuple[int, int]:
    """How many classmates are nearer than a case, and how many are not farther."""
    listed, starts, tied = classmates
    start, stop = signed(starts[bucket]), signed(starts[unsigned(bucket + 1)])
    smaller = not_larger = start
    while stop - start > WINDOW:
        if tied[bucket]:
            shared_word = listed[unsigned(start)]
            return (stop if shared_word < word else start), (stop if shared_word <= word else start)
        below, up_to = count_in_window(listed, start, word, WINDOW)
        smaller += below
        not_larger += up_to
        start += WINDOW
    below, up_to = count_in_window(listed, start, word, stop - start)
    return smaller + below, not_larger + up_to
