"""Fit scores of the outcome by ridge regression on ramps: of one input each, or of a few at once. This is ours.

Alone, such a score is a classifier in disguise: rows with equal scores need not look alike.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.splits import Split, holdout
from coat_core.errors import InputError
from coat_core.learning.ridge import Ridge, ridge_coefficients
from coat_core.learning.starting_measure import rounded, starting_inputs, starting_measure
from coat_core.measures.kinds.scored import Ramps, ScoredMeasure

# The additive score. A fit costs the square of the ramps, or of the rows if those are fewer.
_RAMPS_AN_INPUT = 5
_MOST_RAMPS = 600
_MOST_RAMPS_FOR_FEW_ROWS = 4_000
_IMPORTANCE_POWER = 0.25  # A ramp's height is its input's importance to this power. A higher ramp is penalised less.

# The joint score.
_JOINT_RAMPS = 400
_MOST_JOINT_RAMPS = 1_600
_ROWS_A_JOINT_RAMP = 4  # With fewer rows for each, more ramps add only variance.
_GAIN_WORTH_MORE_RAMPS = 0.05  # The share of the additive score's error that the first ramps must remove.
_INPUTS_A_JOINT_RAMP = 4
_JOINT_WIDTH = 4.0  # In standard deviations. Most rows lie before its end, so the ramp is mainly one bend.
_LEAST_DEVIATION = 0.5  # That of an even indicator. A rare category would otherwise get a huge slope.

_PENALTIES = np.logspace(-3, 3, 13)  # Times the ramps' total variance.
_NARROWEST = 1e-9


class _Fit(NamedTuple):
    """A score, its squared error on rows that were left out, and the one of `_PENALTIES` that gave it."""

    measure: ScoredMeasure
    error: float
    penalty: float


@dataclass(frozen=True, eq=False)
class ScoreFitter:
    """`targets` is cases × targets, and `importance` has a number for each input of the starting measure."""

    cases: Cases
    targets: Floats
    importance: Floats

    def both(self, random: np.random.Generator) -> tuple[ScoredMeasure, ScoredMeasure]:
        """The additive score and the joint one, which gets more ramps if columns interact and the rows allow it."""
        additive = self._additive()
        joint = self._fitted("joint score", self._joint_ramps(_JOINT_RAMPS, random), np.ones(_JOINT_RAMPS))
        affordable = min(len(self.cases) // _ROWS_A_JOINT_RAMP, _MOST_JOINT_RAMPS)
        if affordable <= 1.5 * _JOINT_RAMPS or joint.error >= (1 - _GAIN_WORTH_MORE_RAMPS) * additive.error:
            return additive.measure, joint.measure

        # More ramps of the same kind suit the same penalty, and choosing it again would take most of the advice's time.
        ramps = self._joint_ramps(affordable, random)
        coefficients = ridge_coefficients(ramps(starting_inputs(self.cases)).T, self.targets, joint.penalty)
        return additive.measure, replace(joint.measure, ramps=ramps, loadings=rounded(coefficients.T))

    def _additive(self) -> _Fit:
        """Ramps between quantiles add up to a broken line of each number, and a value for each category."""
        inputs = starting_inputs(self.cases)
        most = _MOST_RAMPS if len(self.cases) > _MOST_RAMPS else _MOST_RAMPS_FOR_FEW_ROWS

        # An indicator needs one ramp, and the numbers share the rest.
        numbers = int(((inputs != 0) & (inputs != 1)).any(axis=1).sum())
        spare = most - (len(inputs) - numbers)
        ramps_each = int(np.clip(spare // max(numbers, 1), 1, _RAMPS_AN_INPUT))
        knots = np.quantile(inputs, np.linspace(0, 1, ramps_each + 1), axis=1, method="nearest").T
        all_spans = np.diff(knots, axis=1)
        usable = all_spans > _NARROWEST
        usable[0, 0] |= not usable.any()
        places = np.nonzero(usable)[0]

        # Of equally important inputs, those that vary most are kept: a rare category would be penalised to nothing.
        kept = np.sort(np.lexsort((-inputs.var(axis=1)[places], -self.importance[places]))[:most])
        places = places[kept]
        starts = knots[:, :-1][usable][kept]
        spans = np.maximum(all_spans[usable][kept], _NARROWEST)
        ramps = Ramps(places[:, None], rounded(1 / spans[:, None]), rounded(-starts / spans), len(inputs))
        return self._fitted("additive score", ramps, self.importance[places] ** _IMPORTANCE_POWER)

    def _joint_ramps(self, count: int, random: np.random.Generator) -> Ramps:
        """Each ramp starts at a random row, and rises in a random direction among a few inputs, drawn by importance."""
        inputs = starting_inputs(self.cases)
        shape = count, _INPUTS_A_JOINT_RAMP
        places = random.choice(len(inputs), shape, p=self.importance / self.importance.sum())
        slopes = random.normal(size=shape) / np.maximum(inputs.std(axis=1), _LEAST_DEVIATION)[places]
        along = Ramps(places, slopes, np.zeros(count), len(inputs)).unclipped(inputs)
        spans = _JOINT_WIDTH * np.maximum(along.std(axis=1), _NARROWEST)
        starts = along[np.arange(count), random.integers(len(self.cases), size=count)]
        return Ramps(places, rounded(slopes / spans[:, None]), rounded(-starts / spans), len(inputs))

    def _fitted(self, name: str, ramps: Ramps, heights: Floats) -> _Fit:
        terms = ramps(starting_inputs(self.cases)).T
        terms *= heights
        targets = self.targets
        ridge = Ridge(terms, targets)
        penalties = _PENALTIES * (ridge.variance or 1.0)
        if self._split is None:
            errors = ridge.own_errors(penalties)
        else:
            train, test = self._split
            errors = Ridge(terms[train], targets[train]).errors(terms[test], targets[test], penalties)
        best = np.argmin(errors)
        loadings = rounded(ridge.coefficients(penalties[best]).T * heights)
        start, _ = starting_measure(self.cases)
        return _Fit(ScoredMeasure(name, start.schema, start.scales, ramps, loadings), errors[best], _PENALTIES[best])

    @cached_property
    def _split(self) -> Split | None:
        """With groups or time, leaving out one row would reward a score that merely recognises its group or moment."""
        try:
            return holdout(self.cases) if self.cases.structure else None
        except InputError:
            return None
