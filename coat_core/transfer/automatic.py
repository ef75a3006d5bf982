"""`measure="auto"` (ours): the calibrated rule counts inversions under three measures, two fitted to the outcome."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.measures import CaseBase, FittedMeasure, fit_measure
from coat_core.measures.fitted import ColumnMeasure, EncodedMeasure
from coat_core.transfer.additive import blank_additive, fit_additive
from coat_core.transfer.calibration import Calibration, calibrate, rehearse, rehearsed_cases
from coat_core.transfer.profiles import profiles
from coat_core.transfer.weighting import weigh_columns

AUTO = "auto"
STARTING_MEASURE = "manhattan:rank"
_FOLDS = 4
_MOST_LEARNED_FROM = 20_000

Learner = Callable[[Floats, Outcome], EncodedMeasure]


def weighted_measure(base: CaseBase) -> EncodedMeasure:
    """The measure that ΔΓ uses. `base` is under the starting measure."""
    return _learn(_weighting(base), base)


def calibrate_automatically(base: CaseBase, weighted: FittedMeasure) -> tuple[list[FittedMeasure], Calibration]:
    additive = partial(fit_additive, blank_additive(base.training))
    measures = [weighted, _learn(additive, base), fit_measure("euclidean:zscore", base.training)]
    spaces = [measure.training_space(base.training) for measure in measures]
    rehearsals = [_rehearse_unseen(_weighting(base), base), _rehearse_unseen(additive, base)]
    return measures, calibrate(spaces, [*rehearsals, rehearse(spaces[2], base.outcome)], base.outcome)


def _weighting(base: CaseBase) -> Learner:
    return partial(weigh_columns, cast(ColumnMeasure, base.measure))


def _learn(learner: Learner, base: CaseBase, unseen: Integers | None = None) -> EncodedMeasure:
    cases = np.random.default_rng(0).permutation(len(base.outcome))
    cases = (cases if unseen is None else cases[~np.isin(cases, unseen)])[:_MOST_LEARNED_FROM]
    return learner(base.training.encoded()[:, cases], base.outcome.take(cases))


def _rehearse_unseen(learner: Learner, base: CaseBase) -> Floats:
    """Like `rehearse`, under a measure fitted without each case. Otherwise an overfitted measure would win trust."""
    cases, parts = rehearsed_cases(base.outcome), []
    folds = [np.arange(fold, len(cases), _FOLDS) for fold in range(min(_FOLDS, len(cases)))]
    for fold in folds:
        space = _learn(learner, base, cases[fold]).training_space(base.training)
        parts.append(profiles(space, base.outcome, space.take(cases[fold]), cases[fold]))
    return np.concatenate(parts)[np.argsort(np.concatenate(folds))]
