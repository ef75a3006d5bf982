"""`measure="auto"` (ours): the calibrated rule counts inversions under three measures, two fitted to the outcome."""

from dataclasses import replace
from typing import cast

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.learning.mixture import fit_mixture
from coat_core.learning.scores import fit_additive
from coat_core.measures import FittedMeasure, Measure, Space, fit_measure
from coat_core.measures.kinds import ColumnMeasure
from coat_core.measures.kinds.blended import BlendedSpace
from coat_core.measures.mixed import has_compounds
from coat_core.measures.space import ColumnSpace
from coat_core.transfer.calibration import Calibration, calibrate, calibration_splits
from coat_core.transfer.profiles import held_out_profiles
from coat_core.transfer.weighting import weigh_columns

AUTO = "auto"
STANDARD_MEASURE = "euclidean:zscore"
_STARTING_MEASURE = Measure("manhattan", "rank")
_MOST_LEARNED_FROM = 5_000


def weighted_columns(cases: Cases) -> ColumnMeasure:
    """Of the numbers, dates and categories. Here and below, the cases must come in random order."""
    start = cast(ColumnMeasure, _STARTING_MEASURE.fit(cases))
    return replace(start, name="weighted columns", formula=weigh_columns(start.space_of(cases), cases))


def automatic_measure(cases: Cases) -> FittedMeasure:
    """The measure that ΔΓ uses: the weighted columns, as the first part of a mix if there are texts or vectors."""
    if not has_compounds(cases):
        return weighted_columns(cases)
    return fit_mixture(cases, ordinary=weighted_columns(cases) if ordinary_columns(cases.X) else None)


def calibrate_automatically(cases: Cases, first: FittedMeasure) -> tuple[list[FittedMeasure], Calibration]:
    """The three measures, of which the `automatic_measure` is the `first`, and their calibration."""
    start = cast(ColumnSpace, _STARTING_MEASURE.fit(cases).space_of(cases))
    measures = [first, fit_additive(cases, slice(_MOST_LEARNED_FROM)), fit_measure(STANDARD_MEASURE, cases)]
    splits, spaces = calibration_splits(cases), [measure.space_of(cases) for measure in measures]
    held_out = []
    for split in splits:
        # The learned measures are fitted again without the cases that judge them, or an overfitted one would win trust.
        train = split.train[:_MOST_LEARNED_FROM]
        reweighed: Space = replace(start, formula=weigh_columns(start.take(train), cases.take(train)))
        if isinstance(spaces[0], BlendedSpace):
            reweighed = replace(spaces[0], parts=(reweighed, *spaces[0].parts[1:]))
        unseen = reweighed, fit_additive(cases, train).space_of(cases), spaces[2]
        held_out.append(
            np.dstack([held_out_profiles(space, cases.outcomes, cases.structure, split) for space in unseen])
        )
    return measures, calibrate(spaces, cases.outcomes, splits, held_out)
