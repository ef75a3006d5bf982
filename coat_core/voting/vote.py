"""The one vote: each of a row's nearest cases weighs by its rank. Five plain neighbours are one setting of it.

It needs only the order of the distances, as Γ does, so it serves every measure. Tied cases share their ranks' weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError
from coat_core.jit import kernel, unsigned
from coat_core.measures.keys import key_of_bits, order_keys
from coat_core.measures.neighbours import Allowed, Search
from coat_core.measures.space import Space
from coat_core.parallel import Progress, map_ranges

MOST_VOTERS = 100  # More gain nothing on the tables that we tried, and cost time.
_DECAYS_A_REACH = 6  # So many decays away, a case weighs under 1/300 of the first, and is not worth finding.


@dataclass(frozen=True)
class Vote:
    """The case of rank r, from 1 up to `voters`, weighs in proportion to r^(−power) · exp(−r / decay)."""

    voters: int
    power: float = 0.0
    decay: float = math.inf

    @classmethod
    def ranked(cls, power: float, decay: float) -> "Vote":
        return cls(min(math.ceil(_DECAYS_A_REACH * decay), MOST_VOTERS), power, decay)

    @property
    def is_plain(self) -> bool:
        return self.power == 0 and self.decay == math.inf

    @property
    def weights(self) -> Floats:
        """By rank. They add up to 1."""
        ranks = np.arange(1.0, self.voters + 1)
        weights = ranks**-self.power * np.exp(-ranks / self.decay)
        return np.asarray(weights / weights.sum())

    @property
    def reach(self) -> int:
        """How many of the nearest cases hold nine tenths of a ranked vote, or all of a plain one."""
        return self.voters if self.is_plain else int(np.searchsorted(self.weights.cumsum(), 0.9)) + 1


FIVE_NEIGHBOURS = Vote(5)

# Each decay is about twice the last, since the error changes little between them. The narrowest suits tables with no
# noise, where the nearest case is nearly always right.
RANKED_VOTES = tuple(Vote.ranked(power, decay) for decay in (1, 2, 4, 8, 16, 32, 64, 200) for power in (1.0, 0.5, 0.0))


def votes_for(k: int | str) -> tuple[Vote, ...]:
    """The votes to choose from: the ranked ones for 'auto', or a plain one of `k` cases."""
    if isinstance(k, str) and k == "auto":
        return RANKED_VOTES
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is 'auto', or the number of neighbours that vote: a whole number, 1 or more, not {k!r}.")
    return (Vote(int(k)),)


def cast_vote(
    space: Space,
    outcome: Outcome,
    queries: Space | None = None,
    vote: Vote = FIVE_NEIGHBOURS,
    *,
    allowed: Allowed | None = None,
    owners: Integers | None = None,
    abstain: bool = False,
    progress: Progress | None = None,
) -> Floats:
    """Queries × classes: each class's share of the vote. For a number, the voters' mean and standard deviation.

    Without `queries`, each case is one, and does not vote on itself. A query that is `allowed` no voter gets the vote
    of all cases, or NaN if it may `abstain`. If several queries stand for one row, `owners` holds each one's row, in
    rising order, and their votes are pooled.
    """
    return poll(space, outcome, queries, [vote], allowed, owners, abstain, progress).votes[:, 0]


class Poll(NamedTuple):
    """`votes` is rows × votes × classes, or × 2. `nearest` is each query's distance to its nearest voter."""

    votes: Floats
    nearest: Floats


def poll(
    space: Space,
    outcome: Outcome,
    queries: Space | None,
    votes: Sequence[Vote],
    allowed: Allowed | None = None,
    owners: Integers | None = None,
    abstain: bool = False,
    progress: Progress | None = None,
) -> Poll:
    """`cast_vote` for several votes in one search."""
    ballots = _Ballots.of(outcome)
    search = Search(space, min(max(vote.voters for vote in votes), len(space)), queries, allowed)
    job = search, ballots, _cumulative_weights(tuple(votes), search.count)
    parts = map_ranges(_totals_in_range, job, search.size, search.seconds, progress)
    totals, nearest = map(np.concatenate, zip(*parts, strict=True))
    if not abstain and (unheard := np.isnan(totals[:, 0, 0])).any():
        totals[unheard] = ballots.mean()[:, None]
    if owners is not None and len(owners) > owners[-1] + 1:
        sizes = np.bincount(owners)
        totals = np.add.reduceat(totals, sizes.cumsum() - sizes) / sizes[:, None, None]
    totals = totals.transpose(0, 2, 1)
    votes_cast = totals if outcome.has_classes else _means_and_deviations(totals, outcome)
    return Poll(votes_cast, space.as_distances(nearest))


def voter_weights(separations: Floats, vote: Vote) -> Floats:
    """Each case's weight in the vote on one query, from its separation. An infinite one has no vote."""
    weights = np.zeros(len(separations))
    if not len(present := np.flatnonzero(np.isfinite(separations))):
        return weights
    keys = order_keys(separations[present])
    count = min(vote.voters, len(keys))
    is_voter = keys <= np.partition(keys, count - 1)[count - 1]
    _, ties, sizes = np.unique(keys[is_voter], return_inverse=True, return_counts=True)
    cumulative = _cumulative_weights((vote,), count)[:, 0]
    shares = np.diff(cumulative[np.minimum(sizes.cumsum(), count)], prepend=0.0) / cumulative[-1]
    weights[present[is_voter]] = (shares / sizes)[ties]
    return weights


def unit_of(outcome: Outcome) -> float:
    """A power of two near the largest number among the outcomes. In this unit, sums and squares cannot overflow."""
    return float(2.0 ** (np.frexp(np.abs(outcome.levels).max())[1] - 1))


