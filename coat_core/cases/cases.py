"""From a table, or from a caller's X and y, to the cases that can be counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.outcome import Outcome, OutcomeChoice, encode_outcome, guess_outcome, has_outcome
from coat_core.errors import InputError, counted, listed, unknown_name
from coat_core.tables.table import Table, check_table

FEATURE_KINDS = ("numeric", "categorical", "date")
NOT_FEATURES = {"identifier": "an identifier", "text": "free text", "constant": "the same in every row"}
_OUTCOME_NAMES = ("target", "label", "class", "classes", "outcome", "diagnosis", "species", "survived", "churn")


@dataclass(frozen=True, eq=False)
class Cases:
    """The chosen features `X` and outcomes `y` of the rows that have an outcome, indexed as in the table."""

    X: pd.DataFrame
    y: pd.Series
    outcome: OutcomeChoice
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Labelled:
    """A caller's X and y without the rows that lack an outcome. `rows` are the positions of those that stay."""

    X: pd.DataFrame
    outcome: Outcome
    rows: Integers
    given_rows: int
    notes: list[str]


def select_cases(
    table: Table, target: str, *, features: Sequence[str] | None = None, outcome: OutcomeChoice = "auto"
) -> Cases:
    """Choose a table's outcome and features. By default identifiers, free text and constants are not features."""
    check_table(table)
    frame = table.frame
    for name in [target, *(features or [])]:
        if name not in frame.columns:
            raise InputError(f"{table.name}: {unknown_name('column', name, frame.columns)}")
    notes = []
    if features is None:
        features = default_features(table, target)
        for kind, reason in NOT_FEATURES.items():
            if names := [name for name in frame.columns if table.kinds[name] == kind and name != target]:
                notes.append(f"Not used as a feature, being {reason}: {listed(names)}.")
    elif target in features:
        raise InputError(f"{target!r} is the outcome, so it cannot also be a feature. Take it off the list.")
    if not features:
        by_words = " HCBR can classify free text by its words." if "text" in table.kinds.values() else ""
        raise InputError(
            f"{table.name} has no column to compare rows by, beside the outcome {target!r}. "
            f"Choose at least one feature that holds numbers, categories or dates.{by_words}"
        )
    X = pd.DataFrame({name: _as_feature(frame[name], table.kinds[name]) for name in features}, copy=False)
    outcomes = frame[target]
    if (days := _as_days(outcomes, outcome)) is not None:
        outcomes = days
        notes.append(f"The dates in the outcome {target!r} are counted in days since 1 January 1970.")
    usable = labelled(X, outcomes, outcome)
    y = outcomes.iloc[usable.rows]
    guessed = isinstance(outcome, str) and outcome == "auto"
    return Cases(usable.X, y, guess_outcome(y) if guessed else outcome, notes + usable.notes)


def default_features(table: Table, target: str) -> list[str]:
    return [name for name in table.frame.columns if name != target and table.kinds[name] in FEATURE_KINDS]


def guess_target(table: Table) -> str:
    """A column with a usual name for an outcome, or else the last one that could be an outcome."""
    names = list(table.frame.columns)
    possible = [name for name in names if table.kinds[name] in ("numeric", "categorical")] or names
    named = [name for name in possible if name.casefold() in _OUTCOME_NAMES]
    return str((named or possible)[-1])


def labelled(X: Any, y: Any, outcome: OutcomeChoice = "auto") -> Labelled:
    """Check a caller's X and y, which are matched by position, and leave out the rows without an outcome."""
    frame, outcomes = as_frame(X), as_series(y)
    if len(frame) != len(outcomes):
        raise InputError(f"X has {counted(len(frame), 'row')} and y has {len(outcomes):,}. Give one outcome a row.")
    rows = np.flatnonzero(has_outcome(outcomes))
    notes = []
    if lacking := len(frame) - len(rows):
        notes.append(f"Left out {counted(lacking, 'row')} whose outcome is missing or infinite; {len(rows):,} remain.")
        frame, outcomes = frame.iloc[rows], outcomes.iloc[rows]
    return Labelled(frame, encode_outcome(outcomes, outcome), rows, len(rows) + lacking, notes)


def as_frame(X: Any) -> pd.DataFrame:
    """View an array, a list of rows, a sparse matrix or a data frame as a data frame with typed columns."""
    if isinstance(X, pd.DataFrame):
        return X.infer_objects()
    if hasattr(X, "toarray"):
        X = X.toarray()
    elif hasattr(X, "to_pandas"):
        X = X.to_pandas()
    try:
        if isinstance(X, list | tuple) and len({len(row) for row in X if isinstance(row, list | tuple)}) > 1:
            raise ValueError("its rows differ in length")
        return pd.DataFrame(
            X if isinstance(X, list | dict | pd.Series | pd.DataFrame) else np.asarray(X)
        ).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table with one row a case, and is not: {error}.") from None


def as_series(y: Any) -> pd.Series:
    if isinstance(y, pd.Series | pd.Categorical):
        return pd.Series(y).infer_objects()
    column = y if isinstance(y, pd.DataFrame) else np.asarray(y, dtype=None if hasattr(y, "dtype") else object)
    if column.ndim == 0 or column.shape[1:] not in ((), (1,)):
        raise InputError(f"y must hold one outcome a row, but its shape is {column.shape}.")
    return (column.iloc[:, 0] if isinstance(column, pd.DataFrame) else pd.Series(column.ravel())).infer_objects()


def guess_column_outcome(column: pd.Series) -> OutcomeChoice:
    """How `select_cases` treats this column as the outcome, unless it is told."""
    return guess_outcome(column) if _as_days(column, "auto") is None else "numeric"


def _as_days(column: pd.Series, outcome: OutcomeChoice) -> pd.Series | None:
    """An outcome of dates as numbers, unless they are to be classes, as a few dates that repeat are."""
    if not pd.api.types.is_datetime64_dtype(column) or not isinstance(outcome, str):
        return None
    days = (column - np.datetime64(0, "s")) / pd.Timedelta(days=1)
    return days if (guess_outcome(days) if outcome == "auto" else outcome) in ("numeric", "relative") else None


def _as_feature(column: pd.Series, kind: str) -> pd.Series:
    """Fix a chosen column's role in its type, so that no later step guesses again on fewer rows."""
    if kind == "date":
        return column
    if kind != "categorical" and pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    return column.astype("category")
