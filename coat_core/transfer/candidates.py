"""The outcomes that a new case may take, and their gaps to the training outcomes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coat_core.arrays import Integers
from coat_core.cases.outcome import Outcome, encode_outcome, sorting_of
from coat_core.errors import InputError
from coat_core.inversions.ranks import Counters
from coat_core.measures.keys import order_keys

MOST_NUMBERS = 64


@dataclass(frozen=True, eq=False)
class Candidates:
    """The training `outcome`, whose levels include the candidates, and the candidates' `codes` among those levels."""

    outcome: Outcome
    codes: Integers

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def values(self) -> NDArray[Any]:
        return self.outcome.levels[self.codes]

    @cached_property
    def sorted_order(self) -> Integers:
        """Ordered classes have an order of their own, but scikit-learn expects `classes_` to be sorted."""
        return sorting_of(self.values)

    def gap_keys(self, codes: Integers) -> Integers:
        """The keys of the outcome gaps from each of these levels to every level."""
        return order_keys(self.outcome.gaps_between(codes[:, None], np.arange(len(self.outcome.levels))))

    @cached_property
    def grades(self) -> Integers:
        """Candidates × levels: the rank of each gap, where a gap of 0 has rank 0."""
        return np.array([np.unique(keys, return_inverse=True)[1] for keys in self.gap_keys(self.codes)])

    @cached_property
    def windows(self) -> Counters:
        return windows_of(self.grades)


def windows_of(grades: Integers) -> Counters:
    """Levels × candidates × 2: the range of the levels whose gap from the candidate is no larger than this level's.

    The levels must lie on a line, so that each row of `grades` falls to the candidate and then rises.
    """

    def larger_before(row: Integers) -> Integers:
        return np.searchsorted(-np.minimum.accumulate(row), -row)

    windows = np.empty((grades.shape[1], len(grades), 2), np.uint32)
    for candidate, row in enumerate(grades):
        windows[:, candidate, 0] = larger_before(row)
        windows[:, candidate, 1] = len(row) - larger_before(row[::-1])[::-1]
    return windows


def default_candidates(outcome: Outcome) -> Candidates:
    """Every class; for numbers, the distinct outcomes, thinned to 64 quantiles."""
    if outcome.has_classes or len(outcome.levels) <= MOST_NUMBERS:
        return Candidates(outcome, np.arange(len(outcome.levels)))
    quantiles = np.quantile(outcome.codes, np.linspace(0, 1, MOST_NUMBERS), method="nearest")
    return Candidates(outcome, np.unique(quantiles))


def given_candidates(outcome: Outcome, numbers: Any, scale: str) -> Candidates:
    """A user's numbers, which need not occur in training. `scale` is 'numeric' or 'relative'."""
    try:
        given = np.asarray(numbers, dtype=float)
    except (TypeError, ValueError):
        given = np.array([])
    if given.ndim != 1 or not len(given) or not np.isfinite(given).all():
        raise InputError(f"The candidates must be a list of finite numbers, not {numbers!r}.")
    both = encode_outcome(pd.Series(np.concatenate([outcome.values, given])), scale)
    return Candidates(both.take(np.arange(len(outcome))), np.unique(both.codes[len(outcome) :]))
