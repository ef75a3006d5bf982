"""Ranges and plausible classes that come true, from how the held-out rows were missed. They are cross-conformal."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from coat_core.arrays import Flags, Floats
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError
from coat_core.voting.vote import unit_of

_FLOOR_OF_SPREAD = 0.25  # Of the mean spread, added to each row's own: a few voters can agree by luck.
_ROWS_A_BAND = 250  # Each 5% tail then rests on a dozen rows.
_MOST_BANDS = 4


@dataclass(frozen=True, eq=False)
class Confidence:
    """What the held-out rows showed. Their `truths` are their classes' codes or their numbers, and they stand for
    `weights` rows each.

    `evidence` holds, for each, the chance that its own class got, or its voters' mean and standard deviation.
    """

    truths: np.ndarray
    weights: Floats
    evidence: Floats

    @classmethod
    def of(cls, tested: Outcome, weights: Floats, evidence: Floats) -> "Confidence":
        return cls(tested.codes if tested.has_classes else tested.values, weights, np.ascontiguousarray(evidence))

    @classmethod
    def unknown(cls, outcome: Outcome) -> "Confidence":
        """For a table that is too small to hold rows out. Any of its outcomes is then plausible."""
        return cls(np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 1 if outcome.has_classes else 2)))

    def plausible(self, chances: Floats, level: float, by_class: bool) -> Flags:
        """Rows × classes. The right class is among a row's flagged ones at this rate: overall, or for each class."""
        own_chances = self.evidence[:, 0]
        least = np.full(chances.shape[1], _lower_quantile(own_chances, self.weights, 1 - level, 0.0))
        for code in np.unique(self.truths) if by_class else ():
            own = self.truths == code
            least[code] = _lower_quantile(own_chances[own], self.weights[own], 1 - level, own_chances[own].min())
        return np.asarray(chances >= least * (1 - 1e-9))

    def ranges(self, votes: Floats, outcome: Outcome, level: float) -> tuple[Floats, Floats]:
        """The low and the high ends, for rows × (the voters' mean and standard deviation)."""
        if not len(self.truths):
            return np.full(len(votes), outcome.levels[0]), np.full(len(votes), outcome.levels[-1])
        unit = unit_of(outcome)
        means, deviations = (votes / unit).T
        held_means, held_deviations = (self.evidence / unit).T
        floor = max(_FLOOR_OF_SPREAD * held_deviations.mean(), 1e-3 * np.std(outcome.values / unit), 1e-300)
        misses = (self.truths / unit - held_means) / (held_deviations + floor)

        # Dear rows are missed in other ways than cheap ones, so each band of the answers has its own two tails.
        count = int(np.clip(len(misses) // _ROWS_A_BAND, 1, _MOST_BANDS))
        bands = np.array_split(np.argsort(held_means, kind="stable"), count)
        middles = [np.median(held_means[band]) for band in bands]
        tail = (1 - level) / 2
        ends = []
        for side in (1, -1):
            tails = [
                _lower_quantile(side * misses[band], self.weights[band], tail, np.min(side * misses[band]))
                for band in bands
            ]
            reach = side * np.minimum(np.interp(means, middles, tails), 0)  # The range always holds the answer.
            ends.append(np.clip(means + reach * (deviations + floor), *_limits(outcome, unit)) * unit)
        return ends[0], ends[1]


def checked_level(level: float) -> float:
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise InputError(f"The level is how often the answer should hold, between 0 and 1, such as 0.9; not {level!r}.")
    return float(level)


def _limits(outcome: Outcome, unit: float) -> tuple[float, float]:
    """A price or a count does not go below 0, and no end may overflow."""
    largest = float(np.finfo(float).max) / max(unit, 1.0)
    return 0.0 if outcome.levels[0] >= 0 else -largest, largest


def _lower_quantile(values: Floats, weights: Floats, share: float, too_few: float) -> float:
    """The highest value below which a new one falls at most at this rate, or `too_few` if none is that low."""
    if not len(values):
        return too_few
    order = np.argsort(values, kind="stable")
    below = np.cumsum(weights[order]) / (weights.sum() + weights.mean())  # The new row counts as one more.
    place = np.searchsorted(below, share * (1 + 1e-9), side="right") - 1
    return float(values[order[place]]) if place >= 0 else float(too_few)
