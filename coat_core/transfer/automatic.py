"""`measure="auto"` (ours): the calibrated rule counts inversions under three measures, two fitted to the outcome."""

from dataclasses import replace
from typing import cast

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.learning.scores import fit_additive
from coat_core.measures import FittedMeasure, fit_measure, space_under
from coat_core.measures.kinds import ColumnMeasure
from coat_core.measures.space import ColumnSpace
from coat_core.transfer.calibration import Calibration, calibrate, calibration_splits
from coat_core.transfer.profiles import held_out_profiles
from coat_core.transfer.weighting import weigh_columns

AUTO = "auto"
STANDARD_MEASURE = "euclidean:zscore"
_STARTING_MEASURE = "manhattan:rank"
_MOST_LEARNED_FROM = 5_000


def weighted_measure(cases: Cases) -> tuple[FittedMeasure, list[str]]:
    """The measure that ΔΓ uses, and what it assumes. The cases must come in random order."""
    start = cast(ColumnMeasure, fit_measure(_STARTING_MEASURE, cases))
    return replace(start, name="weighted columns", formula=weigh_columns(start.space_of(cases), cases)), start.notes


def calibrate_automatically(cases: Cases, weighted: FittedMeasure) -> tuple[list[FittedMeasure], Calibration]:
    """The three measures, with `weighted` first, and their calibration. The cases must come in random order."""
    start = cast(ColumnSpace, space_under(_STARTING_MEASURE, cases))
    measures = [weighted, fit_additive(cases, slice(_MOST_LEARNED_FROM)), fit_measure(STANDARD_MEASURE, cases)]
    splits, spaces = calibration_splits(cases), [measure.space_of(cases) for measure in measures]
    held_out = []
    for split in splits:
        # The learned measures are fitted again without the cases that judge them, or an overfitted one would win trust.
        train = split.train[:_MOST_LEARNED_FROM]
        reweighed = replace(start, formula=weigh_columns(start.take(train), cases.take(train)))
        unseen = reweighed, fit_additive(cases, train).space_of(cases), spaces[2]
        held_out.append(
            np.dstack([held_out_profiles(space, cases.outcomes, cases.structure, split) for space in unseen])
        )
    return measures, calibrate(spaces, cases.outcomes, splits, held_out)
