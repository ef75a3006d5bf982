"""Why one row got its answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.measures.keys import order_keys
from coat_core.model.paper_rule import PaperRule
from coat_core.model.predictor import Asked, Predictor
from coat_core.results import Result
from coat_core.transfer.delta import ROLES, DeltaGamma
from coat_core.transfer.shares import shares_of_delta


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """Why a model gave one row its answer.

    Attributes
    ----------
    prediction, rival
        The model's answer and the runner-up. The vote on a number has no runner-up.
    cases : data frame
        Training rows, indexed as in X: their `outcome`, `distance` to the row and `weight`. They are the voters,
        nearest first, and all voters' weights add up to 1. Under the paper's rule, they are those that weigh most.
    weight_means : str
        What the weight counts.
    features, shares : data frame
        For the same training rows, their cells, and each column's share of their distance. An unknown value has none.
    names : series or None
        Their identifiers, if the table has such a column.
    row : data frame
        The row that was asked about.
    candidates : data frame
        For each candidate outcome, the inversions added with the row as the `anchor`, the `intruder` and the
        `displaced` row, their sum `delta_gamma`, and a class's `probability` in the vote. It is counted on first use.
    paper_prediction
        The candidate with the lowest ΔΓ.
    notes, warnings : list of str
        What is unusual in the row. The warnings are those of the notes that are a reason to distrust the answer.
    """

    notes: list[str]
    warnings: list[str]
    by_paper: bool
    _predictor: Predictor
    _paper_rule: PaperRule
    _asked: Asked
    _most: int

    @property
    def target(self) -> str:
        return self._predictor.cases.target

    @property
    def outcomes(self) -> Outcome:
        return self._predictor.cases.outcomes

    @property
    def is_number(self) -> bool:
        return not self._predictor.cases.outcomes.has_classes

    @property
    def row(self) -> pd.DataFrame:
        return self._asked.rows

    @property
    def prediction(self) -> Any:
        return self.paper_prediction if self.by_paper else self._predictor.picks(self._votes)[0]

    @property
    def rival(self) -> Any:
        if self.by_paper:
            return self._delta.candidates.values[self._lowest_two[1]]
        if self.is_number:
            return None
        predictor, outcome = self._predictor, self._predictor.cases.outcomes
        weighed = predictor.scoring.weighed(self._votes, outcome)[0].copy()
        weighed[predictor.picked_codes(self._votes)] = -1
        return outcome.levels[outcome.sorted_order[weighed[outcome.sorted_order].argmax()]]

    @property
    def paper_prediction(self) -> Any:
        return self._delta.candidates.values[self._lowest_two[0]]

    @property
    def weight_means(self) -> str:
        return (
            "its part in the prediction's lead in ΔΓ over the runner-up" if self.by_paper else "its share of the vote"
        )

    @cached_property
    def cases(self) -> pd.DataFrame:
        known, shown = self._predictor.cases, self._shown
        distances, weights = self._distances_and_weights
        columns = {"outcome": known.outcomes.values[shown], "distance": distances[shown], "weight": weights[shown]}
        return pd.DataFrame(columns, known.X.index[shown])

    @property
    def features(self) -> pd.DataFrame:
        return self._predictor.cases.X.iloc[self._shown]

    @property
    def names(self) -> pd.Series | None:
        spare = self._predictor.cases.spare
        return None if spare is None else spare.iloc[self._shown, 0]

    @cached_property
    def shares(self) -> pd.DataFrame:
        columns = self._predictor.measure.columns
        if not (columns and len(self.cases)):
            return pd.DataFrame(index=self.cases.index, columns=columns, dtype=float)
        return self._predictor.shares(self._asked, 0, self.features)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        index = pd.Index(self._delta.candidates.values, name="outcome")
        frame = pd.DataFrame(dict(zip(ROLES, self._roles, strict=True)), index)
        frame["delta_gamma"] = self._roles.sum(axis=0)
        if not (self.by_paper or self.is_number):
            frame["probability"] = self._predictor.chances(self._votes)[0]
        return frame

    def _summary(self) -> tuple[str, pd.DataFrame]:
        outcome = self._predictor.cases.outcomes
        is_plain_number = self.is_number and not outcome.dated
        answer = f"{self.prediction:.6g}" if is_plain_number else repr(str(outcome.as_shown([self.prediction])[0]))
        if self.by_paper:
            sentences = [f"The paper's rule predicts {answer}.", *self.warnings, "These training rows weigh most."]
        else:
            share = f"These are the nearest, with {self.cases['weight'].sum():.0%} of the vote."
            sentences = [f"The similar cases predict {answer}.", *self.warnings, share]
        return " ".join(sentences), self.cases.reset_index(drop=True).assign(row=self.cases.index)[["row", *self.cases]]

    @property
    def _delta(self) -> DeltaGamma:
        return self._paper_rule.delta

    @cached_property
    def _votes(self) -> Floats:
        return self._predictor.votes(self._asked)

    @cached_property
    def _query(self) -> Any:
        """The paper's rule takes the row as it is, gaps and all."""
        return self._predictor.measure.space(self._asked.rows)

    @cached_property
    def _roles(self) -> Integers:
        return np.asarray(self._delta.by_role(self._query)[:, 0])

    @cached_property
    def _lowest_two(self) -> Integers:
        rising = self._paper_rule.ranked(self._roles.sum(axis=0)[None])[0]
        return rising[[0, min(1, len(rising) - 1)]]

    @cached_property
    def _distances_and_weights(self) -> tuple[Floats, Floats]:
        if not self.by_paper:
            return self._predictor.voters(self._asked)
        best, rival = (shares_of_delta(self._delta, self._query, candidate) for candidate in self._lowest_two)
        return self._delta.space.distances(np.array([0]), self._query)[0], rival - best

    @cached_property
    def _shown(self) -> Integers:
        distances, weights = self._distances_and_weights
        if self.by_paper:
            return np.lexsort((distances, -np.abs(weights)))[: self._most]
        voters = np.flatnonzero(weights > 0)
        return voters[np.argsort(order_keys(distances[voters]), kind="stable")][: self._most]
