"""`measure="auto"` (ours): the calibrated rule counts inversions under three measures, two fitted to the outcome."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.measures import FittedMeasure, fit_measure
from coat_core.measures.columns.schema import schema_of
from coat_core.measures.kinds import ColumnMeasure
from coat_core.measures.kinds.base import EncodedMeasure
from coat_core.transfer.additive import blank_additive, fit_additive
from coat_core.transfer.calibration import Calibration, calibrate, rehearse, rehearsed_cases
from coat_core.transfer.profiles import profiles
from coat_core.transfer.weighting import weigh_columns

AUTO = "auto"
STARTING_MEASURE = "manhattan:rank"
_FOLDS = 4
_MOST_LEARNED_FROM = 20_000

Learner = Callable[[Floats, Outcome], EncodedMeasure]


def weighted_measure(cases: Cases) -> EncodedMeasure:
    """The measure that ΔΓ uses."""
    return _learn(_weighting(cases), cases)


def calibrate_automatically(cases: Cases, weighted: FittedMeasure) -> tuple[list[FittedMeasure], Calibration]:
    additive = partial(fit_additive, blank_additive(cases))
    measures = [weighted, _learn(additive, cases), fit_measure("euclidean:zscore", cases)]
    spaces = [measure.space_of(cases) for measure in measures]
    rehearsals = [_rehearse_unseen(_weighting(cases), cases), _rehearse_unseen(additive, cases)]
    return measures, calibrate(spaces, [*rehearsals, rehearse(spaces[2], cases.outcomes)], cases.outcomes)


def _weighting(cases: Cases) -> Learner:
    return partial(weigh_columns, cast(ColumnMeasure, fit_measure(STARTING_MEASURE, cases)))


def _learn(learner: Learner, cases: Cases, unseen: Integers | None = None) -> EncodedMeasure:
    order = np.random.default_rng(0).permutation(len(cases))
    order = (order if unseen is None else order[~np.isin(order, unseen)])[:_MOST_LEARNED_FROM]
    return learner(schema_of(cases).encoded(cases)[:, order], cases.outcomes.take(order))


def _rehearse_unseen(learner: Learner, cases: Cases) -> Floats:
    """Like `rehearse`, under a measure fitted without each case. Otherwise an overfitted measure would win trust."""
    held, parts = rehearsed_cases(cases.outcomes), []
    folds = [np.arange(fold, len(held), _FOLDS) for fold in range(min(_FOLDS, len(held)))]
    for fold in folds:
        space = _learn(learner, cases, held[fold]).space_of(cases)
        parts.append(profiles(space, cases.outcomes, space.take(held[fold]), held[fold]))
    return np.concatenate(parts)[np.argsort(np.concatenate(folds))]
