"""CoAT as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from coat_core.arrays import Floats, Integers
from coat_core.errors import InputError, unknown_name
from coat_core.measures import MeasureChoice, Space, case_base
from coat_core.tables.outcome import Outcome, OutcomeChoice
from coat_core.transfer.calibration import View, calibrate, rehearse
from coat_core.transfer.candidates import Candidates, default_candidates, given_candidates
from coat_core.transfer.delta import ROLES, DeltaGamma
from coat_core.transfer.explanation import Explanation, shares_of_delta
from coat_core.transfer.inputs import checked_outcomes, checked_rows, class_outcome, number_outcome
from coat_core.transfer.nearest import CODE_MASK

RULES = ("calibrated", "paper")
_CASES_TRIED = 40
_QUERIES_A_BATCH = 10_000


class _CoAT(BaseEstimator):
    measure: MeasureChoice
    rule: str

    def delta_gamma(self, X: Any) -> Integers:
        """Queries × candidates: the inversions that each row would add to Γ with each outcome, under `measure_`."""
        queries = self._place(X)
        return self._delta.totals(queries)[:, self._shown]

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows, such as categories that training never saw."""
        frame = self._checked(X)
        return self.measure_.notes_on(frame)

    def explain(self, row: Any, *, most: int = 10) -> Explanation:
        """Explain the prediction for one row: a table of one row, or a dict or series of its cells."""
        frame = self._checked([list(row)] if isinstance(row, list | np.ndarray) and np.ndim(row) == 1 else row)
        if len(frame) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        query, delta = self._place(frame), self._delta
        roles = delta.by_role(query)[:, 0]
        candidates = pd.DataFrame(
            dict(zip(ROLES, roles, strict=True)), pd.Index(delta.candidates.values, name="outcome")
        )
        candidates["delta_gamma"] = roles.sum(axis=0)
        best_first = self._shown[np.argsort(roles.sum(axis=0)[self._shown], kind="stable")]
        if self._calibration is None:
            prediction, rival, weights, meaning = self._weigh_by_count(query, best_first)
        else:
            prediction, rival, weights, meaning = self._weigh_by_removal(frame, candidates)
        distances = delta.space.distances(np.array([0]), query)[0]
        cases = pd.DataFrame({"outcome": delta.outcome.values, "distance": distances, "weight": weights}, self._index)
        heaviest = cases.iloc[np.lexsort((distances, -np.abs(weights)))[: min(most, np.count_nonzero(weights))]]
        by_paper = delta.candidates.values[best_first[0]]
        return Explanation(prediction, rival, by_paper, candidates, heaviest, meaning, self.notes_on(frame))

    def _fit(self, X: Any, y: pd.Series, outcome: OutcomeChoice) -> None:
        if self.rule not in RULES:
            raise unknown_name("rule", self.rule, RULES)
        frame = checked_rows(X)
        base = case_base(frame, y, self.measure, outcome)
        if len(base.outcome.levels) > CODE_MASK // 2:
            raise InputError(f"There are over {CODE_MASK // 2:,} different outcomes. Train on a sample of the rows.")
        self.measure_, self.notes_, self._index = base.measure, base.notes, base.training.X.index
        self.n_features_in_ = frame.shape[1]
        vars(self).pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object)
        self._delta = DeltaGamma(base.space, self._candidates(base.outcome))
        self._shown = _sorted_order(self._delta.candidates.values)
        view = View(base.measure, base.space)
        self._calibration = (
            calibrate([view], [rehearse(view, base.outcome)], base.outcome) if self.rule == "calibrated" else None
        )

    def _candidates(self, outcome: Outcome) -> Candidates:
        return default_candidates(outcome)

    def _checked(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = checked_rows(X)
        by_name = hasattr(self, "feature_names_in_") and all(isinstance(name, str) for name in frame.columns)
        if not by_name and frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame

    def _place(self, X: Any) -> Space:
        frame = self._checked(X)
        return self.measure_.space(frame)

    def _scores(self, X: Any) -> Floats:
        frame = self._checked(X)
        assert self._calibration is not None
        batches = (frame.iloc[start : start + _QUERIES_A_BATCH] for start in range(0, len(frame), _QUERIES_A_BATCH))
        views = self._calibration.views
        return np.concatenate([self._calibration.scores([v.measure.space(batch) for v in views]) for batch in batches])

    def _weigh_by_count(self, query: Space, best_first: Integers) -> tuple[Any, Any, Floats, str]:
        best, rival = best_first[0], best_first[min(1, len(best_first) - 1)]
        weights = shares_of_delta(self._delta, query, rival) - shares_of_delta(self._delta, query, best)
        values = self._delta.candidates.values
        return values[best], values[rival], weights, "its part in the prediction's lead in ΔΓ over the runner-up"

    def _weigh_by_removal(self, frame: pd.DataFrame, candidates: pd.DataFrame) -> tuple[Any, Any, Floats, str]:
        calibration = self._calibration
        assert calibration is not None
        queries = [view.measure.space(frame) for view in calibration.views]
        nearest = [
            np.argsort(view.space.separations(np.array([0]), query)[0], kind="stable")[:_CASES_TRIED]
            for view, query in zip(calibration.views, queries, strict=True)
        ]
        tried, weights = np.unique(nearest), np.zeros(len(self._index))
        scores = calibration.scores(queries)[0]
        without = calibration.scores([query.take(np.zeros(len(tried), np.int64)) for query in queries], tried)
        if not calibration.outcome.has_classes:
            prediction = self._numbers(scores)[0]
            weights[tried] = prediction - self._numbers(without[:, 0])
            return prediction, None, weights, "how much it raises the prediction, found by leaving it out"
        candidates["probability"] = np.exp(scores)
        best, rival = self._shown[np.argsort(-scores[self._shown], kind="stable")[:2]]
        weights[tried] = (scores[best] - scores[rival]) - (without[:, best] - without[:, rival])
        meaning = "how much it raises the log-odds of the prediction against the runner-up, found by leaving it out"
        return candidates.index[best], candidates.index[rival], weights, meaning

    def _numbers(self, places: Floats) -> Floats:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.input_tags.pairwise = isinstance(self.measure, str) and self.measure == "precomputed"
        return tags


class CoATClassifier(ClassifierMixin, _CoAT):
    """Predict the class that adds the fewest inversions."""

    def __init__(
        self, measure: MeasureChoice = "gower", *, rule: str = "calibrated", outcome: OutcomeChoice = "auto"
    ) -> None:
        self.measure, self.rule, self.outcome = measure, rule, outcome

    def fit(self, X: Any, y: Any) -> Self:
        outcomes = checked_outcomes(y)
        self._fit(X, outcomes, class_outcome(outcomes, self.outcome))
        self.classes_ = self._delta.candidates.values[self._shown]
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        if self._calibration is None:
            return self.classes_[self.delta_gamma(X).argmin(axis=1)]
        return self.classes_[self._scores(X)[:, self._shown].argmax(axis=1)]

    @available_if(lambda self: self.rule == "calibrated")
    def predict_proba(self, X: Any) -> Floats:
        """Queries × `classes_`. Only the calibrated rule gives probabilities."""
        return np.exp(self._scores(X)[:, self._shown])


class CoATRegressor(RegressorMixin, _CoAT):
    """Predict the number that adds the fewest inversions."""

    def __init__(
        self,
        measure: MeasureChoice = "gower",
        *,
        rule: str = "calibrated",
        outcome: str = "numeric",
        candidates: Any = None,
    ) -> None:
        self.measure, self.rule, self.outcome, self.candidates = measure, rule, outcome, candidates

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(X, checked_outcomes(y), number_outcome(self.outcome))
        self.candidates_ = self._delta.candidates.values
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        if self._calibration is None:
            return self.candidates_[self.delta_gamma(X).argmin(axis=1)]
        return self._numbers(self._scores(X)[:, 0])

    def _candidates(self, outcome: Outcome) -> Candidates:
        if self.candidates is None:
            return default_candidates(outcome)
        return given_candidates(outcome, self.candidates, number_outcome(self.outcome))

    def _numbers(self, places: Floats) -> Floats:
        assert self._calibration is not None
        low, high = self._calibration.outcome.levels[[0, -1]]
        if self.outcome == "relative":
            return np.exp(np.log(low) * (1 - places) + np.log(high) * places)
        return low * (1 - places) + high * places


def _sorted_order(values: NDArray[Any]) -> Integers:
    try:
        return np.argsort(values, kind="stable")
    except TypeError:  # Labels of mixed types have no order of their own.
        return np.argsort(values.astype(str), kind="stable")
