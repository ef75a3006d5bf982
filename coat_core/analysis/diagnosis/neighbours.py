"""Each row's nearest rows among a set of reference rows, a block at a time."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.jit import kernel
from coat_core.measures import Space
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.parallel import map_ranges


class Neighbours(NamedTuple):
    """Rows × neighbours, nearest first. `cases` are positions in the reference."""

    cases: Integers
    distances: Floats


def euclidean_space(points: Floats) -> ColumnSpace:
    return ColumnSpace(np.ascontiguousarray(points.T), Formula.euclidean(points.shape[1]))


def nearest(reference: Space, count: int, queries: Space | None = None) -> Neighbours:
    """The neighbours of `queries`; without them, of each reference row among the others. Ties go to earlier rows."""
    size = len(reference if queries is None else queries)
    seconds = size * len(reference) * (reference.pair_seconds + 2e-9)
    parts = map_ranges(_nearest_in_range, (reference, min(count, len(reference) - 1), queries), size, seconds)
    return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest_in_range(job: tuple[Space, int, Space | None], start: int, stop: int) -> Neighbours:
    reference, count, queries = job
    found = Neighbours(np.zeros((stop - start, count), np.int64), np.full((stop - start, count), np.inf))
    for anchors in reference.blocks(start, stop):
        distances = reference.distances(anchors, queries)
        if queries is None:
            distances[np.arange(len(anchors)), anchors] = np.inf
        _keep_smallest(distances, found.cases[anchors[0] - start :], found.distances[anchors[0] - start :])
    return found


@kernel
def _keep_smallest(distances: Floats, cases: Integers, smallest: Floats) -> None:
    last = cases.shape[1] - 1
    for row in range(len(distances)):
        for case in range(distances.shape[1]):
            distance, place = distances[row, case], last
            if distance < smallest[row, last]:
                while place and distance < smallest[row, place - 1]:
                    smallest[row, place], cases[row, place] = smallest[row, place - 1], cases[row, place - 1]
                    place -= 1
                smallest[row, place], cases[row, place] = distance, case
