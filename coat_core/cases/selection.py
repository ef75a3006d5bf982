"""Choose the outcome and the features among a table's columns."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.quantities import as_numbers
from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables.table import Table, check_table

FEATURE_KINDS = ("numeric", "categorical", "date")
NOT_FEATURES = {"identifier": "an identifier", "text": "free text", "constant": "the same in every row"}
_OUTCOME_NAMES = ("target", "label", "class", "classes", "outcome", "diagnosis", "species", "survived", "churn")


def select_cases(
    table: Table,
    target: str | None,
    *,
    features: Sequence[str] | None = None,
    outcome: OutcomeChoice = "auto",
    groups: str | None = None,
    time: Any = None,
) -> Cases:
    """Choose a table's outcome and features.

    Parameters
    ----------
    table : Table or data frame
    target : str or None
        The outcome's column, or None for cases without an outcome.
    features : list of str, optional
        By default, every column but identifiers, free text and constants.
    outcome : str, list or data frame
        How outcomes are compared: 'class', 'numeric', 'relative', the classes in order, or a table of their gaps.
    groups, time : str, optional
        The column that says which rows belong together, and the one that says when each happened. Neither is a feature.
        `time` may also hold a value for each row.

    Returns
    -------
    Cases
        `X`, `y`, `groups` and `time` of the rows that have an outcome, under the table's index; `outcome`; and `notes`.

    Examples
    --------
    >>> cc.select_cases(cc.load_dataset("penguins"), "species", groups="island")
    344 cases with 6 features and the outcome 'species'
    """
    check_table(table)
    frame, roles = table.frame, [name for name in (target, groups, time) if isinstance(name, str | int)]
    for name in [*roles, *(features or [])]:
        if name not in frame.columns:
            raise InputError(f"{table.name}: {unknown_name('column', name, frame.columns)}")
    if target is not None and roles.count(target) > 1:
        raise InputError(f"{target!r} is the outcome, so it cannot also give the groups or the time. Choose another.")
    notes = []
    if features is None:
        features = default_features(table, target)
        for kind, reason in NOT_FEATURES.items():
            if names := [name for name in frame.columns if table.kinds[name] == kind and name not in roles]:
                notes.append(f"Not used as a feature, being {reason}: {listed(names)}.")
    elif target in features:
        raise InputError(f"{target!r} is the outcome, so it cannot also be a feature. Take it off the list.")
    if not (features := [name for name in features if name not in roles]):
        beside = "" if target is None else f", beside the outcome {target!r}"
        by_words = " HCBR can classify free text by its words." if "text" in table.kinds.values() else ""
        raise InputError(
            f"{table.name} has no column to compare rows by{beside}. "
            f"Choose at least one feature that holds numbers, categories or dates.{by_words}"
        )
    X = pd.DataFrame({name: _as_feature(frame[name], table.kinds[name]) for name in features}, copy=False)
    y, group_cells, time_cells = (
        frame[name] if isinstance(name, str | int) else name for name in (target, groups, time)
    )
    cases = as_cases(X, y, outcome, groups=group_cells, time=time_cells)
    cases.notes[:0] = notes
    return cases


def default_features(table: Table, target: str | None) -> list[str]:
    return [name for name in table.frame.columns if name != target and table.kinds[name] in FEATURE_KINDS]


def guess_target(table: Table) -> str:
    """A column with a usual name for an outcome, or else the last one that could be an outcome."""
    names = list(table.frame.columns)
    possible = [name for name in names if table.kinds[name] in ("numeric", "categorical")] or names
    named = [name for name in possible if str(name).casefold() in _OUTCOME_NAMES]
    return str((named or possible)[-1])


def _as_feature(column: pd.Series, kind: str) -> pd.Series:
    """Fix a chosen column's role in its type, so that no later step guesses again on fewer rows."""
    if kind == "date" or column.dtype.kind == "m":
        return column
    if kind != "categorical" and pd.api.types.is_numeric_dtype(column):
        return pd.Series(as_numbers(column), column.index, name=column.name, copy=False)
    return column.astype("category")
