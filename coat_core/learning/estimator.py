"""The learner as a scikit-learn transformer. It has a module of its own, because scikit-learn is slow to import."""

from typing import Any, Self

from sklearn.utils import Tags, check_random_state

from coat_core.cases.cases import as_cases
from coat_core.cases.estimator import checked_outcomes
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.learning.learners import learn_kind
from coat_core.measures.transformers import CoordinateTransformer
from coat_core.noticing import settle


class MeasureLearner(CoordinateTransformer):
    """Learn a measure under which similar rows have similar outcomes. This is ours, not the CoAT paper's.

    Euclidean distance between the rows of `transform(X)` is the measure. X may have mixed columns and gaps, and a table
    of more than 20,000 rows is sampled. Judge the measure on other rows only, as `learn_measure` does.

    Parameters
    ----------
    kind : str
        'weights' learns one for each numeric column and each category, and 'map' a linear map as well. 'auto' chooses
        on validation rows, by their rate and k-NN score.
    outcome : str, list or data frame
        As in `complexity`.
    meanings : dict or False, optional
        As in `select_cases`.
    random_state : int or RandomState

    Attributes
    ----------
    measure_ : the measure itself.
    kind_, validation_ : what was chosen, and the figures behind that choice.
    notes_ : what was assumed.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("iris"), "species")
    >>> cc.MeasureLearner(kind="weights").fit_transform(cases.X, cases.y).shape
    (150, 4)
    """

    def __init__(
        self,
        *,
        kind: str = "auto",
        outcome: OutcomeChoice = "auto",
        meanings: MeaningChoice = None,
        random_state: Any = 0,
    ) -> None:
        self.kind = kind
        self.outcome = outcome
        self.meanings = meanings
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, time: Any = None) -> Self:
        """With `groups` or `time`, a row learns nothing from its own group or from later rows."""
        cases = as_cases(
            self._training_rows(X), checked_outcomes(y), self.outcome, groups=groups, time=time, meanings=self.meanings
        )
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        cases = settle(cases)
        learning = learn_kind(cases, self.kind, seed)
        self.measure_ = learning.measure
        self.kind_ = learning.shape
        self.validation_ = learning.validation
        self.notes_ = [*(hint.message for hint in cases.hints), *cases.notes, *learning.notes]
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
