"""Choose the outcome and the features among a table's columns."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from coat_core.cases.cases import Cases, as_cases, is_name
from coat_core.cases.kinds import CHOSEN_TEXT
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.quantities import as_numbers
from coat_core.cases.spare import keep_spare_columns, keep_table
from coat_core.cases.vectors import as_vectors, matching, numbered_run
from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables.table import Table, as_table

FEATURE_KINDS = ("numeric", "categorical", "date", "vector")
NOT_FEATURES = {"identifier": "an identifier", "text": "free text", "constant": "the same in every row"}
_OUTCOME_NAMES = ("target", "label", "class", "classes", "outcome", "diagnosis", "species", "survived", "churn")


def select_cases(
    table: Table | pd.DataFrame,
    target: str | None,
    *,
    features: Sequence[str] | None = None,
    outcome: OutcomeChoice = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
) -> Cases:
    """Choose a table's outcome and features.

    Parameters
    ----------
    table : Table or data frame
    target : str or None
        The outcome's column, or None for cases without an outcome.
    features : list of str, optional
        By default, every column but identifiers, constants and free text, which is used if there is nothing else.
        A pattern such as 'e*' names all that match, and numbered columns among them become one column of vectors.
    outcome : str, list or data frame
        How outcomes are compared: 'class', 'numeric', 'relative', the classes in order, or a table of their gaps.
    groups, time : str, optional
        The column that says which rows belong together, and the one that says when each happened. Neither is a feature.
        `time` may also hold a value for each row. False says that there are none, so that none are noticed.
    meanings : dict or False, optional
        By name, an `Order`, a `Cycle` or a `Place`. The plain ones are noticed as well, unless this is False, or gives
        None for their name.

    Returns
    -------
    Cases
        `X`, `y`, `groups` and `time` of the rows that have an outcome, under the table's index; `outcome`;
        `meanings`; and `notes`.

    Examples
    --------
    >>> cc.select_cases(cc.load_dataset("penguins"), "species", groups="island")
    344 cases with 6 features and the outcome 'species'
    """
    table = as_table(table)
    frame, roles = table.frame, [name for name in (target, groups, time) if is_name(name)]
    others = frame.drop(columns=roles, errors="ignore")
    if features is not None:
        features = [features] if isinstance(features, str) else list(features)
    for name in [*roles, *(features or [])]:
        if name not in frame.columns and (name in roles or not matching(name, others.columns)):
            raise InputError(f"{table.name}: {unknown_name('column', name, frame.columns)}")
    if target is not None and roles.count(target) > 1:
        raise InputError(f"{target!r} is the outcome, so it cannot also give the groups or the time. Choose another.")
    notes = []
    if features is None:
        features = default_features(table, *roles)
        for kind, reason in NOT_FEATURES.items():
            if names := [name for name in others.columns if table.kinds[name] == kind and name not in features]:
                notes.append(f"Not used as a feature, being {reason}: {listed(names)}.")
    elif target in features:
        raise InputError(f"{target!r} is the outcome, so it cannot also be a feature. Take it off the list.")
    if not (features := [name for name in features if name not in roles]):
        beside = "" if target is None else f", beside the outcome {target!r}"
        raise InputError(
            f"{table.name} has no column to compare rows by{beside}. "
            "Choose at least one feature that holds numbers, categories, dates, texts or vectors."
        )
    names, vectors = [], []
    for feature in dict.fromkeys(features):
        if feature in others.columns:
            names.append(feature)
            continue
        if run := numbered_run(feature, others):
            names.append(feature)
            vectors.append(as_vectors(others, run, feature))
            notes.append(f"The {len(run):,} columns from {run[0]!r} to {run[-1]!r} are compared as one vector.")
        names += [name for name in matching(feature, others.columns) if name not in run]
    names = list(dict.fromkeys(names))
    parts = _typed_features(table, [name for name in names if name in others.columns])
    X = pd.concat([*parts, *vectors], axis="columns").reindex(columns=names)
    keep_spare_columns(X, frame[[name for name in frame.columns if name != target and name not in X.columns]])
    y, group_cells, time_cells = (frame[name] if is_name(name) else name for name in (target, groups, time))
    cases = as_cases(X, y, outcome, groups=group_cells, time=time_cells, meanings=meanings)
    cases.notes[:0] = notes
    if cases.spare is not None:
        keep_spare_columns(cases.X, cases.spare)
    if table.spellings:
        keep_table(cases.X, table)
    return cases


def default_features(table: Table, *roles: Any) -> list[str]:
    """The features unless some are named. `roles` are the columns that serve as the outcome, the groups or the time."""
    kinds = {name: table.kinds[name] for name in table.frame.columns if name not in roles}
    usual = [name for name, kind in kinds.items() if kind in FEATURE_KINDS]
    return usual or [name for name in table.texts if name in kinds]


def guess_target(table: Table) -> str:
    """A column with a usual name for an outcome, or else the last one that could be an outcome."""
    names = list(table.frame.columns)
    possible = [name for name in names if table.kinds[name] in ("numeric", "categorical")] or names
    named = [name for name in possible if str(name).casefold() in _OUTCOME_NAMES]
    return str((named or possible)[-1])


def _typed_features(table: Table, names: list[str]) -> list[pd.DataFrame]:
    """These columns, in any order. Plain numbers are taken together, since a wide table has thousands of them."""
    numbers = table.frame.reindex(columns=[name for name in names if table.kinds[name] == "numeric"])
    floats, integers = numbers.select_dtypes("float64"), numbers.select_dtypes("int64")
    # `as_numbers` must look at the integers that a float cannot hold exactly.
    integers = integers.loc[:, ((integers > -(2**53)) & (integers < 2**53)).all()]
    taken = {*floats.columns.tolist(), *integers.columns.tolist()}
    others = [_as_feature(table.frame[name], table.kinds[name]).to_frame(name) for name in names if name not in taken]
    return [floats.astype(float), integers.astype(float), *others]


def _as_feature(column: pd.Series, kind: str) -> pd.Series:
    """Fix a chosen column's role in its type, so that no later step guesses again on fewer rows."""
    if kind in ("date", "vector") or column.dtype.kind == "m":
        return column
    if kind == "text":
        return column.astype(CHOSEN_TEXT)
    if kind != "categorical" and pd.api.types.is_numeric_dtype(column):
        return pd.Series(as_numbers(column), column.index, name=column.name, copy=False)
    if column.dtype == object and not column.map(pd.api.types.is_hashable).all():  # Such as lists of tags.
        column = column.map(str, "ignore")
    return column.astype("category")
