"""What to know about a table before trusting a result: its columns, and what is wrong with its outcome.

These checks are ours, not the papers'.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.cases.kinds import feature_kind
from coat_core.cases.labels import factorize
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.cases.selection import select_cases
from coat_core.errors import counted, listed
from coat_core.measures.columns.schema import with_hashable_cells
from coat_core.tables.grid import spread
from coat_core.tables.notes import places, some
from coat_core.tables.table import Table, as_table

_GIVEAWAY = 0.98
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 12, 20_000, 5_000_000
_BARS = 20


@dataclass(frozen=True)
class DataWarning:
    """`rows` are labels of the table's index; the message counts rows from 1."""

    kind: Literal["giveaway", "conflicts", "rare classes"]
    message: str
    columns: list[str] = field(default_factory=list)
    rows: list[Any] = field(default_factory=list)


def describe_columns(table: Table | pd.DataFrame) -> pd.DataFrame:
    """Describe each column of a table.

    Parameters
    ----------
    table : Table or data frame

    Returns
    -------
    DataFrame
        One row a column: its kind, how many cells are missing and distinct, and its range or commonest values.

    Examples
    --------
    >>> cc.describe_columns(pd.DataFrame({"size": [1.5, None, 4]})).iloc[0].tolist()[-1]
    '1.5 to 4, median 2.75'
    """
    table = as_table(table)
    rows = [(name, table.kinds[name], *_summary(column, table.kinds[name])) for name, column in table.frame.items()]
    return pd.DataFrame(rows, columns=["column", "kind", "missing", "distinct", "values"])


