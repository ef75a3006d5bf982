"""New rows with their predictions beside them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.cases.vectors import with_runs
from coat_core.errors import InputError, listed
from coat_core.parallel import Progress
from coat_core.tables import Table, read_table

_ROWS_A_BATCH = 2_000


class NewRows(NamedTuple):
    """`table` is typed as the training table is. `written` has the same rows, with cells as the file spelled them."""

    table: Table
    written: pd.DataFrame
    training: Table | None = None


def read_new_rows(source: str | bytes, like: Table, features: Collection[Any], **options: Any) -> NewRows:
    """Read rows to predict. A ragged row is kept, and a missing feature is refused by name."""
    table = read_table(source, like=like, **{"ragged": "keep", **options})
    frame = with_runs(table.frame, features)
    if absent := [name for name in features if name not in frame.columns]:
        raise InputError(
            f"{table.name} lacks {listed(absent)}, which training used. Add {'it' if len(absent) == 1 else 'them'}, "
            "even if empty, or choose features that both tables have."
        )
    # A decimal comma would not suit the CSV that is written, so those columns stay numbers.
    written = table.written.copy(deep=False)
    for name in [name for name, spelling in table.spellings.items() if spelling.decimal == ","]:
        written[name] = table.frame[name]
    return NewRows(replace(table, frame=frame), written, like)


def with_predictions(model: Any, new: NewRows, target: str, progress: Progress | None = None) -> pd.DataFrame:
    """Every row and column of `new`, then 'predicted TARGET', and the answer's 'probability' if the model gives one.

    A name that is taken gets a number. The model is any estimator that was fitted on named columns.
    """
    answers = _answers(model, new.table.frame[list(model.feature_names_in_)], progress)
    if new.training and new.training.kinds.get(target) == "date" and answers[0].dtype.kind in "fi":
        answers[0] = as_dates(answers[0], new.training.frame[target])
    names = [_free_name(name, new.written.columns) for name in (f"predicted {target}", "probability")]
    result = new.written.copy(deep=False)
    for name, values in zip(names, answers, strict=False):
        result[name] = values
    return result


def as_dates(days: np.ndarray, known: pd.Series) -> np.ndarray:
    """Turn predicted days since 1970 back into dates, with a time of day only if the `known` outcomes have one."""
    moments = pd.to_datetime(np.round(days * 86_400), unit="s")
    return np.asarray(moments.round("D") if known.equals(known.dt.normalize()) else moments)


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
