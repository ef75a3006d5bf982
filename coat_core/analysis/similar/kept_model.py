"""The model of the cases that pruning kept."""

import numpy as np

from coat_core.analysis.similar.curve import Curve
from coat_core.arrays import Integers
from coat_core.measures.closeness import Closeness
from coat_core.model.confidence import Confidence
from coat_core.model.predictor import Predictor, Promise
from coat_core.model.pruned import Calibration, Pruned
from coat_core.voting.scoring import of_own_class


def kept_predictor(whole: Predictor, kept: Integers, curve: Curve, place: int, promise: Promise) -> Predictor:
    """`whole` holds all the cases. Its vote and confidence become those that the curve found at this `place`."""
    choice = curve.pruned[place]
    truth = curve.held.tested.outcomes
    weights = curve.held.weights
    evidence = choice.answered.evidence
    pruned = None
    if len(kept) < len(whole.cases):
        calibration = None
        if truth.has_classes:
            chances = curve.chances(place, choice.vote)
            calibration = Calibration.fit(chances, truth.codes, weights, with_offsets=curve.scoring.balanced)
            evidence = of_own_class(calibration.apply(chances), truth.codes)[:, None]
        pruned = Pruned(whole.familiarity.ranges, calibration)

    # New rows are like all the rows, not like the kept ones, so all of them show how near a kept case usually is.
    is_kept = np.isin(np.arange(len(whole.cases)), kept)
    return whole.with_cases(
        kept,
        vote=choice.vote,
        confidence=Confidence.of(truth, weights, evidence),
        promise=promise,
        usual=Closeness.of(whole.space, whole.cases.structure, is_kept),
        pruned=pruned,
    )