def _summary(column: pd.Series, kind: str) -> tuple[int, int, str]:
    """How many cells are missing and how many distinct, and the values in a few words."""
    if kind == "numeric" and isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        # One sort gives all the figures, several times as fast as pandas does on a table of thousands of columns.
        values = np.sort(column.to_numpy())
        if count := int(np.count_nonzero(values == values)):
            median = values[(count - 1) // 2] / 2 + values[count // 2] / 2
            distinct = 1 + int(np.count_nonzero(values[1:count] != values[: count - 1]))
            return len(values) - count, distinct, f"{values[0]:.7g} to {values[count - 1]:.7g}, median {median:.7g}"
    present = column.dropna()
    missing = len(column) - len(present)
    if not len(present):
        return missing, 0, "no values"
    if kind == "vector":
        distinct = len({np.asarray(cell).tobytes() for cell in present})
        return missing, distinct, f"{counted(np.size(present.iloc[0]), 'number')} each"
    if not isinstance(present.iloc[0], Hashable):
        present = present.astype(str)
    return missing, present.nunique(), _values(present, kind)


def _values(column: pd.Series, kind: str) -> str:
    if kind == "date" or types.infer_dtype(column).startswith("timedelta"):
        ends = pd.Series([column.min(), column.max()]).astype(str)
        return " to ".join(ends)
    if kind == "numeric":
        return f"{column.min():.7g} to {column.max():.7g}, median {column.astype(float).median():.7g}"
    shown = (
        column.value_counts().loc[lambda counts: counts > 0].index
        if kind == "categorical"
        else column.dropna().unique()
    )
    cells = [text if len(text := str(cell)) <= 24 else f"{text[:23]}…" for cell in shown[:4]]
    return ", ".join(cells) + ", …" * (len(shown) > 4)


def distribution(column: pd.Series) -> pd.Series:
    """How many rows fall in each bin of a column of numbers or dates (by its middle), or have each common label."""
    present = column.dropna()
    dated = types.is_datetime64_any_dtype(column)
    if not len(present) or not (dated or types.is_numeric_dtype(column)) or types.is_bool_dtype(column):
        counts = present.value_counts()
        return counts[counts > 0].head(_BARS).rename(index=str)
    if not dated and present.head(1000).nunique() <= _BARS and present.nunique() <= _BARS:
        return present.value_counts().sort_index()
    numbers = (present.dt.as_unit("s").astype("int64") if dated else present).to_numpy(float)
    numbers = numbers[np.isfinite(numbers)]
    # In halves, as the range of a column can overflow.
    low, step = numbers.min(), (numbers.max() / 2 - numbers.min() / 2) / (_BARS / 2) or 1.0
    if types.is_integer_dtype(column):
        low, step = low - 0.5, np.ceil(step + 1 / _BARS)
    counts = np.bincount(np.minimum((numbers / 2 - low / 2) / step * 2, _BARS - 1).astype(int))
    middles = 2 * (low / 2 + step / 2 * (np.arange(len(counts)) + 0.5))
    return pd.Series(counts, pd.Index(middles.astype("int64").astype("datetime64[s]") if dated else middles))


def data_warnings(
    table: Table | pd.DataFrame, target: str, *, features: Sequence[str] | None = None, outcome: OutcomeChoice = "auto"
) -> list[DataWarning]:
    """Find features that give the outcome away, equal rows with different outcomes, and classes of one or two rows.

    Parameters
    ----------
    table : Table or data frame
    target : str
        The outcome's column.
    features, outcome
        As in `select_cases`.

    Returns
    -------
    list of DataWarning
        Each has a `kind`, a `message`, and the `columns` or `rows` that it concerns.

    Examples
    --------
    >>> frame = pd.DataFrame({"size": [1, 1, 2, 3, 4, 5], "label": list("abaabb")})
    >>> [(warning.kind, warning.rows) for warning in cc.data_warnings(frame, "label")]
    [('conflicts', [0, 1])]
    """
    cases = select_cases(table, target, features=features, outcome=outcome)
    X, outcomes = with_hashable_cells(cases.X), cases.outcomes
    found = [giveaways(X, outcomes, target), _conflicts(X, outcomes), _rare_classes(X, outcomes)]
    return [warning for warning in found if warning]


def _named(rows: np.ndarray) -> str:
    """Rows are counted from 1 in messages, unless a frame's index names them."""
    return places("row", rows + 1) if rows.dtype.kind in "iu" else f"row{'s' * (len(rows) > 1)} {listed(rows, 5)}"


def giveaways(X: pd.DataFrame, outcomes: Outcome, target: str) -> DataWarning | None:
    rows = spread(len(X), min(_MOST_ROWS, max(1000, _MOST_CELLS // X.shape[1])))
    sample, sampled = X.iloc[rows], outcomes.take(rows)
    if len(rows) < _FEWEST_ROWS or np.count_nonzero(sampled.sizes) < 2:
        return None
    names = [str(name) for name, column in sample.items() if _foretells(column, sampled) >= _GIVEAWAY]
    if not names:
        return None
    subject = f"{listed(names)} alone tells" if len(names) == 1 else f"Each of {listed(names)} alone tells"
    return DataWarning(
        "giveaway",
        f"{subject} {repr(target) if target else 'the outcome'} almost without error. If it is derived from the "
        "outcome, or known only afterwards, take it off the features: it makes the task look easier than it is.",
        columns=names,
    )


def _foretells(column: pd.Series, outcomes: Outcome) -> float:
    """The share of a blind guess's error that goes when each row takes the outcome of another like it in `column`."""
    labelled = feature_kind(column) == "categorical"
    ranks = (factorize(column) if labelled else pd.factorize(column, sort=True))[0]
    # Tied rows are shuffled: in a file sorted by outcome, their order would give it away.
    shuffled = np.random.default_rng(0).permutation(len(ranks))
    order = shuffled[np.argsort(ranks[shuffled], kind="stable")]
    tied = np.diff(ranks[order]) == 0
    if labelled and tied.mean() < 0.5:
        return 0.0
    codes = outcomes.codes[order]
    if outcomes.has_classes:
        changes = np.diff(codes) != 0
        # Along a number, one change from each class to the next is no error.
        errors = changes[tied].sum() + (0 if labelled else max(0, changes[~tied].sum() - len(outcomes.levels) + 1))
        blind = 1 - np.sum((outcomes.sizes / len(codes)) ** 2)
        # With only a handful of rows outside the largest class, a clean split can be luck.
        if len(codes) - outcomes.sizes.max() < 5:
            return 0.0
        return float(1 - errors / (tied.sum() if labelled else len(tied)) / blind)
    standing = pd.Series(codes).rank().to_numpy()
    steps = np.diff(standing)[tied] if labelled else np.diff(standing)
    return float(1 - np.mean(steps**2) / standing.var())


def _conflicts(X: pd.DataFrame, outcomes: Outcome) -> DataWarning | None:
    keys = pd.util.hash_pandas_object(X, index=False).to_numpy()
    repeated = np.flatnonzero(pd.Series(keys).duplicated(keep=False))
    groups = pd.Series(outcomes.codes[repeated]).groupby(keys[repeated], sort=False)
    clashing = repeated[groups.transform("nunique").to_numpy() > 1]
    if not len(clashing):
        return None
    group = pd.factorize(keys[clashing])[0]
    rows = X.index[clashing[np.argsort(group, kind="stable")]].to_numpy()
    return DataWarning(
        "conflicts",
        f"{counted(len(rows), 'row')} have the same features as another row but a different outcome, such as "
        f"{_named(rows[: np.sum(group == 0)])}. No measure can tell them apart: a feature may be missing, "
        "or a label wrong.",
        rows=rows.tolist(),
    )


def _rare_classes(X: pd.DataFrame, outcomes: Outcome) -> DataWarning | None:
    rare = outcomes.sizes <= 2
    if not outcomes.has_classes or not rare.any():
        return None
    labels = [str(label) for label in outcomes.levels[rare]]
    rows = X.index[rare[outcomes.codes]].to_numpy()
    return DataWarning(
        "rare classes",
        f"{counted(len(labels), 'class', 'classes')} {'has' if len(labels) == 1 else 'have'} only one or two rows: "
        f"{some(labels)}, in {_named(rows)}. That is too few to learn from. Check the spelling, or merge "
        "such classes with others.",
        rows=rows.tolist(),
    )
