"""The one search for nearest neighbours. It is exact, and its memory is linear."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.measures.shortlist import QUERIES_A_PASS, Shortlists
from coat_core.measures.smallest import smallest
from coat_core.measures.space import Space
from coat_core.parallel import Progress, map_ranges

Allowed = Callable[[Integers], Flags]
"""From the positions of some queries to queries × cases flags, which are true where the case may be a neighbour."""

_SELECTION_SECONDS = 1e-9
_SPARE = 8  # A shortlist is this much longer than needed, so that a few ties do not spoil it.
_FEWEST_TO_NARROW, _LEAST_NARROWING = 1_000, 12  # Cases, in all and for each neighbour. With fewer, all are compared.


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
                chosen = smallest(separations.view(np.int64), self.count)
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
            yield Block(anchors, cases, separations, smallest(separations.view(np.int64), self.count))


def _nearest_in_range(search: Search, start: int, stop: int) -> Neighbours:
    shape = stop - start, search.count
    found = Neighbours(np.full(shape, -1), np.full(shape, np.inf))
    for block in search.blocks(start, stop):
        rows, places = np.nonzero(block.chosen >= 0)
        columns, cells = block.chosen[rows, places], (block.anchors[rows] - start, places)
        found.cases[cells] = block.cases[rows % len(block.cases), columns]
        found.distances[cells] = search.space.as_distances(block.separations[rows, columns])
    return found
