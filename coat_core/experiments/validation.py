"""The two plain rivals of a model, nearest neighbours and a constant guess, and the scores that compare them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Integers
from coat_core.cases.outcome import Outcome
from coat_core.measures import Space
from coat_core.measures.neighbours import knn_credits, knn_votes


def can_train(outcome: Outcome) -> bool:
    """False for fewer than three cases, a single outcome, or classes that all have one case."""
    found = int(np.count_nonzero(outcome.sizes))
    return len(outcome) >= 3 and found > 1 and not (outcome.has_classes and found == len(outcome))


def best_guess(outcome: Outcome) -> Any:
    """The baseline that ignores every column: the commonest class, or the mean."""
    return outcome.levels[outcome.sizes.argmax()] if outcome.has_classes else np.sum(outcome.values / len(outcome))


def neighbours_predict(space: Space, outcome: Outcome, queries: Space) -> NDArray[Any]:
    """The five nearest cases' commonest class, or their mean."""
    votes = knn_votes(space, outcome, queries)
    return outcome.levels[votes.argmax(axis=1)] if outcome.has_classes else votes[:, 0]


def score(
    outcome: Outcome, answers: NDArray[Any], cases: Integers | slice = slice(None), balanced: bool = False
) -> float:
    """Accuracy, or R² for a numeric outcome. If only some `cases` are answered, R² still uses all cases' variance.

    If `balanced`, a small class counts as much as a large one.
    """
    truth = outcome.take(cases)
    if not outcome.has_classes:
        return float(knn_credits(answers[:, None], truth, outcome).mean())
    return float(np.average(answers == truth.values, weights=1 / truth.sizes[truth.codes] if balanced else None))
