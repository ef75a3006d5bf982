"""One pass over the distances, in linear memory, for all the measures that ask who is near whom."""

from typing import NamedTuple

import numpy as np

from coat_core.analysis.as_new import Strangers
from coat_core.arrays import Floats, Integers
from coat_core.jit import inlined, kernel
from coat_core.measures import Space
from coat_core.measures.keys import BEYOND_ALL_KEYS, order_keys

NEIGHBOURS = 5
_LAST_RESORT = BEYOND_ALL_KEYS - 1  # The tree takes an edge of this length only if nothing else joins two rows.


class Nearby(NamedTuple):
    """What each row sees around it. An error is a gap between two targets; rows at equal distances share a place."""

    classmate_distance: Floats  # Infinite for a row that is alone in its class.
    enemy_distance: Floats  # Infinite for a row that may see no other class.
    enemy: Integers
    local_set: Integers  # The number of rows nearer than the enemy, the row itself included.
    seen: Integers  # The number of rows that it may see, itself included.
    nearest_error: Floats  # Squared.
    local_error: Floats  # The mean over the NEIGHBOURS nearest rows.


class Survey(NamedTuple):
    """`tree` holds the two ends of each edge of the minimum spanning tree, as a 2 × (rows − 1) array."""

    nearby: Nearby
    tree: Integers
    largest_distance: float


def survey(space: Space, targets: Floats, strangers: Strangers | None = None) -> Survey:
    """`targets` are class codes, or numbers from 0 to 1. The gap between two is their difference, capped at 1.

    A row sees only those `strangers` that may vouch for it, and the tree joins only strangers.
    """
    size, largest = len(space), 0.0
    nearby = Nearby(*np.full((2, size), np.inf), *np.zeros((3, size), np.int64), *np.zeros((2, size)))
    pointers, heights, edges = np.arange(size), np.full(size, BEYOND_ALL_KEYS), np.zeros(size, np.int64)
    for anchors in space.blocks(0, size):
        distances = space.distances(anchors)
        keys = order_keys(distances)
        largest = max(largest, distances.max())
        lengths = keys
        if strangers:
            lengths = np.where(strangers.are(anchors[:, None]), keys, _LAST_RESORT)
            allowed = strangers.voters(anchors)
            allowed[~allowed.any(axis=1)] = True  # A row that is related to all others must still get a figure.
            keys[~allowed] = BEYOND_ALL_KEYS
        _extend_tree(lengths, anchors[0], pointers, heights, edges)
        _look_around(distances, keys, anchors[0], targets, nearby)
    return Survey(nearby, np.array(np.divmod(edges[:-1], size)), float(largest))


@kernel
def _extend_tree(keys: Integers, first: int, pointers: Integers, heights: Integers, edges: Integers) -> None:
    """Add rows to a single-linkage clustering, by Sibson's SLINK (1973).

    Row j merges with a later row at `heights[j]`. Each height is the length of one edge of the minimum spanning tree,
    whose number, row × size + earlier row, travels with it. Equal lengths are ordered by that number, so the tree is
    unique. Prim's algorithm would choose the order of the rows itself, and so could not take them in blocks.
    """
    size = len(pointers)
    new_heights, new_edges = np.empty(size, np.int64), np.empty(size, np.int64)
    for row in range(first, first + len(keys)):
        for j in range(row):
            new_heights[j], new_edges[j] = keys[row - first, j], row * size + j
        for j in range(row):
            height, edge, later = new_heights[j], new_edges[j], pointers[j]
            if _shorter(height, edge, heights[j], edges[j]):
                height, heights[j] = heights[j], height
                edge, edges[j] = edges[j], edge
                pointers[j] = row
            if _shorter(height, edge, new_heights[later], new_edges[later]):
                new_heights[later], new_edges[later] = height, edge
        for j in range(row):
            later = pointers[j]
            if _shorter(heights[later], edges[later], heights[j], edges[j]):
                pointers[j] = row


@inlined
def _shorter(length: int, edge: int, other_length: int, other_edge: int) -> bool:
    return (length < other_length) | ((length == other_length) & (edge < other_edge))


@kernel
def _look_around(distances: Floats, keys: Integers, first: int, targets: Floats, nearby: Nearby) -> None:
    """Fill in `nearby` for a block of rows, which starts at `first`. A key beyond all others hides its row."""
    classmate_distance, enemy_distance, enemy, local_set, seen, nearest_error, local_error = nearby
    size = len(targets)
    smallest = np.empty(min(NEIGHBOURS, size - 1), np.int64)
    for row in range(first, first + len(keys)):
        own, target = keys[row - first], targets[row]
        own[row] = BEYOND_ALL_KEYS
        classmate_key = enemy_key = BEYOND_ALL_KEYS
        others = 0
        for j in range(size):
            others += own[j] < BEYOND_ALL_KEYS
            same = targets[j] == target
            classmate_key = min(classmate_key, own[j] if same else BEYOND_ALL_KEYS)
            enemy_key = min(enemy_key, BEYOND_ALL_KEYS if same else own[j])
        _keep_smallest(own, smallest)
        voters = min(len(smallest), others)
        last = smallest[voters - 1]
        reach = max(last, enemy_key)
        inside = nearest = closer = tied = 0
        nearest_sum = closer_sum = tied_sum = 0.0
        for j in range(size - 1, -1, -1):  # Backwards, so that the earliest of several enemies stays.
            key = own[j]
            if key == BEYOND_ALL_KEYS or (key > reach and key != classmate_key):
                continue
            gap = min(abs(targets[j] - target), 1.0)
            inside += key < enemy_key
            if key == enemy_key and gap > 0:
                enemy[row], enemy_distance[row] = j, distances[row - first, j]
            if key == classmate_key and gap == 0 and j != row:
                classmate_distance[row] = distances[row - first, j]
            if key == smallest[0]:
                nearest, nearest_sum = nearest + 1, nearest_sum + gap**2
            if key < last:
                closer, closer_sum = closer + 1, closer_sum + gap
            elif key == last:
                tied, tied_sum = tied + 1, tied_sum + gap
        local_set[row] = inside + 1
        seen[row] = others + 1
        nearest_error[row] = nearest_sum / nearest
        local_error[row] = (closer_sum + (voters - closer) * tied_sum / tied) / voters


@inlined
def _keep_smallest(keys: Integers, smallest: Integers) -> None:
    last = len(smallest) - 1
    smallest[:] = limit = BEYOND_ALL_KEYS
    for key in keys:
        if key < limit:
            place = last
            while place and key < smallest[place - 1]:
                smallest[place] = smallest[place - 1]
                place -= 1
            smallest[place] = key
            limit = smallest[last]
