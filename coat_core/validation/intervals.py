"""The 95% interval of a held-out score, from resamples of whole groups, stretches of time, or rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import stretches_of
from coat_core.validation.contest import Answered
from coat_core.voting.scoring import Scoring, standard_values
from coat_core.voting.vote import unit_of

_RESAMPLES = 400  # A standard error from so many is itself off by 4%.
_STRETCHES_OF_TIME = 15  # Three in each fold.
_FEWEST_UNITS = 5
_FOLDS_SHARE_ROWS = 1.15  # Folds train on the same rows, so their errors go together, which no resample of rows shows.
_TAIL_ROWS = 10  # The extreme outcomes whose ratios say how far the next one may lie.
# That one lies this many of their mean logarithmic gaps beyond the farthest, plus the skewness, up to a limit. In
# simulation, the interval then covers over nine in ten of normal and of log-normal outcomes.
_LEAST_TAIL_REACH = 0.75
_MOST_TAIL_REACH = 5.0


@dataclass(frozen=True, eq=False)
class Resamples:
    """`drawn` is resamples × tested cases: the rows that each case stands for, times how often its unit was drawn.

    They `is_rough` if rows had to stand in for too few groups or moments.
    """

    weights: Floats
    drawn: Floats
    units: int
    is_rough: bool

    @classmethod
    def of(cls, tested: Cases, weights: Floats, seed: int) -> "Resamples":
        units, is_rough = _units(tested)
        count = int(units.max()) + 1
        draws = np.random.default_rng(seed).integers(count, size=(_RESAMPLES, count))
        times = np.array([np.bincount(each, minlength=count) for each in draws])
        return cls(weights, times[:, units] * weights, count, is_rough)

    @property
    def left_out(self) -> Floats:
        """Like `drawn`, for the cases that each resample lacks."""
        return (self.drawn == 0) * self.weights

    @property
    def reach(self) -> float:
        """How many standard errors of the resamples make a 95% interval. Few units understate their own spread."""
        freedom = max(self.units - 1, 1)
        return float(stdtrit(freedom, 0.975) * np.sqrt(self.units / freedom))


def score_interval(
    score: float, answered: Answered, scoring: Scoring, truth: Outcome, resamples: Resamples
) -> tuple[float, float]:
    resampled = scoring.scores(answered.credits[:, None], truth, resamples.drawn)[:, 0]
    reach = _FOLDS_SHARE_ROWS * resamples.reach
    if truth.has_classes:
        return _wilson(score, float(resampled.std()), resamples.units, reach)

    # R² cannot pass 1 and has no floor, so the interval is even in the logarithm of the share that is unexplained.
    unexplained = max(1 - score, 1e-12)
    by_luck = min(reach * np.log(np.maximum(1 - resampled, 1e-12)).std(), 5.0)
    by_tail = np.log(_with_an_extreme_row(answered, truth, resamples.weights))
    # Rows in the tail take R² toward 0, and never past it.
    worst = min(unexplained * np.exp(np.hypot(by_luck, by_tail)), max(unexplained * np.exp(by_luck), 1.0))
    return float(1 - worst), float(1 - unexplained / np.exp(by_luck))


def _with_an_extreme_row(answered: Answered, truth: Outcome, weights: Floats) -> float:
    """By what factor, 1 or more, the unexplained share grows if one more row lies beyond the farthest outcome.

    With a long tail, as of prices, most samples lack the rows that decide R², and no resample can bring those in. The
    voters cannot answer beyond their own outcomes, so that row gets the farthest answer that was given.
    """
    unit = unit_of(truth)
    middle = np.median(truth.values / unit)
    values, answers = truth.values / unit - middle, answered.evidence[:, 0] / unit - middle
    mean = np.average(values, weights=weights)
    errors, squares = np.sum((values - answers) ** 2), np.sum((values - mean) ** 2)
    if not (errors and squares):
        return 1.0
    skewness = np.mean(standard_values(truth) ** 3)
    factors = [1.0]
    for side in (1, -1):
        tail = np.sort(side * values[side * values > 0])[-_TAIL_ROWS - 1 :]
        if len(tail) > 2:
            gap = min(np.mean(np.log(tail[1:] / tail[0])), 1.0)  # Hill's estimate. Past 1, a tail has no mean.
            reach = np.clip(_LEAST_TAIL_REACH + side * skewness, _LEAST_TAIL_REACH, _MOST_TAIL_REACH)
            extreme = side * tail[-1] * np.exp(reach * gap)
            miss = extreme - side * np.max(side * answers)
            factors.append((1 + miss**2 / errors) / (1 + (extreme - mean) ** 2 / squares))
    return float(max(factors))


def _units(cases: Cases) -> tuple[Integers, bool]:
    """What is resampled whole: a group, a stretch of time, or else a case. The flag says that cases stood in.

    A handful of groups cannot be resampled, so cases stand in for them, unless each group has only one outcome.
    """
    structure = cases.structure
    if structure.groups is None and structure.time is not None:
        codes = stretches_of(structure.time, _STRETCHES_OF_TIME)
    elif structure.units is not None:
        codes = structure.units
    else:
        return np.arange(len(cases)), False
    units, found = pd.factorize(codes)
    if len(found) < _FEWEST_UNITS and pd.Series(cases.outcomes.codes).groupby(units).nunique().max() > 1:
        return np.arange(len(cases)), True
    return units, False


def _wilson(share: float, error: float, units: int, reach: float) -> tuple[float, float]:
    """Wilson's interval, for as many independent trials as would give this error. It has a width at 100% too."""
    trials = min(share * (1 - share) / error**2, units * 1e6) if error > 1e-9 and 0 < share < 1 else units
    centre = (share * trials + reach**2 / 2) / (trials + reach**2)
    margin = reach * np.sqrt(share * (1 - share) * trials + reach**2 / 4) / (trials + reach**2)
    return float(max(centre - margin, 0.0)), float(min(centre + margin, 1.0))
