"""What the classifier and the regressor share."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coat_core.arrays import Floats, Integers
from coat_core.cases.estimator_checks import checked_rows
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import InputError, unknown_name
from coat_core.measures import CaseBase, FittedMeasure, MeasureChoice, case_base
from coat_core.measures.registry import PRECOMPUTED
from coat_core.parallel import Progress
from coat_core.transfer.automatic import AUTO, STARTING_MEASURE, calibrate_automatically, weighted_measure
from coat_core.transfer.calibration import Calibration, calibrate, rehearse
from coat_core.transfer.candidates import Candidates, default_candidates
from coat_core.transfer.delta import DeltaGamma
from coat_core.transfer.explanation import Explanation, explain_case
from coat_core.transfer.nearest import MOST_LEVELS

RULES = ("calibrated", "paper")
_SCORES_A_BATCH = 100_000  # Queries × classes.


class CoATModel(BaseEstimator):
    measure: MeasureChoice
    rule: str

    def delta_gamma(self, X: Any, *, progress: Progress | None = None) -> Integers:
        """Queries × candidates: the inversions that each row would add to Γ with each outcome, under `measure_`."""
        frame = self._checked(X)
        return self._delta.totals(self.measure_.space(frame), progress)[:, self._delta.candidates.sorted_order]

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows, such as categories that training never saw."""
        frame = self._checked(X)
        return self.measure_.notes_on(frame)

    def explain(self, row: Any, *, most: int = 10) -> Explanation:
        """Explain one prediction, with the `most` training cases that weigh most.

        `row` is a table of one row, a dict or series of its cells by name, or a list of them in order.
        """
        frame = self._checked([list(row)] if isinstance(row, list | np.ndarray) and np.ndim(row) == 1 else row)
        if len(frame) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        queries = [measure.space(frame) for measure in self._measures]
        return explain_case(self._delta, self._calibration, queries, self._index, most, self.notes_on(frame))

    def _fit(self, X: Any, y: pd.Series, outcome: OutcomeChoice) -> None:
        if self.rule not in RULES:
            raise unknown_name("rule", self.rule, RULES)
        frame = checked_rows(X)
        base = case_base(frame, y, STARTING_MEASURE if self._measure_is(AUTO) else self.measure, outcome)
        candidates = self._candidates(base.outcome)
        if len(candidates.outcome.levels) > MOST_LEVELS:
            raise InputError(f"There are over {MOST_LEVELS:,} different outcomes. Train on a sample of the rows.")
        self.measure_ = weighted_measure(base) if self._measure_is(AUTO) else base.measure
        space = self.measure_.training_space(base.training) if self._measure_is(AUTO) else base.space
        self._delta = DeltaGamma(space, candidates)
        self._measures, self._calibration = self._calibrate(base)
        self.notes_, self._index, self.n_features_in_ = base.notes, base.training.X.index, frame.shape[1]
        if _named(frame):
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _calibrate(self, base: CaseBase) -> tuple[list[FittedMeasure], Calibration | None]:
        if self.rule == "paper":
            return [self.measure_], None
        if self._measure_is(AUTO):
            return calibrate_automatically(base, self.measure_)
        return [self.measure_], calibrate([base.space], [rehearse(base.space, base.outcome)], base.outcome)

    def _candidates(self, outcome: Outcome) -> Candidates:
        return default_candidates(outcome)

    def _measure_is(self, name: str) -> bool:
        return isinstance(self.measure, str) and self.measure == name

    def _checked(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = checked_rows(X)
        if not (hasattr(self, "feature_names_in_") and _named(frame)) and frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame

    def _scores(self, X: Any) -> Floats:
        frame = self._checked(X)
        if (calibration := self._calibration) is None:
            raise InputError("This model was fitted with the paper's rule. Fit it again to use the calibrated one.")
        size = _SCORES_A_BATCH // (len(calibration.outcome.levels) if calibration.outcome.has_classes else 1)
        batches = (frame.iloc[start : start + size] for start in range(0, len(frame), size))
        return np.concatenate([calibration.scores([each.space(rows) for each in self._measures]) for rows in batches])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.input_tags.pairwise = self._measure_is(PRECOMPUTED)
        return tags


def _named(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns)
