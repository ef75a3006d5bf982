"""Seeded samples of a large table, which neither the order of its rows nor a rare class can spoil."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import checked_seed

_FEWEST_WORTH_A_STRATUM = 5


class Sample(NamedTuple):
    """Positions in rising order. If rare outcomes got extra places, `weights` are the rows each stands for."""

    cases: Integers
    weights: Floats | None


class Sampler:
    """Draws samples of any size from one seeded shuffle, so that a larger one holds most of a smaller one."""

    def __init__(self, outcome: Outcome, seed: int) -> None:
        self._outcome = outcome
        self._shuffled = np.random.default_rng(checked_seed(seed)).permutation(len(outcome))

    def draw(self, size: int, rare_share: float) -> Sample:
        """A simple random sample, except that a rare class gets up to `rare_share` of the places."""
        if size >= len(self._outcome):
            return Sample(np.arange(len(self._outcome)), None)
        strata, quota = self._strata(size, rare_share)
        if not strata.any():
            return Sample(np.sort(self._shuffled[:size]), None)
        strata = strata[self._outcome.codes]
        members = np.bincount(strata)
        places = np.minimum(members, quota)
        places[0] = size - places[1:].sum()
        in_turn = strata[self._shuffled]
        drawn = [self._shuffled[in_turn == stratum][:count] for stratum, count in enumerate(places)]
        cases = np.sort(np.concatenate(drawn))
        return Sample(cases, (members / np.maximum(places, 1))[strata[cases]])

    def _strata(self, size: int, rare_share: float) -> tuple[Integers, int]:
        """Each level's stratum (0 for the common ones), and the places that each other stratum gets."""
        sizes = self._outcome.sizes
        expected = sizes * size / sizes.sum()
        quota = int(min(size * rare_share, size / (2 * len(sizes))))
        if self._outcome.has_classes and quota >= _FEWEST_WORTH_A_STRATUM:
            rare = expected < np.minimum(quota, sizes)
            return np.cumsum(rare) * rare, quota
        # Too many levels for a stratum each. If one of them fills the table, all the others share one.
        quota = max(int(size * rare_share), 2)
        return (sizes < sizes.max()) * int(size - expected.max() < quota), quota


def sample_cases(cases: Cases, most: int, seed: int = 0) -> Cases:
    """Draw a seeded sample of cases, as the pages do.

    Parameters
    ----------
    cases : Cases
        From `select_cases`.
    most : int
        The size of the sample. A table that is no larger is returned whole.
    seed : int

    Returns
    -------
    Cases
        With a note if they are a sample. A rare outcome gets up to 2% of the places.

    Examples
    --------
    >>> cc.sample_cases(cc.select_cases(cc.load_dataset("iris"), "species"), 60)
    60 cases with 4 features and the outcome 'species'
    """
    if len(cases) <= most:
        return cases
    outcomes = Outcome("class", np.zeros(len(cases), np.int64), np.zeros(1)) if cases.y is None else cases.outcomes
    sample = Sampler(outcomes, seed).draw(most, rare_share=0.02)
    note = f"This uses a random sample of {len(sample.cases):,} of the {len(cases):,} rows (seed {seed})."
    if sample.weights is not None:
        note += " Rare outcomes have more than their share of it."
    return replace(cases.take(sample.cases), notes=[*cases.notes, note])
