"""ΔΓ for unordered classes: two binary searches for each training case, and one sort for the new case."""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.keys import order_keys
from coat_core.jit import inlined, kernel
from coat_core.transfer.nearest import CODE_BITS, CODE_MASK

_STRANGER = 1 << 50  # Above every key, so that sorting puts an anchor's classmates first.


def split_and_sort(separations: Floats, anchor_codes: Integers, codes: Integers) -> Integers:
    """Each anchor's keys: its classmates' in order, then those of the other classes in order."""
    keys = order_keys(separations)
    keys += (anchor_codes[:, None] != codes) * _STRANGER
    keys.sort(axis=1)
    return keys


@kernel
def add_class_roles(
    rows: Integers, anchor_codes: Integers, sizes: Integers, query_keys: Integers, counts: Integers
) -> None:
    """Add to `counts[role, class of the anchor, query]`.

    Role 0: the classmates that the query displaces if it has another class. Role 1: the strangers that displace it
    if it has the anchor's class.
    """
    for anchor in range(len(rows)):
        code = anchor_codes[anchor]
        classmates, strangers = rows[anchor, : sizes[code]], rows[anchor, sizes[code] :]
        for query in range(query_keys.shape[1]):
            key = query_keys[anchor, query]
            counts[0, code, query] += len(classmates) - _smaller(classmates, key)
            counts[1, code, query] += _smaller(strangers, key + _STRANGER + 1)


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


@inlined
def _smaller(ordered: Integers, key: int) -> int:
    """How many keys are smaller. The loop has no branch that depends on the keys."""
    low, size = 0, len(ordered)
    while size > 1:
        half = size >> 1
        low += half * (ordered[np.uint64(low + half - 1)] < key)
        size -= half
    return low + (size == 1 and ordered[np.uint64(low)] < key)
