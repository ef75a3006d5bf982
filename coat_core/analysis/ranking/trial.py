"""Learn a measure from part of a table, and rank it with the stock measures on the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.as_new import structure_notes
from coat_core.analysis.ranking.comparison import Comparison
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.arrays import Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.splits import Split, checked_seed
from coat_core.errors import InputError, counted
from coat_core.learning.learners import learn_kind
from coat_core.measures import FittedMeasure
from coat_core.measures.mixed import default_measures
from coat_core.measures.naming import measure_words
from coat_core.noticing import settle
from coat_core.parallel import Progress, notebook_progress, part_of
from coat_core.results import Result
from coat_core.validation.held_out import held_out_splits

FEWEST_ROWS = 30
_PARTS = 3
RANKING_SIZES = (1_000, 3_000)  # Fixed, and not by the clock, so that a seed gives the same trial everywhere.
_LEARNING_SHARE = 0.6  # Of the progress bar.
_CLEAR_LEAD = 0.03
_ABOUT = {
    "equal weights": "No weighting beat equal weights on the learning rows, so it keeps them.",
    "weights": "It gives a weight to each numeric column and each category.",
    "half map": "It weighs the columns, and also combines them in a linear map.",
    "mixture": "It chooses how to compare each text or vector column, and how much each counts.",
    "map": "It combines the columns in a linear map.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Trial(Comparison, Result):
    """A learned `measure`, and its `ranking` among the stock measures on the rows at the positions `held_out`.

    `kind` and `validation` are as in MeasureLearner. `shares` is each column's part in the distance.
    """

    measure: FittedMeasure
    kind: str
    held_out: Integers
    validation: pd.DataFrame
    shares: pd.Series
    notes: list[str]

    @property
    def learned(self) -> pd.Series:
        """The learned measure's row of the ranking."""
        return self.own

    @property
    def about(self) -> str:
        return _ABOUT[self.kind]

    @property
    def finding(self) -> str:
        unseen = counted(len(self.held_out), "row")
        return self.sentence(f"On {unseen} that it never saw, the learned measure")

    @property
    def caveats(self) -> list[str]:
        """What speaks against using the measure, beyond its rate."""
        peers, caveats = self.others[self.others["sample_rows"] == self.learned["sample_rows"]], []
        for figure, sign, purpose in (
            ("knn_score", 1, "For predicting from the five nearest rows, {} did better: a k-NN score of"),
            ("balanced_rate", -1, "If small classes matter as much as large ones, {} did better: a balanced rate of"),
        ):
            lead = sign * (peers[figure] - self.learned[figure])
            if lead.max() > _CLEAR_LEAD and not (figure == "balanced_rate" and self.ranking.outcome == "numeric"):
                rival = peers.loc[lead.idxmax()]
                figures = f"{rival[figure]:.3f}, against {self.learned[figure]:.3f}."
                caveats.append(f"{purpose.format(measure_words(rival['measure']))} {figures}")
        return caveats

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return " ".join([self.finding, *self.caveats]), self.shares.rename_axis("column").reset_index()


def learn_measure(
    X: Any,
    y: Any,
    *,
    outcome: OutcomeChoice = "auto",
    kind: str = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Trial:
    """Learn a measure from two thirds of the rows, and rank it with the stock measures on the other third.

    Parameters
    ----------
    X, y, outcome
        As in `complexity`. It takes 30 rows with an outcome.
    kind : str
        'weights', 'map' or 'auto', as in `MeasureLearner`.
    groups, time : a value for each row, a column's name, or False
        The held-out third is then whole groups, or the latest rows. By default clear ones are noticed.
    meanings : dict or False, optional
        As in `select_cases`.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    Trial
        The `measure`, its `ranking` on the `held_out` rows, and the `finding` in a sentence.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("wine"), "cultivar")
    >>> cc.learn_measure(cases.X, cases.y).ranking.best
    'learned'
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings)
    return learn_and_rank(cases, kind, seed, progress or notebook_progress("Learning a measure"))


def learn_and_rank(cases: Cases, kind: str = "auto", seed: int = 0, progress: Progress | None = None) -> Trial:
    if len(cases) < FEWEST_ROWS:
        raise InputError(
            f"Learning a measure and judging it on other rows takes {FEWEST_ROWS} rows with an outcome, and there are "
            f"{len(cases)}. Add rows, or build a measure by hand."
        )
    cases = settle(cases)
    taught, held = _split(cases, checked_seed(seed))
    learning = learn_kind(cases.take(taught), kind, seed, part_of(progress, 0, _LEARNING_SHARE))
    measure = learning.measure
    try:
        ranking = rank_cases(
            replace(cases.take(held), notes=[]),
            [*default_measures(cases.X), replace(measure, origin=None)],  # It surely never saw these rows.
            sizes=RANKING_SIZES,
            seed=seed,
            progress=part_of(progress, _LEARNING_SHARE, 1 - _LEARNING_SHARE),
        )
    except InputError as error:
        raise InputError(f"The {len(held):,} held-out rows are too few to judge a learned measure. {error}") from None
    shares = measure.column_shares(cases.X.iloc[taught[:: len(taught) // 2_000 + 1]])
    notes = [*structure_notes(cases), *learning.notes, *ranking.row_notes]
    return Trial(ranking, measure.name, measure, learning.shape, cases.rows[held], learning.validation, shares, notes)


def _split(cases: Cases, seed: int) -> Split:
    outcome = cases.outcomes
    groups = cases.structure.groups if cases.time is None else None
    if outcome.kind == "class" and not cases.structure and np.median(outcome.sizes[outcome.codes]) < 2 * _PARTS:
        # A third of a tiny class is one row, which has no classmate to be compared with: hold out whole classes.
        cases = cases.changed(groups=cases.y)
    splits = held_out_splits(cases, lambda split: split, count=_PARTS, seed=seed, once=groups is None).splits
    if groups is None:
        return splits[0]
    for split in splits:
        if len(np.unique(groups[split.test])) > 1:  # Rows of one group cannot vouch for each other.
            return split
    raise InputError(
        f"Learning a measure from some groups and judging it between others takes {_PARTS + 1} groups, and there are "
        f"{len(np.unique(groups))}. Choose a column with more groups, or none."
    )
