"""The network measures: a graph joins the classmates that are close, with one bit for each pair."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import lobpcg

from coat_core.analysis.as_new import Strangers
from coat_core.arrays import Floats, Integers
from coat_core.jit import inlined, kernel
from coat_core.measures import Space
from coat_core.measures.keys import order_keys

CLOSE_SHARE = 0.15
_Bits = NDArray[np.uint64]


def network_measures(
    space: Space, codes: Integers, largest_distance: float, strangers: Strangers | None = None
) -> dict[str, float]:
    """Density, ClsCoef and Hubs. No edge joins two classes, so each class has its own, smaller, matrix.

    Only `strangers` are joined.
    """
    size, limit = len(codes), order_keys(np.array([CLOSE_SHARE * largest_distance]))[0]
    classes = np.split(np.argsort(codes, kind="stable"), np.flatnonzero(np.diff(np.sort(codes))) + 1)
    graphs = [_adjacency(space.take(rows), limit, strangers.take(rows) if strangers else None) for rows in classes]
    graphs = [graph for graph in graphs if graph.any()]
    if not graphs:
        return {"Density": 1.0, "ClsCoef": 1.0, "Hubs": 1.0}
    degrees = np.concatenate([np.bitwise_count(graph).sum(axis=1) for graph in graphs]).astype(float)
    triangles = np.concatenate([_triangles(graph) for graph in graphs])
    return {
        "Density": float(1 - degrees.sum() / (size * (size - 1))),
        "ClsCoef": float(1 - (triangles / np.maximum(degrees * (degrees - 1) / 2, 1)).sum() / size),
        "Hubs": float(1 - _hub_scores(graphs, degrees).sum() / size),
    }


def _adjacency(space: Space, limit: int, strangers: Strangers | None) -> _Bits:
    """Bit j of row i says whether i and j are joined. Under a one-way distance, the later row decides."""
    graph = np.zeros((len(space), -(-len(space) // 64)), np.uint64)
    for anchors in space.blocks(0, len(space)):
        keys = order_keys(space.distances(anchors))
        if strangers:
            keys[~strangers.are(anchors[:, None])] = limit
        _join(keys, anchors[0], limit, graph)
    return graph


def _hub_scores(graphs: list[_Bits], degrees: Floats) -> Floats:
    """The leading eigenvector. Equally strong parts of the graph share it, because the search starts from all rows."""
    ends = np.cumsum([len(graph) for graph in graphs])

    def multiply(vectors: Floats) -> Floats:
        parts = np.split(np.ascontiguousarray(vectors[:, 0]), ends)
        products = [_neighbour_sums(graph, part) for graph, part in zip(graphs, parts, strict=False)]
        return np.concatenate([*products, np.zeros(len(parts[-1]))])[:, None]

    # LOBPCG needs five rows, and rows without edges change nothing.
    start = np.append(degrees > 0, np.zeros(3))[:, None]
    scores = np.abs(lobpcg(multiply, start, tol=1e-7 * degrees.max(), maxiter=5_000)[1][:, 0])
    return np.asarray(scores / scores.max())


@kernel
def _join(keys: Integers, first: int, limit: int, graph: _Bits) -> None:
    for row in range(first, first + len(keys)):
        for other in range(row):
            if keys[row - first, other] < limit:
                graph[row, other >> 6] |= np.uint64(1) << np.uint64(other & 63)
                graph[other, row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@kernel
def _triangles(graph: _Bits) -> Floats:
    """The number of triangles at each row. An edge lies in one for each neighbour that its two ends share."""
    found, neighbours = np.zeros(len(graph)), np.empty(len(graph), np.int64)
    for row in range(len(graph)):
        own = graph[row]
        for other in neighbours[: _list_bits(own, neighbours)]:
            if other < row:
                theirs, shared = graph[other], 0
                for word in range(len(own)):
                    shared += _count_bits(own[word] & theirs[word])
                found[row] += shared / 2
                found[other] += shared / 2
    return found


@kernel
def _neighbour_sums(graph: _Bits, values: Floats) -> Floats:
    sums, neighbours = np.zeros(len(graph)), np.empty(len(graph), np.int64)
    for row in range(len(graph)):
        total = 0.0
        for other in neighbours[: _list_bits(graph[row], neighbours)]:
            total += values[other]
        sums[row] = total
    return sums


@inlined
def _list_bits(words: _Bits, places: Integers) -> int:
    """Write the places of the set bits, and return their number."""
    count = 0
    for index in range(len(words)):
        word = words[index]
        while word:
            below = word - np.uint64(1)
            places[count] = 64 * index + _count_bits(below & ~word)
            count += 1
            word &= below
    return count


@inlined
def _count_bits(word: np.uint64) -> int:
    """Numba has no bit count, but the compiler turns this loop into one instruction."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count
