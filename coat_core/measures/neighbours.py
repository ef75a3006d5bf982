"""The one search for nearest neighbours, and the one k-NN vote and score. Both are exact, in linear memory."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.jit import kernel
from coat_core.measures.keys import key_of_bits
from coat_core.measures.shortlist import QUERIES_A_PASS, Shortlists
from coat_core.measures.space import Space
from coat_core.parallel import Progress, map_ranges

Allowed = Callable[[Integers], Flags]
"""From the positions of some queries to queries × cases flags, which are true where the case may be a neighbour."""

_INFINITY = int(np.array(np.inf).view(np.int64))
_SELECTION_SECONDS = 1e-9
_SPARE = 8  # A shortlist is this much longer than needed, so that a few ties do not spoil it.
_SAME_VOTE = 1e-12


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
    search = _Search(space, count, queries, allowed)
    parts = map_ranges(_nearest_in_range, search, search.size, search.seconds, progress)
    return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))


def knn_votes(
    space: Space,
    outcome: Outcome,
    queries: Space | None = None,
    *,
    k: int = 5,
    balanced: bool = False,
    allowed: Allowed | None = None,
    abstain: bool = False,
) -> Floats:
    """Queries × classes shares of the `k` nearest cases' votes, or queries × 1 means of a numeric outcome.

    Cases tied with the k-th share the votes that remain. If `balanced`, each class's votes are divided by its share of
    the cases. A query that is allowed no neighbour gets the vote of all cases, or NaN if it may `abstain`.
    """
    if outcome.has_classes:
        unit, ballots = 1.0, _Ballots(outcome.codes, np.ones(len(outcome)), len(outcome.levels))
    else:
        unit = _unit(outcome)
        ballots = _Ballots(np.zeros(len(outcome), np.int64), outcome.values / unit, 1)
    search = _Search(space, k, queries, allowed)
    votes = np.concatenate(list(map_ranges(_votes_in_range, (search, ballots), search.size, search.seconds)))
    if not abstain:
        votes[np.isnan(votes[:, 0])] = np.bincount(ballots.columns, ballots.amounts, ballots.width) / len(outcome)
    if balanced and outcome.has_classes:
        votes /= np.maximum(outcome.sizes, 1)
        votes /= votes.sum(axis=1, keepdims=True)
    return votes * unit


def knn_credits(votes: Floats, truth: Outcome, pooled: Outcome | None = None) -> Floats:
    """Each query's part in the score: their mean is the accuracy, or R². Classes that tie for the lead share it.

    If the queries are one fold of many, `pooled` holds the outcomes of them all, whose variance R² then uses.
    """
    if truth.has_classes:
        leaders = votes >= votes.max(axis=1, keepdims=True) - _SAME_VOTE
        return np.asarray(leaders[np.arange(len(truth)), truth.codes] / leaders.sum(axis=1))
    unit = _unit(truth)
    errors, values = votes[:, 0] / unit - truth.values / unit, (truth if pooled is None else pooled).values / unit
    return np.asarray(1 - errors**2 / (values.var() if np.ptp(values) else 1.0))


def knn_score(votes: Floats, truth: Outcome, balanced: bool = False) -> float:
    """Accuracy, or R² for a numeric outcome. If `balanced`, the mean of the accuracies of the classes present."""
    weights = 1 / truth.sizes[truth.codes] if balanced and truth.has_classes else None
    return float(np.average(knn_credits(votes, truth), weights=weights))


def _unit(outcome: Outcome) -> float:
    """A power of two near the largest outcome. In this unit, sums and squares cannot overflow."""
    return float(2.0 ** (np.frexp(np.abs(outcome.levels).max())[1] - 1))


class _Block(NamedTuple):
    """Some queries, and their separations from `cases`, which hold all their neighbours. A forbidden one is infinite.

    `chosen` are the columns of the nearest, or −1.
    """

    anchors: Integers
    cases: Integers
    separations: Floats
    chosen: Integers


class _Search:
    def __init__(self, space: Space, count: int, queries: Space | None, allowed: Allowed | None) -> None:
        self.space, self.count, self.queries, self.allowed = space, count, queries, allowed
        self.source = space if queries is None else queries
        self.size, self.cases = len(self.source), np.arange(len(space))
        self.seconds = self.size * len(space) * (space.pair_seconds + _SELECTION_SECONDS)
        narrows = len(space) > 4 * QUERIES_A_PASS * (count + _SPARE) and self.size >= QUERIES_A_PASS
        self.shortlists = Shortlists.of(space, self.source) if narrows and count and allowed is None else None

    def blocks(self, start: int, stop: int) -> Iterator[_Block]:
        """Each query from `start` to `stop` is in one block."""
        left = np.arange(start, stop)
        if self.shortlists is not None:
            settled = np.zeros(len(left), bool)
            for anchors in np.array_split(left, -(-len(left) // QUERIES_A_PASS)):
                cases, floors = self.shortlists.draw(anchors, self.count + _SPARE)
                block = self._compare(anchors, cases)
                sure = block.separations[np.arange(len(anchors)), block.chosen[:, -1]] < floors
                settled[anchors - start] = sure
                yield _Block(anchors[sure], cases, block.separations[sure], block.chosen[sure])
            left = left[~settled]
        for places in self.space.blocks(0, len(left)):
            yield self._compare(left[places], self.cases)

    def _compare(self, anchors: Integers, cases: Integers) -> _Block:
        if cases is self.cases:
            separations = self.space.separations(anchors, self.queries)
        else:
            separations = self.space.take(cases).separations(anchors, self.source)
        if self.allowed is not None:
            np.copyto(separations, np.inf, where=~self.allowed(anchors))
        if self.queries is None:
            places = np.searchsorted(cases, anchors).clip(max=len(cases) - 1)
            present = cases[places] == anchors
            separations[present, places[present]] = np.inf
        return _Block(anchors, cases, separations, _select(separations.view(np.int64), self.count))


def _nearest_in_range(search: _Search, start: int, stop: int) -> Neighbours:
    shape = stop - start, search.count
    found = Neighbours(np.full(shape, -1), np.full(shape, np.inf))
    for block in search.blocks(start, stop):
        rows, places = np.nonzero(block.chosen >= 0)
        columns, cells = block.chosen[rows, places], (block.anchors[rows] - start, places)
        found.cases[cells] = block.cases[columns]
        found.distances[cells] = search.space.as_distances(block.separations[rows, columns])
    return found


class _Ballots(NamedTuple):
    """Case i adds `amounts[i]` to column `columns[i]` of a query's votes."""

    columns: Integers
    amounts: Floats
    width: int


