"""New rows with their predictions beside them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from coat_core.errors import InputError, listed
from coat_core.parallel import Progress
from coat_core.tables import Table

_ROWS_A_BATCH = 2_000


def require_features(new: Table, features: Collection[Any]) -> None:
    if absent := [name for name in features if name not in new.frame.columns]:
        raise InputError(
            f"{new.name} lacks {listed(absent)}, which training used. Add {'it' if len(absent) == 1 else 'them'}, "
            "even if empty, or choose features that both tables have."
        )


def with_predictions(model: Any, new: pd.DataFrame, target: str, progress: Progress | None = None) -> pd.DataFrame:
    """Every row and column of `new`, then 'predicted TARGET', and the answer's 'probability' if the model gives one.

    A name that is taken gets a number. The model is any fitted estimator that finds its columns by name.
    """
    answers = _answers(model, new[list(getattr(model, "feature_names_in_", new.columns))], progress)
    names = [_free_name(name, new.columns) for name in (f"predicted {target}", "probability")]
    result = new.copy(deep=False)
    for name, values in zip(names, answers, strict=False):
        result[name] = values
    return result


def _answers(model: Any, X: pd.DataFrame, progress: Progress | None) -> list[np.ndarray]:
    if getattr(model, "rule", None) == "paper":  # One call, so that the training distances are sorted least often.
        candidates = model.classes_ if hasattr(model, "classes_") else model.candidates_
        return [candidates[model.delta_gamma(X, progress=progress).argmin(axis=1)]]
    parts = []
    for start in range(0, len(X), _ROWS_A_BATCH):
        rows = X.iloc[start : start + _ROWS_A_BATCH]
        if hasattr(model, "predict_proba"):
            probabilities = model.predict_proba(rows)
            parts.append([model.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1).round(4)])
        else:
            parts.append([model.predict(rows)])
        if progress:
            progress((start + len(rows)) / len(X))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _free_name(name: str, taken: Collection[Any]) -> str:
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(other for other in numbered if other not in taken)
