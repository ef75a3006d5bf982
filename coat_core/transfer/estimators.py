"""CoAT as scikit-learn estimators."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from coat_core.arrays import Floats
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
    measure : measure or "auto", default "auto"
        Any measure, which is fitted on the training rows only. "auto" (ours) fits measures to the outcome.
    rule : {"calibrated", "paper"}, default "calibrated"
        "paper" takes the class with the lowest ΔΓ. "calibrated" (ours) weighs the inversions at several horizons, and
        gives probabilities.
    outcome : "auto", "class", list or data frame, default "auto"
        How classes compare: equal or not, in the order of a list, or by a table of the gaps between them.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted. They are the columns of `delta_gamma` and `predict_proba`.
    measure_ : fitted measure
        The measure under which ΔΓ is counted.
    notes_ : list of str
        What was assumed about the training rows.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("penguins"), "species")
    >>> model = cc.CoATClassifier().fit(cases.X[1:], cases.y[1:])
    >>> model.predict(cases.X[:1]).tolist()
    ['Adelie']
    """

    classes_: NDArray[Any]
    _candidates_name = "classes_"

    def __init__(
        self, measure: MeasureChoice = "auto", rule: str = "calibrated", *, outcome: OutcomeChoice = "auto"
    ) -> None:
        self.measure, self.rule, self.outcome = measure, rule, outcome

    def predict(self, X: Any) -> NDArray[Any]:
        """A tie goes to the first of `classes_`."""
        best = self.delta_gamma(X).argmin(axis=1) if self.rule == "paper" else self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: self.rule != "paper")
    def predict_proba(self, X: Any) -> Floats:
        """Queries × `classes_`. Only the calibrated rule gives probabilities."""
        return np.exp(self._scores(X)[:, self._delta.candidates.sorted_order])

    def _comparison(self, y: pd.Series) -> OutcomeChoice:
        """How a classifier compares outcomes: never as numbers."""
        choice = self.outcome
        if y.nunique() == 1:
            raise InputError(
                f"The outcome has only one class, {str(y.dropna().iloc[0])!r}. Give cases of at least two."
            )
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


class CoATRegressor(RegressorMixin, CoATModel):
    """Predict the number that fits the training cases with the fewest inversions.

    Parameters
    ----------
    measure : measure or "auto", default "auto"
        Any measure, which is fitted on the training rows only. "auto" (ours) fits measures to the outcome.
    rule : {"calibrated", "paper"}, default "calibrated"
        "paper" takes the candidate with the lowest ΔΓ. "calibrated" (ours) can give any number within the range of the
        training outcomes.
    outcome : {"numeric", "relative"}, default "numeric"
        Whether outcomes are compared by their difference or by their ratio.
    candidates : array-like, optional
        The numbers whose ΔΓ is counted. By default they are the training outcomes, thinned to 64 quantiles.

    Attributes
    ----------
    candidates_ : ndarray
        The candidates, rising. They are the columns of `delta_gamma`.
    measure_ : fitted measure
        The measure under which ΔΓ is counted.
    notes_ : list of str
        What was assumed about the training rows.

    Examples
    --------
    >>> X = np.arange(50.0)[:, None]
    >>> cc.CoATRegressor().fit(X, 2 * X[:, 0]).predict([[20.0]]).round(-1).tolist()
    [40.0]
    """

    candidates_: Floats
    _candidates_name = "candidates_"

    def __init__(
        self,
        measure: MeasureChoice = "auto",
        rule: str = "calibrated",
        *,
        outcome: str = "numeric",
        candidates: Any = None,
    ) -> None:
        self.measure, self.rule, self.outcome, self.candidates = measure, rule, outcome, candidates

    def predict(self, X: Any) -> Floats:
        """With the paper's rule, a tie goes to the lowest candidate."""
        if self.rule != "paper":
            return self._scores(X)[:, 0]
        best = self.delta_gamma(X).argmin(axis=1)
        return self.candidates_[best]

    def _candidates(self, outcome: Outcome) -> Candidates:
        if self.candidates is None:
            return default_candidates(outcome)
        return given_candidates(outcome, self.candidates, self._comparison(outcome.values))

    def _comparison(self, y: Any) -> str:
        if not (isinstance(self.outcome, str) and self.outcome in ("auto", "numeric", "relative")):
            raise InputError("A regressor's outcome is 'numeric' or 'relative'. For classes, use CoATClassifier.")
        return "relative" if self.outcome == "relative" else "numeric"


def model_for(outcome: OutcomeChoice, measure: MeasureChoice, rule: str) -> CoATClassifier | CoATRegressor:
    """The estimator for a kind of outcome that is already decided, as that of `Cases` is."""
    if isinstance(outcome, str) and is_numeric(outcome):
        return CoATRegressor(measure, rule, outcome=outcome)
    return CoATClassifier(measure, rule, outcome=outcome)
