"""Ours: where HCBR and CoAT agree that a case is hard."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from coat_core.arrays import Flags, Floats, Integers
from coat_core.experiments.hcbr.rivals import jaccard_distances
from coat_core.experiments.hcbr.study import Study, held_out_answers
from coat_core.inversions.tally import CHANCE
from coat_core.measures import MeasureChoice, fit_measure
from coat_core.measures.keys import order_keys
from coat_core.parallel import Progress

VERDICTS = ("neither", "HCBR only", "CoAT only", "both")


def hard_cases(study: Study, measure: MeasureChoice | None = "gower", progress: Progress | None = None) -> pd.DataFrame:
    """Each case's `class`, HCBR's `answer` and `own_margin`, its inversion `rate`, and whom it is `hard_for`.

    The rate is that of the case as an anchor among its fold's training rows, under a measure fitted on those rows;
    None means the Jaccard distance between HCBR's atoms. A case is hard for HCBR if its own class does not lead, and
    for CoAT if its rate is no better than chance. A case with no classmate or no other class among the training rows
    has no rate, and is left out.
    """
    codes, rates = pd.factorize(study.cases.y)[0], np.empty(len(study.labels))
    for train, test in study.each_fold(progress):
        rates[test] = _anchor_rates(_separations(study, measure, train, test), codes[test, None] == codes[train])
    answers = held_out_answers(study)[["class", "answer", "own_margin"]]
    cases = answers.assign(rate=rates[study.tested]).dropna(subset="rate")
    verdicts = (cases["own_margin"] <= 0) + 2 * (cases["rate"] >= CHANCE)
    return cases.assign(hard_for=np.array(VERDICTS)[verdicts])


def _separations(study: Study, measure: MeasureChoice | None, train: Integers, test: Integers) -> Floats:
    known, new = study.cases.take(train), study.cases.take(test)
    if measure is None:
        model = study.fit(train)
        return jaccard_distances(model.incidence(new.X), model.incidence(known.X))
    fitted = fit_measure(measure, known)
    return fitted.space_of(known).separations(np.arange(len(test)), fitted.space_of(new))


def _anchor_rates(separations: Floats, same_class: Flags) -> Floats:
    """The share of (classmate, other) pairs in which the other is nearer, ties counting half: Mann and Whitney's U."""
    mates = same_class.sum(axis=1)
    wrong = (rankdata(order_keys(separations), axis=1) * same_class).sum(axis=1) - mates * (mates + 1) / 2
    pairs = mates * (same_class.shape[1] - mates)
    return np.divide(wrong, pairs, out=np.full(len(pairs), np.nan), where=pairs > 0)
