"""Which score the neighbours are judged by, and its value on any resample of the tested rows."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError, unknown_name
from coat_core.measures.neighbours import Allowed, knn_credits, knn_votes
from coat_core.measures.space import Space

SCORE_WORDS = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "r2": "R²"}
_FEWEST_IN_A_CLASS = 5  # A smaller class may well be a misspelling, and little can be learned about it.
_RARE_SHARE, _RARE_RATIO = 0.1, 0.25


def scores_for(outcome: Outcome) -> tuple[str, ...]:
    """The scores that suit this outcome, the usual one first.

    That is the balanced one if a class has under a tenth of the rows, and under a quarter as many as the largest.
    """
    if not outcome.has_classes:
        return ("r2",)
    sizes = outcome.sizes[outcome.sizes >= _FEWEST_IN_A_CLASS]
    rare = (sizes < min(_RARE_SHARE * len(outcome), _RARE_RATIO * outcome.sizes.max())).any()
    return ("balanced_accuracy", "accuracy") if rare else ("accuracy", "balanced_accuracy")


@dataclass(frozen=True)
class Scoring:
    """The score called `name`, of the vote of `k` neighbours."""

    name: str
    k: int

    @classmethod
    def of(cls, outcome: Outcome, score: str = "auto", k: int = 5) -> "Scoring":
        if not isinstance(k, int | np.integer) or k < 1:
            raise InputError(f"k is the number of neighbours that vote: a whole number, 1 or more, not {k!r}.")
        if not isinstance(score, str) or score not in ("auto", *SCORE_WORDS):
            raise unknown_name("score", score, ["auto", *SCORE_WORDS])
        if score not in ("auto", *(suited := scores_for(outcome))):
            kind = "classes" if outcome.has_classes else "a number"
            raise InputError(
                f"The outcome is treated as {kind}, which {score} does not score. Choose {' or '.join(suited)}, or "
                "change how the outcome is treated."
            )
        return cls(suited[0] if score == "auto" else score, int(k))

    @property
    def balanced(self) -> bool:
        return self.name == "balanced_accuracy"

    @property
    def words(self) -> str:
        return SCORE_WORDS[self.name]

    def votes(
        self, space: Space, outcome: Outcome, queries: Space | None = None, allowed: Allowed | None = None
    ) -> Floats:
        return knn_votes(space, outcome, queries, k=self.k, balanced=self.balanced, allowed=allowed)

    def scores(self, credits: Floats, truth: Outcome, weights: Floats) -> Floats:
        """Resamples × measures, from cases × measures `knn_credits` and resamples × cases weights."""
        if self.balanced:
            totals = np.array([np.bincount(truth.codes, each) for each in weights])
            weights = np.divide(weights, totals[:, truth.codes], out=np.zeros(weights.shape), where=weights > 0)
        weights = weights / weights.sum(axis=1, keepdims=True)
        if truth.has_classes:
            return np.asarray(weights @ credits)
        # The credits divide each error by the variance of all cases, and a resample has a variance of its own.
        values = truth.values / (np.abs(truth.values).max() or 1.0)
        values = (values - values.mean()) / (values.std() or 1.0)
        variances = weights @ values**2 - (weights @ values) ** 2
        return np.asarray(1 - weights @ (1 - credits) / np.where(variances > 1e-9, variances, 1.0)[:, None])

    def guess_credits(self, truth: Outcome, weights: Floats) -> Floats:
        """The credits of the best constant answer: the commonest class, any class if balanced, or the mean."""
        if not truth.has_classes:
            return knn_credits(np.full((len(truth), 1), truth.values @ (weights / weights.sum())), truth)
        sizes = np.bincount(truth.codes, weights)
        leaders = sizes > 0 if self.balanced else sizes == sizes.max()
        return np.asarray(leaders[truth.codes] / leaders.sum())

    def quote(self, figures: str) -> str:
        """Say 'an accuracy of 93%'."""
        return f"{'a' if self.balanced else 'an'} {self.words} of {figures}"

    def format(self, score: float, extra_digits: int = 0) -> str:
        return f"{score:z.{2 + extra_digits}f}".replace("-", "−") if self.name == "r2" else f"{score:.{extra_digits}%}"
