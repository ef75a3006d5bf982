"""Ours: where HCBR and CoAT agree that a case is hard."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from coat_core.arrays import Flags, Floats
from coat_core.experiments.hcbr.rivals import jaccard_distances
from coat_core.experiments.hcbr.study import Study, held_out_answers
from coat_core.inversions.tally import CHANCE
from coat_core.measures import MeasureChoice
from coat_core.measures.keys import order_keys
from coat_core.parallel import Progress
from coat_core.validation.held_out import Fold, held_out

VERDICTS = ("neither", "HCBR only", "CoAT only", "both")


def hard_cases(study: Study, measure: MeasureChoice | None = "gower", progress: Progress | None = None) -> pd.DataFrame:
    """Each case's `class`, HCBR's `answer` and `own_margin`, its inversion `rate`, and whom it is `hard_for`.

    The rate is that of the case as an anchor among its fold's training rows, under a measure fitted on those rows;
    None means the Jaccard distance between HCBR's atoms. A case is hard for HCBR if its own class does not lead, and
    for CoAT if its rate is no better than chance. A case with no classmate or no other class among the training rows
    has no rate, and is left out.
    """

    def rates_in(fold: Fold) -> pd.Series:
        if measure is None:
            model = study.fit(np.sort(fold.split.train))
            separations = jaccard_distances(model.incidence(fold.test.X), model.incidence(fold.train.X))
        else:
            separations = fold.known.separations(np.arange(len(fold.test)), fold.new)
        same_class = fold.test.outcomes.codes[:, None] == fold.train.outcomes.codes
        return pd.Series(_anchor_rates(separations, same_class), fold.split.test)

    given = "gower" if measure is None else measure  # A fold fits it only if asked.
    held = held_out(study.cases, given, rates_in, seed=study.seed, progress=progress)
    rates = pd.concat(held.results).sort_index().to_numpy()
    answers = held_out_answers(study)[["class", "answer", "own_margin"]]
    cases = answers.assign(rate=rates).dropna(subset="rate")
    verdicts = (cases["own_margin"] <= 0) + 2 * (cases["rate"] >= CHANCE)
    return cases.assign(hard_for=np.array(VERDICTS)[verdicts])


def _anchor_rates(separations: Floats, same_class: Flags) -> Floats:
    """The share of (classmate, other) pairs in which the other is nearer, ties counting half: Mann and Whitney's U."""
    mates = same_class.sum(axis=1)
    wrong = (rankdata(order_keys(separations), axis=1) * same_class).sum(axis=1) - mates * (mates + 1) / 2
    pairs = mates * (same_class.shape[1] - mates)
    return np.divide(wrong, pairs, out=np.full(len(pairs), np.nan), where=pairs > 0)
