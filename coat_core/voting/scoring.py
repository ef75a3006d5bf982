"""From a vote to an answer, and from answers to a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.labels import label_of
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError, unknown_name
from coat_core.voting.vote import unit_of

SCORE_WORDS = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "r2": "R²"}
FEWEST_IN_A_CLASS = 5  # A smaller class may well be a misspelling, and little can be learned about it.
_RARE_SHARE = 0.1  # Of all rows. Below it, always giving another class is hard to beat, and of no use.
_RARE_RATIO = 0.25  # Of the largest class, so that twenty equal classes are not all rare.
_PRIOR_SHARE = 0.02  # So much of a chance is its class's share of all cases, which keeps it off 0 and 1.
_SAME_CHANCE = 1e-9  # As a ratio. Sums of equal weights differ by far less.

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
Threshold: TypeAlias = float | Mapping[Any, float] | None


def scores_for(outcome: Outcome) -> tuple[str, ...]:
    """The scores that suit this outcome, the usual one first. That is the balanced one if a class is rare."""
    if not outcome.has_classes:
        return ("r2",)
    sizes = outcome.sizes[outcome.sizes >= FEWEST_IN_A_CLASS]
    if (sizes < min(_RARE_SHARE * len(outcome), _RARE_RATIO * outcome.sizes.max())).any():
        return ("balanced_accuracy", "accuracy")
    return ("accuracy", "balanced_accuracy")


def chances_of(votes: Floats, voters: Outcome) -> Floats:
    """Each class's chance, from its share of the vote, which is the last axis."""
    return np.asarray((1 - _PRIOR_SHARE) * votes + _PRIOR_SHARE * voters.sizes / len(voters))


@dataclass(frozen=True)
class Scoring:
    """How an answer is picked from a vote, and the `name` of the score that judges it.

    The answer is the class with the highest chance, times its weight in `class_weights` if there are any. With
    `evens_classes`, each chance is divided by its class's share of the cases instead.
    """

    name: str
    evens_classes: bool = False
    class_weights: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, outcome: Outcome, score: str = "auto", class_weight: ClassWeight = "auto", threshold: Threshold = None
    ) -> "Scoring":
        """By default, the classes are evened out exactly if the score is the balanced one."""
        name = _checked_score(score, outcome)
        is_default = class_weight is None or (isinstance(class_weight, str) and class_weight == "auto")
        if not outcome.has_classes and not (is_default and threshold is None):
            raise InputError("Class weights and a threshold are for classes, and the outcome is treated as a number.")
        if threshold is not None:
            if not is_default:
                raise InputError("A threshold is another way to weigh two classes. Give it or class weights, not both.")
            return cls(name, class_weights=_weights_of_threshold(threshold, outcome))
        if isinstance(class_weight, Mapping):
            return cls(name, class_weights=_weights_by_code(class_weight, outcome))
        if is_default:
            return cls(name, evens_classes=class_weight is not None and name == "balanced_accuracy")
        if not (isinstance(class_weight, str) and class_weight == "balanced"):
            raise InputError(f"class_weight is 'balanced', None, or a dict of weights by class, not {class_weight!r}.")
        return cls(name, evens_classes=True)

    @property
    def balanced(self) -> bool:
        """Whether each class counts equally in the score."""
        return self.name == "balanced_accuracy"

    @property
    def words(self) -> str:
        return SCORE_WORDS[self.name]

    def weighed(self, votes: Floats, voters: Outcome) -> Floats:
        """The chances as they count toward the answer. They add up to 1."""
        chances = chances_of(votes, voters)
        if not (self.evens_classes or self.class_weights):
            return chances
        weighed = chances * (1 / np.maximum(voters.sizes, 1) if self.evens_classes else np.array(self.class_weights))
        return np.asarray(weighed / weighed.sum(axis=-1, keepdims=True))

    def leaders(self, votes: Floats, voters: Outcome) -> np.ndarray:
        """Flags for the classes that are the answer, or tie for it."""
        weighed = self.weighed(votes, voters)
        return np.asarray(weighed >= weighed.max(axis=-1, keepdims=True) * (1 - _SAME_CHANCE))

    def credits(self, votes: Floats, voters: Outcome, truth: Outcome, pooled: Outcome | None = None) -> Floats:
        """Each query's part in the score: 1 for a right class, which tied classes share, or its part in R².

        `votes` come from `cast_vote` or `poll`. If the queries are one fold of many, `pooled` holds the outcomes
        of them all, whose variance R² then uses.
        """
        if not truth.has_classes:
            return 1 - self.losses(votes, voters, truth, pooled)
        leaders = self.leaders(votes, voters)
        return np.asarray(of_own_class(leaders, truth.codes) / leaders.sum(axis=-1))

    def losses(self, votes: Floats, voters: Outcome, truth: Outcome, pooled: Outcome | None = None) -> Floats:
        """Each query's squared error: of its chances, or of its number as a share of the variance.

        It is far less noisy than a count of right answers, so choices are made by it.
        """
        if truth.has_classes:
            chances = Scoring(self.name, self.balanced).weighed(votes, voters)
            return np.asarray(1 - 2 * of_own_class(chances, truth.codes) + np.square(chances).sum(axis=-1))
        unit = unit_of(truth)
        errors = (votes[..., 0].T / unit - truth.values / unit).T
        values = (truth if pooled is None else pooled).values / unit
        return np.asarray(errors**2 / (values.var() if np.ptp(values) else 1.0))

    def row_weights(self, truth: Outcome, weights: Floats) -> Floats:
        """Resamples × cases: how much each case counts in the score, given how often it was drawn. Rows add up to 1."""
        if self.balanced:
            totals = np.array([np.bincount(truth.codes, each) for each in weights])
            weights = np.divide(weights, totals[:, truth.codes], out=np.zeros(weights.shape), where=weights > 0)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def score(self, credits: Floats, truth: Outcome) -> float:
        """The score of one measure, where every case counts once."""
        return float(self.scores(credits[:, None], truth, np.ones((1, len(truth))))[0, 0])

    def scores(self, credits: Floats, truth: Outcome, weights: Floats) -> Floats:
        """Resamples × measures, from cases × measures `credits` and resamples × cases weights."""
        weights = self.row_weights(truth, weights)
        if truth.has_classes:
            return np.asarray(weights @ credits)
        # The credits divide each error by the variance of all cases, and a resample has a variance of its own.
        values = standard_values(truth)
        variances = weights @ values**2 - (weights @ values) ** 2
        return np.asarray(1 - weights @ (1 - credits) / np.where(variances > 1e-9, variances, 1.0)[:, None])

    def guess(self, truth: Outcome, weights: Floats) -> tuple[Floats, Floats]:
        """Each case's credit and loss under the best constant answer: the commonest class, any class, or the mean."""
        if not truth.has_classes:
            values = standard_values(truth)
            losses = (values - np.average(values, weights=weights)) ** 2
            return 1 - losses, losses
        shares = np.bincount(truth.codes, self.row_weights(truth, weights[None])[0])
        leaders = shares >= shares.max() * (1 - _SAME_CHANCE)
        return leaders[truth.codes] / leaders.sum(), 1 - 2 * shares[truth.codes] + np.square(shares).sum()

    def quote(self, figures: str) -> str:
        """Say 'an accuracy of 93%'."""
        return f"{'a' if self.balanced else 'an'} {self.words} of {figures}"

    def quote_with_interval(self, score: float, interval: tuple[float, float]) -> str:
        low, high = map(self.format, interval)
        return self.quote(f"{self.format(score)} ({low} to {high})")

    def format(self, score: float, extra_digits: int = 0) -> str:
        if self.name == "r2":
            return f"{score:z.{2 + extra_digits}f}".replace("-", "−")
        return f"{score:.{extra_digits}%}"


