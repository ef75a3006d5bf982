"""Stack the predictors' guesses into a finding on each row. A predictor weighs more if it guesses other rows well."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import softmax

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.outcome import Outcome

_SLIPS = 0.04  # The share of labels assumed to be drawn at random, so that a few wrong ones cannot bend the stack.
_STRONG_DOUBT = 0.8
_UNUSUAL_FOR_CLASS = 0.35
_WRONG_MISS = 3.3
_MEAN_TO_DEVIATION = 1.2533  # Of a normal variable: its standard deviation over its mean absolute value.
_SHRINKAGE = 0.1  # Toward equal weights, which matters on small tables.
_MOST_FITTED_CELLS = 200_000


class Findings(NamedTuple):
    """For each row: the doubt from 0 to 1, the `suggested` class code or number, and whether it is likely wrong."""

    doubt: Floats
    suggested: np.ndarray
    wrong: Flags


class ClassStack:
    """A logistic model with a weight for each predictor. The doubt sets the best other class against the row's own."""

    def __init__(self, reference: Outcome) -> None:
        self._codes, self._sizes = reference.codes, reference.sizes
        self.targets = (reference.codes[:, None] == np.arange(len(reference.levels))).astype(float)

    def fit(self, guesses: list[Floats]) -> None:
        rows = max(_MOST_FITTED_CELLS // len(self._sizes), 200)
        scores, targets = self._scores([guess[:rows] for guess in guesses]), self.targets[:rows]
        start = np.append(np.full(len(guesses), 5 / len(guesses)), 0.0)

        def loss(weights: Floats) -> tuple[float, Floats]:
            clean = softmax(scores @ weights, axis=1)
            own = (clean * targets).sum(axis=1)
            chance = (1 - _SLIPS) * own + _SLIPS / len(self._sizes)
            pull = ((1 - _SLIPS) * own / chance)[:, None] * (clean - targets)
            away = weights - start
            slopes = np.tensordot(pull, scores, 2) + 2 * _SHRINKAGE * away
            return -np.log(chance).sum() + _SHRINKAGE * away @ away, slopes

        bounds = [(0, None)] * len(guesses) + [(None, None)]
        self._weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        own = self._chances(guesses)[np.arange(len(self._codes)), self._codes]
        totals = np.bincount(self._codes, own, len(self._sizes))
        # What a label of each class usually gets. A class of one row has no classmates to excuse it.
        self._usual = np.where(self._sizes > 1, totals / np.maximum(self._sizes, 1), 1.0)

    def findings(self, guesses: list[Floats], codes: Integers, neighbours: Integers) -> Findings:
        chances, rows = self._chances(guesses), np.arange(len(codes))
        suggested, own = chances.argmax(axis=1), chances[rows, codes]
        chances[rows, codes] = 0.0
        rival = chances.max(axis=1)
        doubt = rival / (rival + own)
        wrong = (doubt >= _STRONG_DOUBT) & (rival >= 0.5) & (own <= _UNUSUAL_FOR_CLASS * self._usual[codes])
        return Findings(doubt, suggested, wrong)

    def _scores(self, guesses: list[Floats]) -> Floats:
        commonness = np.broadcast_to(np.log(self._sizes + 1.0), guesses[0].shape)
        return np.stack([*(np.clip(guess, -0.5, 1.5) for guess in guesses), commonness], axis=2)

    def _chances(self, guesses: list[Floats]) -> Floats:
        clean = softmax(self._scores(guesses) @ self._weights, axis=1)
        return np.asarray((1 - _SLIPS) * clean + _SLIPS / len(self._sizes))


class NumberStack:
    """A weighted mean of the predictors. The doubt grows with a row's miss, counted in the usual misses around it.

    Numbers that spread by ratios, such as prices, are judged by their logarithms.
    """

    def __init__(self, outcome: Outcome, reference: Outcome) -> None:
        levels = outcome.levels.astype(float)
        self._logged = spreads_by_ratios(outcome)
        places = np.log(np.maximum(levels, levels[levels > 0].min() / 2)) if self._logged else levels
        self._codes = reference.codes
        low, self._centre, high = np.quantile(places[self._codes], [0.05, 0.5, 0.95])
        self._unit = high - low or np.ptp(places)
        with np.errstate(over="ignore"):
            self._places = np.clip((places - self._centre) / self._unit, -1e12, 1e12)
        self._range = levels[0], levels[-1]
        # A wild number must not drag the guesses for its neighbours along.
        self._limits = (low - self._centre) / self._unit - 1, (high - self._centre) / self._unit + 1
        self.targets = np.clip(self._places[self._codes], *self._limits)[:, None]

    def fit(self, guesses: list[Floats]) -> None:
        stacked, targets, trust = np.hstack(guesses), self.targets[:, 0], np.ones(len(self.targets))
        for _ in range(6):  # Reweighted least squares, in which large misses count for little.
            self._middle = np.average(targets, weights=trust)
            self._means = np.average(stacked, axis=0, weights=trust)
            root = np.sqrt(trust)
            self._weights = nnls(root[:, None] * (stacked - self._means), root * (targets - self._middle))[0]
            misses = np.abs(targets - self._guess(guesses))
            # Where most rows are guessed exactly, a hair's miss must not look wild.
            typical = max(float(np.quantile(misses, 0.75)), 0.003)
            trust = 1 / (1 + (misses / (2 * typical)) ** 2)
        self._misses = np.minimum(misses, 4 * typical)
        self._usual = max(float(self._misses.mean()), 0.003)

    def findings(self, guesses: list[Floats], codes: Integers, neighbours: Integers) -> Findings:
        guess = self._guess(guesses)
        usual = _MEAN_TO_DEVIATION * (self._usual + self._misses[neighbours].mean(axis=1)) / 2
        # Beyond the limits the predictors are blind, so there a row is held against its neighbours' real numbers.
        around = self._places[self._codes[neighbours]]
        middle = np.median(around, axis=1)
        beyond = middle != np.clip(middle, *self._limits)
        scatter = 2 * np.median(np.abs(around - middle[:, None]), axis=1)
        guess, usual = np.where(beyond, middle, guess), np.where(beyond, np.maximum(usual, scatter), usual)
        miss = np.abs(self._places[codes] - guess) / usual
        place = guess * self._unit + self._centre
        suggested = np.clip(np.exp(place) if self._logged else place, *self._range)
        # Scaled so that the doubt is as strong at the threshold as that of a likely wrong label.
        odds = (miss / _WRONG_MISS) ** 2 * _STRONG_DOUBT / (1 - _STRONG_DOUBT)
        return Findings(odds / (1 + odds), suggested, miss >= _WRONG_MISS)

    def _guess(self, guesses: list[Floats]) -> Floats:
        return np.asarray(self._middle + (np.hstack(guesses) - self._means) @ self._weights)


def spreads_by_ratios(outcome: Outcome) -> bool:
    """Whether the user asked for ratios, or logarithms make lopsided positive numbers much more even."""
    if outcome.by_ratio:
        return True
    least, *deciles = np.quantile(outcome.values.astype(float), [0.01, 0.1, 0.5, 0.9])
    if least <= 0 or deciles[0] == deciles[2]:
        return False
    plain, logged = (abs(high + low - 2 * middle) / (high - low) for low, middle, high in (deciles, np.log(deciles)))
    return bool(plain > 0.3 and logged < plain / 2)
