"""ΔΓ for unordered classes: two binary searches for each training case, and one sort for the new case."""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.ranks import Counters, fill_order, rank_rows
from coat_core.jit import kernel, signed, unsigned
from coat_core.measures.keys import keys_in_place
from coat_core.transfer.nearest import Lines

_STRANGER = 1 << 50  # Above every key, so that a row stays sorted with the anchor's classmates first.
_SHORT_ROW = 256  # NumPy sorts so few keys faster than we rank them, and more keys up to five times slower.
_SEARCHES_AT_ONCE = 64


def split_and_sort(separations: Floats, anchor_codes: Integers, codes: Integers, rows: Integers) -> None:
    """Fill `rows` with each anchor's keys: its classmates' in order, then the others'. It uses up `separations`."""
    keys, order, filled = keys_in_place(separations), *np.empty((2, len(codes)), np.uint32)
    if len(codes) <= _SHORT_ROW:
        _mark_strangers(keys, anchor_codes, codes, rows)
        rows[: len(keys)].sort()
    else:
        _split(keys, rank_rows(keys).smaller, anchor_codes, codes, np.bincount(codes), order, filled, rows)


@kernel
def _mark_strangers(keys: Integers, anchor_codes: Integers, codes: Integers, rows: Integers) -> None:
    for anchor in range(len(keys)):
        for case in range(len(codes)):
            rows[anchor, case] = keys[anchor, case] + _STRANGER * (codes[case] != anchor_codes[anchor])


@kernel
def _split(
    keys: Integers,
    ranks: Counters,
    anchor_codes: Integers,
    codes: Integers,
    sizes: Integers,
    order: Counters,
    filled: Counters,
    rows: Integers,
) -> None:
    for anchor in range(len(keys)):
        fill_order(ranks[anchor], order, filled)
        own, classmates = anchor_codes[anchor], 0
        for place in range(len(codes)):
            case = order[place]
            stranger = codes[case] != own
            at = classmates + stranger * (sizes[own] + place - 2 * classmates)  # A branch would often be mispredicted.
            rows[anchor, unsigned(at)] = keys[anchor, case] + stranger * _STRANGER
            classmates += not stranger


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
def anchored_by_class(lines: Lines, classes: int) -> Integers:
    """Queries × classes: the inversions whose anchor is the query."""
    counts, seen = np.zeros((len(lines.codes), classes), np.int64), np.empty(classes, np.int64)
    for query in range(len(counts)):
        line, start = lines.codes[query], 0
        seen[:] = 0
        while start < len(line):
            stop = signed(lines.stops[query, start])
            for place in range(start, stop):
                seen[line[place]] += 1
            for place in range(start, stop):
                counts[query, line[place]] += stop - seen[line[place]]
            if stop == lines.duplicates[query]:  # A duplicate with another outcome displaces the query itself.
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
                entry = rows[row, unsigned(places[row, query] + half - 1)]
                places[row, query] += half & ((entry - keys[row, query] - offset) >> 63)  # `half` if it is smaller.
        size -= half
    return places
