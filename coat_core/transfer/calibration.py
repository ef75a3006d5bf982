"""The calibrated rule (ours): weigh a new case's inversions at several horizons, as the training cases suggest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import Split, folds
from coat_core.cases.structure import Structure
from coat_core.learning.again import enough_of, learn_again
from coat_core.measures import FittedMeasure, Space
from coat_core.transfer.combiners import ClassCombiner, NumberCombiner, fit_classes, fit_numbers
from coat_core.transfer.profiles import held_out_profiles, on_unit_line, profiles

_FOLDS = 4
_MOST_HELD_OUT = 4_000
_MOST_HELD_OUT_CELLS = 200_000  # Cases × classes.
_HUGE, _SHRINK = 1e300, 2.0**-12


@dataclass(frozen=True, eq=False)
class Calibration:
    """`spaces` hold the training cases under one measure or several. Queries come placed under the same ones."""

    spaces: Sequence[Space]
    outcome: Outcome
    combiner: ClassCombiner | NumberCombiner

    def scores(self, queries: Sequence[Space]) -> Floats:
        """Queries × levels: the logarithms of the probabilities. For numbers, one column: the predictions."""
        both = zip(self.spaces, queries, strict=True)
        seen = np.concatenate([profiles(space, self.outcome, placed) for space, placed in both], axis=2)
        if self.outcome.has_classes:
            return self.combiner(seen)
        levels = self.outcome.levels
        scale = _SHRINK if np.abs(levels).max() > _HUGE else 1.0  # The slope between two huge numbers would overflow.
        return np.interp(self.combiner(seen), on_unit_line(self.outcome), levels * scale) / scale

    def predict(self, queries: Sequence[Space]) -> NDArray[Any]:
        scores = self.scores(queries)
        return self.outcome.levels[scores.argmax(axis=1)] if self.outcome.has_classes else scores[:, 0]


def calibration_splits(cases: Cases) -> list[Split]:
    """Folds that honour groups and time. Their test cases are those that the rule's weights are fitted on."""
    return _thinned(folds(cases, _FOLDS), cases.outcomes)


def calibrate_under(
    space: Space, outcome: Outcome, structure: Structure | None = None, splits: list[Split] | None = None
) -> Calibration:
    """Calibrate the rule under one measure that was not fitted to the outcome. By default, every case is tested."""
    splits = splits or _thinned([Split(np.arange(len(space)), np.arange(len(space)))], outcome)
    held_out = [held_out_profiles(space, outcome, structure or Structure(), split) for split in splits]
    return calibrate([space], outcome, splits, held_out)


def calibrate_learned(cases: Cases, measure: FittedMeasure, space: Space) -> Calibration:
    """A measure that was learned from these cases fits them too well, so each split learns it without its tests."""
    splits, held_out = enough_of(calibration_splits(cases)), []
    for split in splits:
        unseen = learn_again(measure, cases.take(split.train)).space_of(cases)
        held_out.append(held_out_profiles(unseen, cases.outcomes, cases.structure, split))
    return calibrate([space], cases.outcomes, splits, held_out)


def calibrate(spaces: Sequence[Space], outcome: Outcome, splits: list[Split], held_out: list[Floats]) -> Calibration:
    """Fit the weights on the profiles of each split's test cases."""
    seen, codes = np.concatenate(held_out), outcome.codes[np.concatenate([split.test for split in splits])]
    if outcome.has_classes:
        return Calibration(spaces, outcome, fit_classes(seen, codes, outcome.sizes))
    return Calibration(spaces, outcome, fit_numbers(seen, on_unit_line(outcome)[codes]))


def _thinned(splits: list[Split], outcome: Outcome) -> list[Split]:
    """Of too many test cases, keep an even spread over the outcomes."""
    most = min(_MOST_HELD_OUT, _MOST_HELD_OUT_CELLS // (len(outcome.levels) if outcome.has_classes else 1))
    tested = np.concatenate([split.test for split in splits])
    if len(tested) <= most:
        return splits
    kept = tested[np.argsort(outcome.codes[tested], kind="stable")][np.linspace(0, len(tested) - 1, most).astype(int)]
    thinned = [Split(train, np.intersect1d(test, kept)) for train, test in splits]
    return [split for split in thinned if len(split.test)]
