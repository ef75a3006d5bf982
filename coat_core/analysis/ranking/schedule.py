"""Choose the size of each round of a race, so that the race ends when its time budget does."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from time import perf_counter

import numpy as np

from coat_core.errors import InputError
from coat_core.parallel import Progress

FIRST_ROUND = 1_000
_SMALLEST_ROUND = 200
_WORTHWHILE_GROWTH = 1.25
_ALWAYS_KEPT = 3  # The leaders on the rate, the local rate and the k-NN score never stop.
_CHEAP_ROUND = 0.06  # A round that takes less of the time is worth it anyway, since its intervals may be tight.
_SAFE_SHARE = 0.95  # Of the affordable rows. Giving up a late round costs far more than a slightly smaller one.
_SURELY_AFFORDABLE = 0.25  # A table that should take this share of the budget is counted whole, whatever happens.
_MOST_OVERRUN = 1.15  # A round that would end later than this multiple of the budget is given up for a smaller one.
_TELLING_SHARE = 0.1  # This much of a round, or of the budget, is enough to foresee the round's end.


class TooSlow(Exception):
    """The round in progress would end too late."""


class Schedule:
    """The clock of one race. `pace` holds each measure's seconds a pair of rows: first a guess, then as last timed.

    With `sizes`, the rounds are those, however long they take. A size of 0 means that the race is over.
    """

    def __init__(
        self, pace: dict[str, float], rows: int, budget: float, sizes: Sequence[int] | None, progress: Progress | None
    ) -> None:
        self._pace, self._rows, self._progress = pace, rows, progress
        self._fixed = None if sizes is None else _checked_sizes(sizes, rows)
        self._budget = budget if sizes is None else np.inf
        self._running, self._size = list(pace), 0
        self._finished = 0  # The size of the last round that came to its end.
        self._assured = _SMALLEST_ROUND  # Until then, a round of up to this size is never given up.
        self._reported, self._started = 0.0, perf_counter()

    def first_size(self) -> int:
        if self._fixed:
            return self._fixed[0]
        affordable = self._affordable(self._running)
        if self._rows <= max(affordable * np.sqrt(_SURELY_AFFORDABLE), FIRST_ROUND):
            return self.insist_on(self._rows)
        return int(np.clip(_in_hundreds(affordable / 2), _SMALLEST_ROUND, FIRST_ROUND))

    def insist_on(self, size: int) -> int:
        self._assured = size
        return size

    def affords_every_row(self, running: list[str]) -> bool:
        return not self._fixed and self._finished < self._rows <= self._affordable(running)

    def next_size(self, running: list[str], tight: bool) -> int:
        """The whole table is worth having even when the intervals are `tight`."""
        size, affordable = self._finished, self._affordable(running)
        if self._fixed or size == self._rows:
            return min((later for later in self._fixed or () if later > size), default=0)
        if self._rows <= min(affordable, np.inf if tight else 4 * size):
            return self._rows
        last_size = _in_hundreds(_SAFE_SHARE * affordable)
        if (tight and size > FIRST_ROUND) or last_size < _WORTHWHILE_GROWTH * size:
            return 0
        # A doubled round in between pays if the share of the time that it takes is less than the share of the measures
        # that it may stop. Otherwise all the time that is left goes into the next round.
        may_stop = max(1 - _ALWAYS_KEPT / len(running), _CHEAP_ROUND)
        return 2 * size if (2 * size / affordable) ** 2 < may_stop else last_size

    def smaller_size(self) -> int:
        """What to try after a round that was too slow."""
        size = _in_hundreds(min(self._affordable(self._running), 0.9 * self._size))
        if not self._finished:
            return max(size, self._assured)
        return size if size >= _WORTHWHILE_GROWTH * self._finished else 0

    def timed(self, running: list[str], size: int) -> Iterator[tuple[str, Progress]]:
        """Give each measure of a round its turn, with a progress callback that may raise `TooSlow`."""
        self._running, self._size, began = running, size, perf_counter()
        self._last_heard, self._longest_silence = began, 0.0
        edges = np.cumsum([0.0, *(self._pace[name] for name in running)])
        timed_pace = {}
        for name, (start, stop) in zip(running, pairwise(edges / edges[-1]), strict=True):
            turn = perf_counter()
            yield name, partial(self._watch, began, start, stop)
            timed_pace[name] = (perf_counter() - turn) / size**2
        self._pace, self._finished = self._pace | timed_pace, size

    def _watch(self, began: float, start: float, stop: float, share: float) -> None:
        now, share = perf_counter(), max(start + (stop - start) * share, 1e-9)
        self._longest_silence, self._last_heard = max(self._longest_silence, now - self._last_heard), now
        spent, whole_round = now - self._started, (now - began) / share
        if self._progress:
            self._reported = max(self._reported, min(self._share_of_race(share, spent, whole_round), 1.0))
            self._progress(self._reported)
        # The reports lag behind the work, because other cores are part-way through later ranges. Without an allowance
        # for that, a round that is on time would be given up.
        earliest_end = spent + (1 - share) * (now - began - self._longest_silence) / share
        telling = share >= _TELLING_SHARE or now - began >= _TELLING_SHARE * self._budget
        may_stop = share < 1 - 1e-9 and (self._finished or self._size > self._assured)
        if telling and may_stop and earliest_end > _MOST_OVERRUN * self._budget:
            slowness = whole_round / (self._size**2 * sum(self._pace[name] for name in self._running))
            self._pace = {name: pace * slowness for name, pace in self._pace.items()}
            raise TooSlow

    def _share_of_race(self, share: float, spent: float, whole_round: float) -> float:
        if self._fixed:
            costs = np.square(self._fixed, dtype=float)
            return float((costs[costs < self._size**2].sum() + share * self._size**2) / costs.sum())
        end = spent + (1 - share) * whole_round
        return spent / (end if self._size == self._rows else max(end, self._budget))

    def _affordable(self, running: list[str]) -> float:
        """The rows on which these measures can be counted in the time that is left."""
        left = max(self._budget - (perf_counter() - self._started), 0)
        return float(np.sqrt(left / sum(self._pace[name] for name in running)))


def _in_hundreds(rows: float) -> int:
    return int(rows // 100 * 100)


def _checked_sizes(sizes: Sequence[int], rows: int) -> list[int]:
    given = np.asarray(sizes)
    if given.ndim != 1 or given.dtype.kind not in "iu" or (np.diff(given.astype(np.int64), prepend=2) <= 0).any():
        raise InputError(f"The sizes of the rounds must be rising whole numbers from 3 up, not {sizes!r}.")
    return sorted({min(size, rows) for size in given.tolist()})