def of_own_class(by_class: np.ndarray, codes: Integers) -> np.ndarray:
    """From queries × … × classes, each query's entries for its own class."""
    return np.asarray(by_class[np.arange(len(codes)), ..., codes])


def standard_values(outcome: Outcome) -> Floats:
    """The cases' numbers with a mean of 0 and, unless they are all equal, a variance of 1."""
    values = outcome.values / unit_of(outcome)
    return np.asarray((values - values.mean()) / (values.std() if np.ptp(values) else 1.0))


def _checked_score(score: str, outcome: Outcome) -> str:
    if not isinstance(score, str) or score not in ("auto", *SCORE_WORDS):
        raise unknown_name("score", score, ["auto", *SCORE_WORDS])
    suited = scores_for(outcome)
    if score not in ("auto", *suited):
        kind = "classes" if outcome.has_classes else "a number"
        raise InputError(
            f"The outcome is treated as {kind}, which {score} does not score. Choose {' or '.join(suited)}, or "
            "change how the outcome is treated."
        )
    return suited[0] if score == "auto" else score


def _code_of(label: Any, outcome: Outcome) -> int:
    labels = [label_of(level) for level in outcome.levels]
    if label_of(label) not in labels:
        raise unknown_name("class", label, labels)
    return labels.index(label_of(label))


def _weights_by_code(given: Mapping[Any, float], outcome: Outcome) -> tuple[float, ...]:
    """A class that is not named weighs 1."""
    weights = [1.0] * len(outcome.levels)
    for label, weight in given.items():
        if not (isinstance(weight, Real) and 1e-100 < float(weight) < 1e100):
            raise InputError(f"The weight of the class {str(label)!r} must be a number above 0, not {weight!r}.")
        weights[_code_of(label, outcome)] = float(weight)
    return tuple(weights)


def _weights_of_threshold(threshold: Any, outcome: Outcome) -> tuple[float, ...]:
    """A number is the chance from which the smaller class is the answer. A dict names the class."""
    if len(outcome.levels) != 2:
        raise InputError(f"A threshold is for two classes, and there are {len(outcome.levels)}. Give class weights.")
    code = int(outcome.sizes[1] <= outcome.sizes[0])
    if isinstance(threshold, Mapping) and len(threshold) == 1:
        ((label, threshold),) = threshold.items()
        code = _code_of(label, outcome)
    if not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
        raise InputError(f"A threshold is a chance between 0 and 1, such as 0.2, not {threshold!r}.")
    weights = [float(threshold)] * 2
    weights[code] = 1 - float(threshold)
    return tuple(weights)
