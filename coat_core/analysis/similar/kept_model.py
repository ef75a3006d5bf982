"""The model of the cases that pruning kept."""

from dataclasses import replace

import numpy as np

from coat_core.analysis.similar.curve import Curve, own_calibration
from coat_core.arrays import Integers
from coat_core.measures.closeness import Closeness
from coat_core.model.confidence import Confidence
from coat_core.model.predictor import Predictor, Promise
from coat_core.model.pruned import Pruned


def kept_predictor(whole: Predictor, kept: Integers, curve: Curve, place: int, promise: Promise) -> Predictor:
    """`whole` holds all the cases. Its vote and confidence become those that the curve found at this `place`."""
    choice = curve.pruned[place]
    scoring = curve.scoring
    pruned = None
    if len(kept) < len(whole.cases):
        calibration = None
        if whole.cases.outcomes.has_classes:
            own = own_calibration(whole.space, whole.cases, kept, choice.vote)
            calibration = own.to_the_power(curve.softenings[place])
            if not scoring.evens_classes:
                scoring = replace(scoring, class_weights=calibration.class_weights)
        pruned = Pruned(whole.familiarity.ranges, calibration)

    # New rows are like all the rows, not like the kept ones, so all of them show how near a kept case usually is.
    is_kept = np.isin(np.arange(len(whole.cases)), kept)
    return whole.with_cases(
        kept,
        vote=choice.vote,
        confidence=Confidence.of(curve.held.tested.outcomes, curve.held.weights, choice.answered.evidence),
        scoring=scoring,
        promise=promise,
        usual=Closeness.of(whole.space, whole.cases.structure, is_kept),
        pruned=pruned,
    )
