"""ΔΓ for unordered classes: two binary searches for each training case, and one sort for the new case."""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.jit import kernel
from coat_core.measures.keys import key_of_bits
from coat_core.transfer.nearest import CODE_BITS, CODE_MASK

_STRANGER = 1 << 50  # Above every key, so that sorting puts an anchor's classmates first.
_SEARCHES_AT_ONCE = 64


def split_and_sort(separations: Floats, anchor_codes: Integers, codes: Integers) -> Integers:
    """Each anchor's keys: its classmates' in order, then those of the other classes. It uses up `separations`."""
    keys = separations.view(np.int64)
    _mark_strangers(keys, anchor_codes, codes)
    keys.sort(axis=1)
    return keys


@kernel
def _mark_strangers(bits: Integers, anchor_codes: Integers, codes: Integers) -> None:
    for anchor in range(len(bits)):
        for case in range(len(codes)):
            bits[anchor, case] = key_of_bits(bits[anchor, case]) + _STRANGER * (codes[case] != anchor_codes[anchor])


@kernel
def add_class_roles(
    rows: Integers, anchor_codes: Integers, sizes: Integers, query_keys: Integers, counts: Integers
) -> None:
    """Add to `counts[role, class of the anchor, query]`.

    Role 0: the classmates that the query displaces if it has another class. Role 1: the strangers that displace it
    if it has the anchor's class.
    """
    queries = query_keys.shape[1]
    group = max(_SEARCHES_AT_ONCE // queries, 1)
    for first in range(0, len(rows), group):
        block, keys = rows[first : first + group], query_keys[first : first + group]
        nearer, no_farther = _places(block, keys, 0), _places(block, keys, _STRANGER + 1)
        for anchor in range(len(block)):
            code = anchor_codes[first + anchor]
            for query in range(queries):
                counts[0, code, query] += sizes[code] - nearer[anchor, query]
                counts[1, code, query] += no_farther[anchor, query] - sizes[code]


@kernel
def anchored_by_class(lines: Integers, classes: int) -> Integers:
    """Queries × classes: the inversions whose anchor is the query, given its `lined_up` cases."""
    counts, seen = np.zeros((len(lines), classes), np.int64), np.empty(classes, np.int64)
    for query in range(len(lines)):
        line, start = lines[query], 0
        seen[:] = 0
        while start < len(line):
            key, stop = line[start] >> CODE_BITS, start
            while stop < len(line) and line[stop] >> CODE_BITS == key:
                seen[line[stop] & CODE_MASK] += 1
                stop += 1
            for place in range(start, stop):
                code = line[place] & CODE_MASK
                counts[query, code] += stop - seen[code]
            if key == 0:  # A duplicate with another outcome displaces the query itself.
                for code in range(classes):
                    counts[query, code] += stop - seen[code]
            start = stop
    return counts


@kernel
def _places(rows: Integers, keys: Integers, offset: int) -> Integers:
    """How many of its row's entries are smaller than each key plus the offset.

    All the binary searches take each step together, so the processor need not wait for one load before the next.
    """
    places, size = np.zeros(keys.shape, np.int64), rows.shape[1] + 1
    while size > 1:
        half = size >> 1
        for row in range(len(rows)):
            for query in range(keys.shape[1]):
                entry = rows[row, np.uint64(places[row, query] + half - 1)]
                places[row, query] += half & ((entry - keys[row, query] - offset) >> 63)  # `half` if it is smaller.
        size -= half
    return places
