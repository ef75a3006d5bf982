"""Features named by a pattern, such as 'e*'. A run of numbered columns, e0, e1, …, becomes one column of vectors."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from coat_core.cases.quantities import as_numbers
from coat_core.errors import InputError

_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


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
