"""The one search for nearest neighbours. It is exact, and its memory is linear."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.jit import inlined, kernel, unsigned
from coat_core.measures.keys import key_of_bits
from coat_core.measures.shortlist import QUERIES_A_PASS, Shortlists
from coat_core.measures.space import Space
from coat_core.parallel import Progress, map_ranges

Allowed = Callable[[Integers], Flags]
"""From the positions of some queries to queries × cases flags, which are true where the case may be a neighbour."""

_INFINITY = int(np.array(np.inf).view(np.int64))
_SELECTION_SECONDS = 1e-9
_SPARE = 8  # A shortlist is this much longer than needed, so that a few ties do not spoil it.
_FEWEST_TO_NARROW, _LEAST_NARROWING = 1_000, 12  # Cases, in all and for each neighbour. With fewer, all are compared.
_FEW = 16  # Up to so many neighbours, a first bound saves less than it costs.
_CHUNK = 16  # Cells that are skipped together if none is near.
_LANES_A_NEIGHBOUR = 4  # The first bound then lets in a sixth more cells than are wanted.


class Neighbours(NamedTuple):
    """Queries × neighbours, nearest first. Where a query has too few, the rest are case −1 at an infinite distance."""

    cases: Integers
    distances: Floats


def nearest(
    space: Space,
    count: int,
    queries: Space | None = None,
    *,
    allowed: Allowed | None = None,
    progress: Progress | None = None,
) -> Neighbours:
    """The `count` nearest cases of each query. Among cases at the same distance, the earlier ones come first.

    Without `queries`, each case is a query and is not its own neighbour.
    """
    search = Search(space, count, queries, allowed)
    parts = map_ranges(_nearest_in_range, search, search.size, search.seconds, progress)
    return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))


class Block(NamedTuple):
    """Some queries, and their separations from `cases`, which hold all their neighbours. A forbidden one is infinite.

    `cases` has a row for each query, or one row for all. `chosen` are the columns of the nearest, or −1.
    """

    anchors: Integers
    cases: Integers
    separations: Floats
    chosen: Integers


class Search:
    """The work of `nearest`, a block of queries at a time. The vote reads its blocks too."""

    def __init__(self, space: Space, count: int, queries: Space | None, allowed: Allowed | None) -> None:
        self.space, self.count, self.queries, self.allowed = space, count, queries, allowed
        self.source = space if queries is None else queries
        self.size = len(self.source)
        self.seconds = self.size * len(space) * (space.pair_seconds + _SELECTION_SECONDS)
        narrows = len(space) > max(_FEWEST_TO_NARROW, _LEAST_NARROWING * count) and self.size >= QUERIES_A_PASS
        self.shortlists = Shortlists.of(space, self.source) if narrows and count and allowed is None else None

    def blocks(self, start: int, stop: int) -> Iterator[Block]:
        """Each query from `start` to `stop` is in one block."""
        left = np.arange(start, stop)
        if self.shortlists is not None:
            settled = np.zeros(len(left), bool)
            for anchors in np.array_split(left, -(-len(left) // QUERIES_A_PASS)):
                cases, separations, floors = self.shortlists.draw(anchors, self.count + _SPARE)
                if self.queries is None:
                    separations[cases == anchors[:, None]] = np.inf
                chosen = _select(separations.view(np.int64), self.count)
                last = chosen[:, -1]
                sure = (last >= 0) & (separations[np.arange(len(anchors)), last] < floors)
                settled[anchors - start] = sure
                yield Block(anchors[sure], cases[sure], separations[sure], chosen[sure])
            left = left[~settled]
        cases = np.arange(len(self.space))[None]
        for places in self.space.blocks(0, len(left)):
            anchors = left[places]
            separations = self.space.separations(anchors, self.queries)
            if self.allowed is not None:
                np.copyto(separations, np.inf, where=~self.allowed(anchors))
            if self.queries is None:
                separations[np.arange(len(anchors)), anchors] = np.inf
            yield Block(anchors, cases, separations, _select(separations.view(np.int64), self.count))


def _nearest_in_range(search: Search, start: int, stop: int) -> Neighbours:
    shape = stop - start, search.count
    found = Neighbours(np.full(shape, -1), np.full(shape, np.inf))
    for block in search.blocks(start, stop):
        rows, places = np.nonzero(block.chosen >= 0)
        columns, cells = block.chosen[rows, places], (block.anchors[rows] - start, places)
        found.cases[cells] = block.cases[rows % len(block.cases), columns]
        found.distances[cells] = search.space.as_distances(block.separations[rows, columns])
    return found


@kernel
def _select(bits: Integers, count: int) -> Integers:
    """For each row of separations, given by their bits, the columns of the `count` smallest finite ones, or −1."""
    chosen = np.full((len(bits), count), -1)
    keys = np.empty(2 * count + 2 * _CHUNK, np.int64)
    columns = np.empty(len(keys), np.int64)
    spare = np.empty((2, len(keys)), np.int64)
    minima = np.empty(_LANES_A_NEIGHBOUR * count, np.int64)
    for row in range(len(bits) if count else 0):
        cells = bits[row]
        edge = key_of_bits(_INFINITY)
        if count > _FEW and len(cells) >= 2 * len(minima):
            edge = min(edge, key_of_bits(_upper_bound(cells, count, minima)) + 1)
        filled = 0
        for start in range(0, len(cells), _CHUNK):
            stop = min(start + _CHUNK, len(cells))
            nearer = False
            for column in range(unsigned(start), unsigned(stop)):
                nearer |= key_of_bits(cells[column]) < edge
            if nearer:
                for column in range(unsigned(start), unsigned(stop)):  # Writing every cell is quicker than asking.
                    key = key_of_bits(cells[column])
                    keys[unsigned(filled)] = key
                    columns[unsigned(filled)] = column
                    filled += key < edge
            if filled + _CHUNK > len(keys) or stop == len(cells):
                _sort(keys[:filled], columns, spare)
                filled = min(filled, count)
                edge = keys[count - 1] if filled == count else edge
        for place in range(filled):
            chosen[row, place] = columns[place]
    return chosen


@inlined
def _sort(keys: Integers, columns: Integers, spare: Integers) -> None:
    """A stable sort of both. It counts the smaller keys of each, which takes vector instructions and no branch."""
    for i in range(len(keys)):
        spare[0, i], spare[1, i] = keys[i], columns[i]
    for i in range(len(keys)):
        key, rank = spare[0, i], 0
        for j in range(len(keys)):
            rank += spare[0, j] < key + (j < i)
        keys[unsigned(rank)], columns[unsigned(rank)] = key, spare[1, i]


@inlined
def _upper_bound(cells: Integers, count: int, minima: Integers) -> int:
    """A value that at least `count` of the cells do not exceed, and not many more. Few cells then need sorting.

    The cells are dealt out to lanes. Each lane's minimum is a cell of its own, so a bisection among those will do.
    """
    lanes = len(minima)
    minima[:] = _INFINITY
    for start in range(0, len(cells) - lanes + 1, lanes):
        dealt = cells[start : start + lanes]
        for lane in range(lanes):
            minima[lane] = min(minima[lane], dealt[lane])
    low, high = 0, _INFINITY
    while low < high:
        middle = low + (high - low) // 2
        within = 0
        for lane in range(lanes):
            within += minima[lane] <= middle
        if within < count:
            low = middle + 1
        elif within <= count + count // 16:
            return middle
        else:
            high = middle
    return high
