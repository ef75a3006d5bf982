"""CoAT as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from coat_core.arrays import Floats
from coat_core.cases.estimator import checked_outcomes
from coat_core.cases.outcome import Outcome, OutcomeChoice, guess_outcome, has_outcome, is_numeric
from coat_core.cases.quantities import is_temporal
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice
from coat_core.transfer.base import CoATModel
from coat_core.transfer.candidates import Candidates, default_candidates, given_candidates


class CoATClassifier(ClassifierMixin, CoATModel):
    """Predict the class that fits the training cases with the fewest inversions.

    Parameters
    ----------
    measure : any measure, fitted on the training rows only; or "auto" (ours), which fits measures to the outcome.
    rule : "paper" takes the lowest ΔΓ. "calibrated" (ours) weighs the inversions at several horizons, and gives
        probabilities.
    outcome : "auto", "class", the classes in order, or a table of the gaps between classes.

    Attributes
    ----------
    classes_ : the classes, sorted: the columns of `delta_gamma` and `predict_proba`.
    measure_ : the fitted measure under which ΔΓ is counted.
    notes_ : what was assumed about the training rows, in plain sentences.
    """

    def __init__(
        self, measure: MeasureChoice = "auto", rule: str = "calibrated", *, outcome: OutcomeChoice = "auto"
    ) -> None:
        self.measure, self.rule, self.outcome = measure, rule, outcome

    def fit(self, X: Any, y: Any) -> Self:
        """Rows without an outcome are left out, with a note."""
        outcomes = checked_outcomes(y)
        self._fit(X, outcomes, _class_outcome(outcomes, self.outcome))
        self.classes_ = self._delta.candidates.values[self._delta.candidates.sorted_order]
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A tie goes to the first of `classes_`."""
        best = self.delta_gamma(X).argmin(axis=1) if self.rule == "paper" else self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: self.rule != "paper")
    def predict_proba(self, X: Any) -> Floats:
        """Queries × `classes_`. Only the calibrated rule gives probabilities."""
        return np.exp(self._scores(X)[:, self._delta.candidates.sorted_order])


class CoATRegressor(RegressorMixin, CoATModel):
    """Predict the number that fits the training cases with the fewest inversions.

    Parameters
    ----------
    measure : any measure, fitted on the training rows only; or "auto" (ours), which fits measures to the outcome.
    rule : "paper" takes the candidate with the lowest ΔΓ. "calibrated" (ours) can give any number within the range of
        the training outcomes.
    outcome : "numeric" compares outcomes by their difference, and "relative" by their ratio.
    candidates : the numbers whose ΔΓ is counted. None takes the training outcomes, thinned to 64 quantiles.

    Attributes
    ----------
    candidates_ : the candidates, rising: the columns of `delta_gamma`.
    measure_ : the fitted measure under which ΔΓ is counted.
    notes_ : what was assumed about the training rows, in plain sentences.
    """

    def __init__(
        self,
        measure: MeasureChoice = "auto",
        rule: str = "calibrated",
        *,
        outcome: str = "numeric",
        candidates: Any = None,
    ) -> None:
        self.measure, self.rule, self.outcome, self.candidates = measure, rule, outcome, candidates

    def fit(self, X: Any, y: Any) -> Self:
        """Rows without an outcome are left out, with a note."""
        self._fit(X, checked_outcomes(y), _number_outcome(self.outcome))
        self.candidates_ = self._delta.candidates.values
        return self

    def predict(self, X: Any) -> Floats:
        """With the paper's rule, a tie goes to the lowest candidate."""
        if self.rule != "paper":
            return self._scores(X)[:, 0]
        best = self.delta_gamma(X).argmin(axis=1)
        return self.candidates_[best]

    def _candidates(self, outcome: Outcome) -> Candidates:
        if self.candidates is None:
            return default_candidates(outcome)
        return given_candidates(outcome, self.candidates, _number_outcome(self.outcome))


def model_for(outcome: OutcomeChoice, measure: MeasureChoice, rule: str) -> CoATClassifier | CoATRegressor:
    """The estimator for a kind of outcome that is already decided, as that of `Cases` is."""
    if isinstance(outcome, str) and is_numeric(outcome):
        return CoATRegressor(measure, rule, outcome=outcome)
    return CoATClassifier(measure, rule, outcome=outcome)


def _class_outcome(y: pd.Series, choice: OutcomeChoice) -> OutcomeChoice:
    """How a classifier compares outcomes: never as numbers."""
    if y.nunique() == 1:
        raise InputError(f"The outcome has only one class, {str(y.dropna().iloc[0])!r}. Give cases of at least two.")
    if not isinstance(choice, str) or choice == "class":
        return choice
    if choice != "auto":
        raise InputError(
            f"A classifier's outcome is 'auto', 'class', the classes in order or a table of gaps, not {choice!r}. "
            "For numbers, use CoATRegressor."
        )
    if not is_numeric(guess := guess_outcome(y)):
        return guess
    if not is_temporal(y) and (y[has_outcome(y)] % 1 != 0).any():
        raise InputError("Unknown label type: continuous. Use CoATRegressor, or pass outcome='class'.")
    return "class"


def _number_outcome(choice: OutcomeChoice) -> str:
    if not (isinstance(choice, str) and choice in ("auto", "numeric", "relative")):
        raise InputError("A regressor's outcome is 'numeric' or 'relative'. For classes, use CoATClassifier.")
    return "relative" if choice == "relative" else "numeric"
