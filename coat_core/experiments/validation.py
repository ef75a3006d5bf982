"""Cross-validation on any table, and the two plain rivals of a model: nearest neighbours and a constant guess."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError
from coat_core.inversions.counts import VOTERS
from coat_core.measures import MeasureChoice, Space, Training, fit_measure
from coat_core.measures.keys import order_keys
from coat_core.parallel import Progress

Predictor = Callable[[pd.DataFrame, pd.Series, pd.DataFrame], Any]
"""From training rows, their outcomes and new rows, to a prediction for each new row."""


def splits(outcome: Outcome, folds: int = 5, seed: int = 0) -> Iterator[tuple[Integers, Integers]]:
    """The positions of each fold's training and test cases.

    Cases are dealt out in order of outcome, so each fold gets its share of every class, however small.
    """
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"Cross-validation needs a whole number of folds, 2 or more, not {folds!r}.")
    order = np.lexsort((np.random.default_rng(seed).random(len(outcome)), outcome.codes))
    fold_of = np.argsort(order) % folds
    return ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in np.unique(fold_of))


def held_out(
    predict: Predictor,
    X: pd.DataFrame,
    outcome: Outcome,
    *,
    folds: int = 5,
    seed: int = 0,
    progress: Progress | None = None,
) -> NDArray[Any]:
    """Each case's prediction by a model that did not train on it. Folds too poor to train on get the constant guess."""
    y = pd.Series(outcome.values)
    answers = np.empty(len(outcome), object if outcome.has_classes else float)
    for done, (train, test) in enumerate(splits(outcome, folds, seed), 1):
        known = outcome.take(train)
        answers[test] = predict(X.iloc[train], y.iloc[train], X.iloc[test]) if can_train(known) else best_guess(known)
        if progress:
            progress(done / min(folds, len(outcome)))
    return answers


def can_train(outcome: Outcome) -> bool:
    """False for fewer than three cases, a single outcome, or classes that all have one case."""
    found = int(np.count_nonzero(outcome.sizes))
    return len(outcome) >= 3 and found > 1 and not (outcome.has_classes and found == len(outcome))


def best_guess(outcome: Outcome) -> Any:
    """The baseline that ignores every column: the commonest class, or the mean."""
    return outcome.levels[outcome.sizes.argmax()] if outcome.has_classes else outcome.values.mean()


def neighbours_predict(
    X: Any, outcome: Outcome, new_X: Any, measure: MeasureChoice, neighbours: int = VOTERS
) -> NDArray[Any]:
    """k-NN under any measure, which is fitted on the training rows alone."""
    training = Training(X)
    fitted = fit_measure(measure, training)
    return neighbours_in(fitted.training_space(training), outcome, fitted.space(new_X), neighbours)


def neighbours_in(space: Space, outcome: Outcome, queries: Space, neighbours: int = VOTERS) -> NDArray[Any]:
    """The neighbours' commonest class, or their mean. Cases tied with the last neighbour share the remaining votes."""
    answers = []
    for block in space.blocks(0, len(queries)):
        votes = _votes(order_keys(space.separations(block, queries)), min(neighbours, len(space)))
        if outcome.has_classes:
            totals = np.array([np.bincount(outcome.codes, row, len(outcome.levels)) for row in votes])
            answers.append(outcome.levels[totals.argmax(axis=1)])
        else:
            answers.append(votes / votes.sum(axis=1, keepdims=True) @ outcome.values)
    return np.concatenate(answers)


def score(outcome: Outcome, answers: NDArray[Any], cases: Integers | None = None) -> float:
    """Accuracy, or R² for a numeric outcome. If only some `cases` are answered, R² still uses all cases' variance."""
    truth = outcome.values if cases is None else outcome.values[cases]
    if outcome.has_classes:
        return float(np.mean(answers == truth))
    unit = np.abs(outcome.levels).max()  # Squares of huge numbers would overflow.
    return float(1 - np.mean((truth / unit - answers / unit) ** 2) / np.var(outcome.values / unit))


def balanced_accuracy(outcome: Outcome, answers: NDArray[Any]) -> float:
    """The mean of the classes' accuracies, in which a small class counts as much as a large one."""
    sizes = outcome.sizes
    hits = np.bincount(outcome.codes, answers == outcome.values, len(sizes))
    return float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))


def _votes(keys: Integers, voters: int) -> Floats:
    """Whole numbers, so that a tie between classes is exact."""
    edge = np.partition(keys, voters - 1, axis=1)[:, [voters - 1]]
    inside, tied = keys < edge, keys == edge
    return inside * tied.sum(axis=1, keepdims=True) + tied * (voters - inside.sum(axis=1, keepdims=True)) * 1.0
