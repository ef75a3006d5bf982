"""The four forms that cases come in, each brought to a data frame."""

from collections.abc import Iterable, Set
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from coat_core.cases.estimator import checked_rows
from coat_core.errors import InputError, listed

Form = Literal["table", "sets", "texts", "sparse"]


def as_frame(X: Any, expected: Form | None = None) -> tuple[Form, pd.DataFrame]:
    """Tell the form of `X`. Sets, texts and the rows of a sparse matrix become a frame of one column."""
    if hasattr(X, "to_pandas"):  # Polars and Arrow.
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        return "table", _checked_table(X)
    if sparse.issparse(X):
        return "sparse", _sparse_rows(X)
    if isinstance(X, str | Set | dict) or not (isinstance(X, Iterable) or hasattr(X, "__array__")):
        raise InputError("Give a table, a list of sets or a list of texts. For a single case, write [case].")
    if hasattr(X, "__array__") and not isinstance(X, pd.Series):
        X = np.asanyarray(X)
        if X.ndim == 2:
            return "table", _checked_table(X)
        if X.ndim != 1:
            raise InputError(f"A table has 2 dimensions, and this array has {X.ndim}.")
    cases = X if isinstance(X, pd.Series) else pd.Series(list(X), dtype=object)
    return _from_cases(cases, expected)


def _from_cases(cases: pd.Series, expected: Form | None) -> tuple[Form, pd.DataFrame]:
    if cases.empty:
        raise InputError("There are no cases: give at least one.")
    types = {type(case) for case in cases.dropna()}

    def all_are(*allowed: type) -> bool:
        return all(issubclass(found, allowed) for found in types)

    if all_are(str) and (types or expected != "sets"):
        return "texts", cases.to_frame(0)
    if all_are(Set) or (expected == "sets" and all_are(Set, list, tuple)):
        return "sets", cases.to_frame(0)
    if all_are(dict) and cases.notna().all():
        return "table", _checked_table(pd.DataFrame(cases.tolist(), index=cases.index))
    if all_are(list, tuple, np.ndarray) and cases.notna().all():
        if cases.map(len).nunique() > 1:
            raise InputError("The rows differ in length. If each is a set of atoms, pass [set(case) for case in X].")
        return "table", _checked_table(pd.DataFrame(cases.tolist(), index=cases.index))
    raise InputError(
        "The cases must be all sets, all texts or all rows of a table. "
        "Reshape your data with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row."
    )


def _checked_table(X: Any) -> pd.DataFrame:
    frame = checked_rows(X)
    if frame.columns.has_duplicates:
        raise InputError(f"Several columns are named {listed(frame.columns[frame.columns.duplicated()])}: rename them.")
    return frame


def _sparse_rows(matrix: Any) -> pd.DataFrame:
    """Read each row as the set of its non-zero columns."""
    if matrix.ndim != 2 or matrix.shape[0] == 0:
        raise InputError("A sparse matrix needs 2 dimensions and at least one row.")
    rows = sparse.csr_array(matrix) != 0
    lists = pa.LargeListArray.from_arrays(rows.indptr.astype(np.int64), rows.indices.astype(np.int64))
    return pd.DataFrame({0: pd.arrays.ArrowExtensionArray(lists)})