def _votes_in_range(job: tuple[_Search, _Ballots], start: int, stop: int) -> Floats:
    search, ballots = job
    votes = np.full((stop - start, ballots.width), np.nan)
    for block in search.blocks(start, stop):
        _vote(block.separations.view(np.int64), block.chosen, block.cases, ballots, block.anchors - start, votes)
    return votes


@kernel
def _select(bits: Integers, count: int) -> Integers:
    """For each row of separations, given by their bits, the columns of the `count` smallest finite ones."""
    chosen = np.full((len(bits), count), -1)
    keys = np.empty(count, np.int64)
    for row in range(len(bits) if count else 0):
        keys[:] = edge = key_of_bits(_INFINITY)
        cells, columns = bits[row], chosen[row]
        for column in range(len(cells)):
            key = key_of_bits(cells[column])
            if key < edge:
                place = count - 1
                while place and key < keys[place - 1]:
                    keys[place], columns[place] = keys[place - 1], columns[place - 1]
                    place -= 1
                keys[place], columns[place] = key, column
                edge = keys[count - 1]
    return chosen


@kernel
def _vote(bits: Integers, chosen: Integers, cases: Integers, ballots: _Ballots, rows: Integers, votes: Floats) -> None:
    """Write the `rows` of `votes`. The weights are whole numbers until the last step, so equal votes are equal."""
    for row in range(len(bits)):
        cells, total = bits[row], votes[rows[row]]
        voters = (chosen[row] >= 0).sum()
        if voters == 0:
            continue
        edge = key_of_bits(cells[chosen[row, voters - 1]])
        inside = 0
        while key_of_bits(cells[chosen[row, inside]]) < edge:
            inside += 1
        total[:], tied = 0.0, 0
        for column in range(len(cells)):
            if key_of_bits(cells[column]) == edge:
                total[ballots.columns[cases[column]]] += ballots.amounts[cases[column]] * (voters - inside)
                tied += 1
        for column in chosen[row, :inside]:
            total[ballots.columns[cases[column]]] += ballots.amounts[cases[column]] * tied
        total /= voters * tied
