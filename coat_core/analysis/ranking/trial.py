"""Learn a measure from part of a table, and rank it with the stock measures on the rest."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.ranking.comparison import Rivalry
from coat_core.analysis.ranking.ranking import Ranking, rank_measures
from coat_core.arrays import Integers
from coat_core.cases.cases import as_series, labelled
from coat_core.cases.outcome import Outcome, OutcomeChoice, guess_outcome
from coat_core.errors import InputError, counted
from coat_core.learning.learner import learn
from coat_core.learning.selection import split_evenly
from coat_core.measures import DEFAULT_MEASURES
from coat_core.measures.learned import LearnedMeasure
from coat_core.parallel import Progress

FEWEST_ROWS = 30
_PARTS = 3
_RANKING_SECONDS = 1.5
_LEARNING_SHARE = 0.6  # Of the progress bar.
_CLEAR_LEAD = 0.03
_ABOUT = {
    "equal weights": "No weighting beat equal weights on the learning rows, so it keeps them.",
    "weights": "It gives a weight to each numeric column and each category.",
    "half map": "It weighs the columns, and also combines them in a linear map.",
    "map": "It combines the columns in a linear map.",
}


@dataclass(frozen=True, eq=False)
class Trial:
    """A learned `measure`, and its `ranking` among the stock measures on the rows at the positions `held_out`.

    `kind` and `validation` are as in MeasureLearner. `shares` is each column's part in the distance.
    """

    measure: LearnedMeasure = field(repr=False)
    kind: str
    ranking: Ranking = field(repr=False)
    held_out: Integers = field(repr=False)
    validation: pd.DataFrame = field(repr=False)
    shares: pd.Series = field(repr=False)
    notes: list[str]

    @property
    def learned(self) -> pd.Series:
        """The learned measure's row of the ranking."""
        return self._rivalry.own

    @property
    def best_stock(self) -> pd.Series:
        return self._rivalry.others.iloc[0]

    @property
    def better(self) -> bool:
        """Whether its rate is lower than every stock measure's, by more than chance would explain."""
        return self._rivalry.better

    @property
    def about(self) -> str:
        return _ABOUT[self.kind]

    @property
    def finding(self) -> str:
        return self._rivalry.sentence(f"On {counted(len(self.held_out), 'row')} that it never saw, the learned measure")

    @property
    def caveats(self) -> list[str]:
        """What speaks against using the measure, beyond its rate."""
        stock, caveats = self._rivalry.others, []
        peers = stock[stock["sample_rows"] == self.learned["sample_rows"]]
        for figure, sign, purpose in (
            ("knn_score", 1, "For predicting from the five nearest rows, {} did better: a k-NN score of"),
            ("balanced_rate", -1, "If small classes matter as much as large ones, {} did better: a balanced rate of"),
        ):
            lead = sign * (peers[figure] - self.learned[figure])
            if lead.max() > _CLEAR_LEAD and not (figure == "balanced_rate" and self.ranking.outcome == "numeric"):
                rival = peers.loc[lead.idxmax()]
                figures = f"{rival[figure]:.3f}, against {self.learned[figure]:.3f}."
                caveats.append(f"{purpose.format(rival['measure'])} {figures}")
        return caveats

    @property
    def _rivalry(self) -> Rivalry:
        return Rivalry(self.ranking, self.measure.name)


def learn_measure(
    X: Any,
    y: Any,
    *,
    outcome: OutcomeChoice = "auto",
    kind: str = "auto",
    seed: int = 0,
    progress: Progress | None = None,
) -> Trial:
    """Learn a measure from two thirds of the rows, and rank it with the stock measures on the other third."""
    usable = labelled(X, y, outcome)
    if len(usable.X) < FEWEST_ROWS:
        raise InputError(
            f"Learning a measure and judging it on other rows takes {FEWEST_ROWS} rows with an outcome, and there are "
            f"{len(usable.X)}. Add rows, or build a measure by hand."
        )
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    outcomes = as_series(y).iloc[usable.rows]
    outcome = guess_outcome(outcomes) if isinstance(outcome, str) and outcome == "auto" else outcome
    taught, held = _split(usable.outcome, seed)
    target, report = "" if outcomes.name is None else str(outcomes.name), progress or (lambda share: None)
    measure, chosen, validation, notes = learn(
        usable.X.iloc[taught], usable.outcome.take(taught), target, kind, seed, lambda s: report(s * _LEARNING_SHARE)
    )
    if (copies := measure.has_seen(usable.X.iloc[held])).any():
        notes.append(f"{counted(int(copies.sum()), 'held-out row')} matched a learning row, and did not count.")
        held = held[~copies]
    try:
        ranking = rank_measures(
            usable.X.iloc[held],
            outcomes.iloc[held],
            [*DEFAULT_MEASURES, measure],
            outcome,
            time_budget=_RANKING_SECONDS,
            seed=seed,
            progress=lambda share: report(_LEARNING_SHARE + share * (1 - _LEARNING_SHARE)),
        )
    except InputError as error:
        raise InputError(f"The {len(held):,} held-out rows are too few to judge a learned measure. {error}") from None
    ranking = replace(ranking, notes=[note for note in ranking.notes if note not in measure.notes])
    shares = measure.column_shares(usable.X.iloc[taught[:: len(taught) // 2_000 + 1]])
    notes = [*usable.notes, *notes, *ranking.row_notes]
    return Trial(measure, chosen, ranking, usable.rows[held], validation, shares, notes)


def _split(outcome: Outcome, seed: int) -> tuple[Integers, Integers]:
    random = np.random.default_rng(seed)
    held = split_evenly(outcome, _PARTS, random) == 0
    if outcome.kind == "class" and np.median(outcome.sizes[outcome.codes]) < 2 * _PARTS:
        # A third of a tiny class is one row, which has no classmate to be compared with: hold out whole classes.
        held = (random.permutation(len(outcome.levels)) % _PARTS == 0)[outcome.codes]
    return np.flatnonzero(~held), np.flatnonzero(held)
