"""Fit scores of the outcome by ridge regression on ramps: of one input each, or of a few at once. This is ours.

Alone, such a score is a classifier in disguise: rows with equal scores need not look alike.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.splits import folds
from coat_core.errors import InputError
from coat_core.learning.gains import targets_of
from coat_core.learning.starting_measure import rounded, starting_measure
from coat_core.measures.kinds.learned import LearnedMeasure
from coat_core.measures.kinds.scored import Ramps, ScoredMeasure

_RAMPS_AN_INPUT = 5
_MOST_RAMPS, _MOST_RAMPS_FOR_FEW_ROWS = 600, 4_000  # A fit costs the square of the rows or the ramps, if fewer.
_IMPORTANCE_POWER = 0.25
_JOINT_RAMPS, _INPUTS_A_JOINT_RAMP = 400, 4
_JOINT_WIDTH = 4.0  # In standard deviations. Most rows lie before its end, so the ramp is mainly one bend.
_PENALTIES = np.logspace(-3, 3, 13)  # Times the ramps' total variance.
_NARROWEST = 1e-9


def fit_additive(cases: Cases, rows: Integers | slice = slice(None)) -> ScoredMeasure:
    """A score that adds up a broken line of each number, and a value for each category.

    Only the outcomes of `rows` are used. The columns are scaled once, on all the cases, which a wide table needs.
    """
    (start, encoded), known = starting_measure(cases), cases.take(rows)
    inputs = start.inputs(encoded[:, rows])
    return ScoreFitter(start, known, inputs, targets_of(known.outcomes), np.ones(len(inputs))).additive()


@dataclass(frozen=True, eq=False)
class ScoreFitter:
    """The cases' `inputs` under the starting measure, the `targets` to score, and each input's `importance`."""

    start: LearnedMeasure
    cases: Cases
    inputs: Floats
    targets: Floats
    importance: Floats

    def additive(self) -> ScoredMeasure:
        """The ramps lie between each input's quantiles. Those of an important input are penalised less."""
        inputs, most = self.inputs, _MOST_RAMPS if len(self.cases) > _MOST_RAMPS else _MOST_RAMPS_FOR_FEW_ROWS
        graded = ((inputs != 0) & (inputs != 1)).any(axis=1)
        each = int(np.clip((most - np.sum(~graded)) // max(graded.sum(), 1), 1, _RAMPS_AN_INPUT))
        knots = np.quantile(inputs, np.linspace(0, 1, each + 1), axis=1, method="nearest").T
        spans = np.diff(knots, axis=1)
        usable = spans > _NARROWEST
        usable[0, 0] |= not usable.any()
        places, lows, spans = np.nonzero(usable)[0], knots[:, :-1][usable], np.maximum(spans[usable], _NARROWEST)
        # Of equally important inputs, those that vary most are kept: a rare category would be penalised to nothing.
        kept = np.sort(np.lexsort((-inputs.var(axis=1)[places], -self.importance[places]))[:most])
        places, lows, spans = places[kept], lows[kept], spans[kept]
        ramps = Ramps(places[:, None], rounded(1 / spans[:, None]), rounded(-lows / spans), len(inputs))
        return self._fitted("additive score", ramps, self.importance[places] ** _IMPORTANCE_POWER)

    def joint(self, random: np.random.Generator) -> ScoredMeasure:
        """Each ramp starts at a random row, and rises in a random direction among a few inputs, drawn by importance."""
        inputs, shape = self.inputs, (_JOINT_RAMPS, _INPUTS_A_JOINT_RAMP)
        places = random.choice(len(inputs), shape, p=self.importance / self.importance.sum())
        slopes = random.normal(size=shape) / np.maximum(inputs.std(axis=1), 0.5)[places]
        along = Ramps(places, slopes, np.zeros(len(places)), len(inputs)).unclipped(inputs)
        spans = _JOINT_WIDTH * np.maximum(along.std(axis=1), _NARROWEST)
        starts = along[np.arange(len(places)), random.integers(len(self.cases), size=len(places))]
        ramps = Ramps(places, rounded(slopes / spans[:, None]), rounded(-starts / spans), len(inputs))
        return self._fitted("joint score", ramps, np.ones(len(places)))

    def _fitted(self, name: str, ramps: Ramps, heights: Floats) -> ScoredMeasure:
        start, cases, targets = self.start, self.cases, self.targets
        terms, splits = ramps(self.inputs).T * heights, []
        if cases.structure:  # Leaving out one row would reward a score that merely recognises its group or its moment.
            with suppress(InputError):
                splits = folds(cases, 3)
        penalties, ridge = _PENALTIES * (terms.var(axis=0).sum() or 1.0), _Ridge(terms, targets)
        errors = [
            _Ridge(terms[train], targets[train]).errors(terms[test], targets[test], penalties) for train, test in splits
        ]
        best = penalties[np.argmin(np.sum(errors or [ridge.own_errors(penalties)], axis=0))]
        loadings = rounded(ridge.coefficients(best).T * heights)
        return ScoredMeasure(name, start.schema, start.scales, ramps, loadings, target=cases.target, rows=len(cases))


class _Ridge:
    """Ridge regression at any penalty, from one decomposition. scikit-learn's RidgeCV takes six times as long here."""

    def __init__(self, terms: Floats, targets: Floats) -> None:
        self.term_means, self.target_means = terms.mean(axis=0), targets.mean(axis=0)
        centred, self.targets = terms - self.term_means, targets - self.target_means
        wide = centred.shape[1] > len(centred)
        squares, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
        kept = squares > 1e-10 * max(squares[-1], 1.0)
        self.squares = squares[kept]
        self.axes = centred.T @ axes[:, kept] / np.sqrt(self.squares) if wide else axes[:, kept]
        self.rotated = centred @ self.axes
        self.moments = self.rotated.T @ self.targets

    def coefficients(self, penalty: float) -> Floats:
        return np.asarray(self.axes @ (self.moments / (self.squares + penalty)[:, None]))

    def errors(self, terms: Floats, targets: Floats, penalties: Floats) -> list[float]:
        """The squared error on other rows, at each penalty."""
        centred, wanted = terms - self.term_means, targets - self.target_means
        return [float(np.sum((wanted - centred @ self.coefficients(penalty)) ** 2)) for penalty in penalties]

    def own_errors(self, penalties: Floats) -> list[float]:
        """The leave-one-out squared error, at each penalty. Leaving a row out raises its residual by its leverage."""
        shrinks = 1 / (self.squares[:, None] + penalties)
        leverages = self.rotated**2 @ shrinks + 1 / len(self.targets)
        residuals = (self.targets - self.rotated @ (self.moments * shrink[:, None]) for shrink in shrinks.T)
        return [
            float(np.sum((each / (1 - own)[:, None]) ** 2)) for each, own in zip(residuals, leverages.T, strict=True)
        ]
