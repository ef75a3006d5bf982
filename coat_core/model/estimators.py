"""CoAT as scikit-learn estimators."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from coat_core.arrays import Floats
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice, guess_outcome, has_outcome, is_numeric
from coat_core.cases.quantities import is_temporal
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice
from coat_core.model.base import CoATModel
from coat_core.model.predictor import Predictor
from coat_core.tables.reading import Reading
from coat_core.transfer.candidates import Candidates, default_candidates, given_candidates
from coat_core.voting.scoring import ClassWeight, Scoring, Threshold


class CoATClassifier(ClassifierMixin, CoATModel):
    """Predict a class by the vote of the similar cases, or by the CoAT paper's lowest ΔΓ.

    Parameters
    ----------
    measure : measure or "auto", default "auto"
        Any measure, which is fitted on the training rows only. "auto" (ours) takes the one that `advise` would.
    rule : {"calibrated", "paper"}, default "calibrated"
        "calibrated" (ours) lets the nearest cases vote, weighted by their rank. "paper" takes the lowest ΔΓ.
    outcome : "auto", "class", list or data frame, default "auto"
        How classes compare: equal or not, in the order of a list, or by a table of the gaps between them.
    k : "auto" or int, default "auto"
        "auto" chooses how far the vote reaches, on held-out rows. A number is a plain vote of that many cases.
    class_weight : "balanced", "auto" or dict, optional
        Each chance is multiplied by its class's weight to pick the answer. "balanced" finds a rare class as often as a
        common one, and "auto" is that if a class is rare, as in the advice. The chances themselves stay as they are.
    threshold : float or dict, optional
        For two classes: the chance from which the smaller one is the answer, or such a chance by a class's name.
    meanings : dict or False, optional
        As in `select_cases`.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted. They are the columns of `delta_gamma` and `predict_proba`.
    measure_ : fitted measure
        The measure under which cases are found and ΔΓ is counted.
    promise_ : (score, interval, baseline) or None
        What the vote scored on held-out rows. It is None for the paper's rule under a given measure.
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
        self,
        measure: MeasureChoice = "auto",
        rule: str = "calibrated",
        *,
        outcome: OutcomeChoice = "auto",
        k: int | str = "auto",
        class_weight: ClassWeight = None,
        threshold: Threshold = None,
        meanings: MeaningChoice = None,
    ) -> None:
        self.measure = measure
        self.rule = rule
        self.outcome = outcome
        self.k = k
        self.class_weight = class_weight
        self.threshold = threshold
        self.meanings = meanings

    def predict(self, X: Any) -> NDArray[Any]:
        """A tie goes to the first of `classes_`."""
        if self.rule == "paper":
            return self.by_papers_rule(X)
        votes = self._votes(X)
        return self.predictor_.picks(votes)

    @available_if(lambda self: self.rule != "paper")
    def predict_proba(self, X: Any) -> Floats:
        """Queries × `classes_`. Only the calibrated rule gives probabilities."""
        votes = self._votes(X)
        return self.predictor_.chances(votes)[:, self.predictor_.cases.outcomes.sorted_order]

    def _scoring(self, outcome: Outcome) -> Scoring:
        """The vote is chosen for the score that the class weights serve."""
        if self.rule == "paper" and (isinstance(self.class_weight, str) or self.threshold is not None):
            raise InputError("The paper's rule has no chances to balance or to set a threshold on. Use the vote.")
        name = {"balanced": "balanced_accuracy", "auto": "auto"}.get(str(self.class_weight), "accuracy")
        return Scoring.of(outcome, name, self.class_weight, self.threshold)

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
    """Predict a number by the vote of the similar cases, or by the CoAT paper's lowest ΔΓ.

    Parameters
    ----------
    measure : measure or "auto", default "auto"
        Any measure, which is fitted on the training rows only. "auto" (ours) takes the one that `advise` would.
    rule : {"calibrated", "paper"}, default "calibrated"
        "calibrated" (ours) takes the mean of the nearest cases, weighted by their rank. "paper" takes the candidate
        with the lowest ΔΓ.
    outcome : {"numeric", "relative"}, default "numeric"
        Whether outcomes are compared by their difference or by their ratio.
    candidates : array-like, optional
        The numbers whose ΔΓ is counted. By default they are the training outcomes, thinned to 64 quantiles.
    k : "auto" or int, default "auto"
        "auto" chooses how far the vote reaches, on held-out rows. A number is a plain mean of that many cases.
    meanings : dict or False, optional
        As in `select_cases`.

    Attributes
    ----------
    candidates_ : ndarray
        The candidates, rising. They are the columns of `delta_gamma`.
    measure_ : fitted measure
        The measure under which cases are found and ΔΓ is counted.
    promise_ : (score, interval, baseline) or None
        What the vote scored on held-out rows. It is None for the paper's rule under a given measure.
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
        k: int | str = "auto",
        meanings: MeaningChoice = None,
    ) -> None:
        self.measure = measure
        self.rule = rule
        self.outcome = outcome
        self.candidates = candidates
        self.k = k
        self.meanings = meanings

    def predict(self, X: Any) -> Floats:
        """With the paper's rule, a tie goes to the lowest candidate."""
        if self.rule != "paper":
            return self._votes(X)[:, 0]
        return self.by_papers_rule(X)

    def _candidates(self, outcome: Outcome) -> Candidates:
        if self.candidates is None:
            return default_candidates(outcome)
        return given_candidates(outcome, self.candidates, self._comparison(outcome.values))

    def _comparison(self, y: Any) -> str:
        if not (isinstance(self.outcome, str) and self.outcome in ("auto", "numeric", "relative")):
            raise InputError("A regressor's outcome is 'numeric' or 'relative'. For classes, use CoATClassifier.")
        return "relative" if self.outcome == "relative" else "numeric"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self.rule == "paper"  # It often does worse than the mean.
        return tags


def model_for(
    outcome: OutcomeChoice, measure: MeasureChoice = "auto", rule: str = "calibrated", k: int | str = "auto"
) -> CoATClassifier | CoATRegressor:
    """The estimator that answers as the advice would, for a kind of outcome that is decided, as that of `Cases` is."""
    if isinstance(outcome, str) and is_numeric(outcome):
        return CoATRegressor(measure, rule, outcome=outcome, k=k)
    return CoATClassifier(measure, rule, outcome=outcome, k=k, class_weight=None if rule == "paper" else "auto")


def model_of(
    predictor: Predictor,
    notes: list[str],
    reading: Reading | None = None,
    rule: str = "calibrated",
    candidates: Any = None,
) -> CoATClassifier | CoATRegressor:
    """A fitted estimator whose parameters would give this predictor's kind of answer again."""
    vote, scoring, outcome = predictor.vote, predictor.scoring, predictor.cases.outcomes
    model = model_for(predictor.cases.outcome, predictor.measure, rule, vote.voters if vote.is_plain else "auto")
    if outcome.has_classes:
        weights = dict(zip(outcome.levels.tolist(), scoring.class_weights, strict=False))
        model.set_params(class_weight="balanced" if scoring.evens_classes else weights or None)
    else:
        model.set_params(candidates=candidates)
    return model.adopt(predictor, notes, reading)