class _Ballots(NamedTuple):
    """Case i adds the row `amounts[i]` to a query's totals, from the column `columns[i]` on.

    For classes, that is a 1 in its class's column. For a number, it is the number and its squared deviation.
    """

    columns: Integers
    amounts: Floats
    width: int

    @classmethod
    def of(cls, outcome: Outcome) -> "_Ballots":
        if outcome.has_classes:
            return cls(outcome.codes, np.ones((len(outcome), 1)), len(outcome.levels))
        numbers = outcome.values / unit_of(outcome)
        amounts = np.column_stack([numbers, (numbers - _centre(outcome)) ** 2])
        return cls(np.zeros(len(outcome), np.int64), amounts, 2)

    def mean(self) -> Floats:
        """The totals if all cases weigh the same."""
        totals = np.zeros(self.width)
        np.add.at(totals, self.columns[:, None] + np.arange(self.amounts.shape[1]), self.amounts)
        return totals / len(self.columns)


def _centre(outcome: Outcome) -> float:
    """Deviations are taken from a middling number, so that a small spread of large numbers keeps its digits."""
    return float(outcome.levels[len(outcome.levels) // 2] / unit_of(outcome))


def _means_and_deviations(totals: Floats, outcome: Outcome) -> Floats:
    unit = unit_of(outcome)
    means = totals[..., 0].clip(outcome.levels[0] / unit, outcome.levels[-1] / unit)
    variances = np.maximum(totals[..., 1] - (means - _centre(outcome)) ** 2, 0)
    return np.stack([means, np.sqrt(variances)], axis=-1) * unit


@lru_cache(maxsize=32)
def _cumulative_weights(votes: tuple[Vote, ...], count: int) -> Floats:
    """(count + 1) × votes: the weight of the nearest 0, 1, … `count` cases."""
    weights = np.zeros((count + 1, len(votes)))
    for column, vote in enumerate(votes):
        within = min(vote.voters, count)
        weights[1 : within + 1, column] = Vote(within, vote.power, vote.decay).weights
    return weights.cumsum(axis=0)


def _totals_in_range(job: tuple[Search, _Ballots, Floats], start: int, stop: int) -> tuple[Floats, Floats]:
    search, ballots, cumulative = job
    totals = np.full((stop - start, ballots.width, cumulative.shape[1]), np.nan)
    nearest = np.full(stop - start, np.inf)
    for block in search.blocks(start, stop):
        bits = block.separations.view(np.int64)
        _add_ballots(bits, block.chosen, block.cases, ballots, cumulative, block.anchors - start, totals)
        rows = np.flatnonzero(block.chosen[:, 0] >= 0)
        nearest[block.anchors[rows] - start] = block.separations[rows, block.chosen[rows, 0]]
    return totals, nearest


@kernel
def _add_ballots(
    bits: Integers,
    chosen: Integers,
    cases: Integers,
    ballots: _Ballots,
    cumulative: Floats,
    rows: Integers,
    totals: Floats,
) -> None:
    """Write the `rows` of `totals`. `bits` are the queries' separations from `cases`, and `chosen` their nearest."""
    columns, amounts = ballots.columns, ballots.amounts
    tied = np.empty(bits.shape[1] + 1, np.int64)
    pooled = np.zeros(ballots.width)
    votes = cumulative.shape[1]
    for row in range(len(bits)):
        cells, nearest, own_cases, total = bits[row], chosen[row], cases[row % len(cases)], totals[rows[row]]
        voters = 0
        while voters < len(nearest) and nearest[voters] >= 0:
            voters += 1
        if not voters:
            continue
        total[:] = 0.0
        start = 0
        while start < voters:
            # The cases that tie with the one of this rank.
            key = key_of_bits(cells[nearest[start]])
            stop = start
            while stop < voters and key_of_bits(cells[nearest[stop]]) == key:
                tied[stop - start] = nearest[stop]
                stop += 1
            size = stop - start
            if stop == voters:  # The last tie may go on beyond the chosen ones.
                size = _find_tied(cells, key, tied, size)

            # They share their ranks' weights. Their ballots are pooled first, because a tie can hold thousands.
            for member in range(size):
                case = unsigned(own_cases[unsigned(tied[member])])
                tied[member] = first = columns[case]
                for part in range(amounts.shape[1]):
                    pooled[unsigned(first + part)] += amounts[case, part]
            is_large = size > ballots.width  # Then it is quicker to visit every column than every member's.
            for member in range(ballots.width // amounts.shape[1] if is_large else size):
                for part in range(amounts.shape[1]):
                    column = unsigned((member if is_large else tied[member]) + part)
                    if pooled[column]:
                        amount = pooled[column] / size
                        pooled[column] = 0.0
                        for vote in range(votes):
                            total[column, vote] += amount * (cumulative[stop, vote] - cumulative[start, vote])
            start = stop
        for column in range(len(total)):
            for vote in range(votes):
                total[column, vote] /= cumulative[voters, vote]


@kernel
def _find_tied(cells: Integers, key: int, tied: Integers, known: int) -> int:
    """List in `tied` all the columns with this key, of which `known` are there already, and say how many they are."""
    count = 0
    for column in range(len(cells)):  # Counting alone becomes vector instructions, and usually settles it.
        count += key_of_bits(cells[column]) == key
    if count > known:
        place = 0
        for column in range(len(cells)):  # Writing every column is quicker than asking, and needs one spare place.
            tied[unsigned(place)] = column
            place += key_of_bits(cells[column]) == key
    return count
