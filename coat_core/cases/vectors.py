"""Columns of vectors made from a matrix beside the table, or from a run of columns named by a pattern such as 'e*'."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from coat_core.cases.quantities import as_numbers
from coat_core.errors import InputError, counted
from coat_core.tables.table import Table, as_table

_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


def with_vectors(table: Table | pd.DataFrame, vectors: Mapping[str, Any]) -> Table:
    """Add columns of vectors, such as embeddings, to a table.

    Parameters
    ----------
    table : Table or data frame
    vectors : dict
        By the new column's name, a matrix with a row for each of the table's rows, as `read_vectors` gives them.

    Returns
    -------
    Table

    Examples
    --------
    >>> cc.with_vectors(pd.DataFrame({"topic": ["art", "law"]}), {"embedding": np.eye(2, 3)}).kinds
    {'topic': 'categorical', 'embedding': 'vector'}
    """
    table = as_table(table)
    frame, kinds = table.frame.copy(deep=False), dict(table.kinds)
    for name, matrix in vectors.items():
        if name in frame.columns:
            raise InputError(f"{table.name} already has a column {name!r}. Give the vectors another name.")
        if np.ndim(matrix) != 2:
            raise InputError(f"{name!r} must be a matrix with one vector a row.")
        check_rows(name, matrix, len(frame))
        frame[name], kinds[name] = pd.Series(list(np.asarray(matrix)), frame.index, object), "vector"
    return replace(table, frame=frame, kinds=kinds)


def check_rows(name: str, content: Any, rows: int) -> None:
    if len(content) != rows:
        raise InputError(
            f"{name!r} has {counted(len(content), 'row')}, and the table has {rows:,}. Give one for each row, in order."
        )


def matching(pattern: Any, names: Iterable[Any]) -> list[Any]:
    """The names that fit a pattern, in which * stands for any characters and ? for one."""
    if not isinstance(pattern, str) or not {"*", "?"} & set(pattern):
        return []
    return [name for name in names if fnmatchcase(str(name), pattern.replace("[", "[[]"))]


def numbered_run(pattern: Any, frame: pd.DataFrame) -> list[Any]:
    """The longest series of matching numeric columns whose names differ only in a number, in the numbers' order."""
    runs: dict[tuple[str, str], dict[int, Any]] = {}
    for name in matching(pattern, frame.columns) if frame.columns.is_unique else []:
        if (parts := _NUMBERED.fullmatch(str(name))) and frame[name].dtype.kind in "iuf":
            runs.setdefault((parts[1], parts[3]), {})[int(parts[2])] = name
    longest = max(runs.values(), key=len, default={})
    return [longest[number] for number in sorted(longest)] if len(longest) > 1 else []


def as_vectors(frame: pd.DataFrame, run: list[Any], pattern: str) -> pd.Series:
    """The run's numbers as one vector a row. A row with none of them is a gap."""
    numbers = np.column_stack([as_numbers(frame[name]) for name in run])
    finite = np.isfinite(numbers)
    if len(partial := np.flatnonzero(finite.any(axis=1) & ~finite.all(axis=1))):
        raise InputError(
            f"{pattern!r} names one vector a row, but row {partial[0] + 1:,} has no number in "
            f"{run[finite[partial[0]].argmin()]!r}. Fill it in, or list the columns to compare them one by one."
        )
    cells = [row if known else None for row, known in zip(numbers, finite[:, 0], strict=True)]
    return pd.Series(cells, frame.index, object, pattern)


def with_runs(frame: pd.DataFrame, features: Iterable[Any]) -> pd.DataFrame:
    """New rows, with a column of vectors for each of these features that they hold as a run of columns."""
    runs = {name: numbered_run(name, frame) for name in features if name not in frame.columns}
    vectors = [as_vectors(frame, run, name) for name, run in runs.items() if run]
    return pd.concat([frame, *vectors], axis=1) if vectors else frame
