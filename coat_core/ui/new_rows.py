"""The three ways to give the Predict page a new row: pick it, type it, or upload it."""

import datetime
import hashlib
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.tables import Table
from coat_core.transfer.answers import NewRows, read_new_rows
from coat_core.ui.cache import Scope, remember
from coat_core.ui.links import linked
from coat_core.ui.state import Data, digest
from coat_core.ui.text import aside, in_markdown

_MOST_FIELDS, _FIELDS_IN_VIEW, _MOST_OPTIONS = 64, 15, 500
_TYPICAL_FROM = 3_000


class NewRow(NamedTuple):
    """`cells` is a table of one row, which `code` gives. `held_out` is its index, if it is a training row."""

    name: str
    cells: pd.DataFrame
    code: str
    truth: Any = None
    held_out: int | None = None


class NewTable(NamedTuple):
    rows: NewRows
    scope: Scope


def row_of(table: Table, number: int, data: Data, variable: str) -> NewRow:
    row = table.frame.iloc[[number - 1]]
    truth = row[data.target].iloc[0] if data.target in row else None
    known = truth is not None and not pd.isna(truth) and truth not in (np.inf, -np.inf)
    held_out = row.index[0] if table is data.table else None
    code = f"{variable}.frame.iloc[[{number - 1}]]"
    return NewRow(f"row {number:,}", row[data.cases.X.columns], code, truth if known else None, held_out)


def pick_row(data: Data) -> NewRow:
    rows = len(data.table.frame)
    about = "The row is left out of training, so the model has not seen its outcome."
    number = linked(
        st.number_input, "Row", key="row", scope=data.scope, min_value=1, max_value=rows, value=1, help=about, width=150
    )
    return row_of(data.table, number, data, "table")


def type_row(data: Data) -> NewRow:
    """A field for each feature, which starts at the column's median or commonest value."""
    X, cells = data.sample(_TYPICAL_FROM).X, {}
    with st.container(height="content" if X.shape[1] <= _FIELDS_IN_VIEW else 250, border=False):
        fields = st.container(horizontal=True)
    for place, (name, column) in enumerate(X.items()):
        with fields:
            cells[name] = _field(column, f"cell{place + 1}", data.scope) if place < _MOST_FIELDS else _typical(column)
    if X.shape[1] > _MOST_FIELDS:
        aside(
            f"The other {X.shape[1] - _MOST_FIELDS:,} columns keep their typical values. To set them, upload the row."
        )
    return NewRow("your row", pd.DataFrame([cells]), repr(cells))


def upload_rows(data: Data) -> NewTable | None:
    """The uploaded new rows, read as the current table was. They stay while the visitor is on other pages."""

    def keep() -> None:
        file = st.session_state["new-rows"]
        st.session_state["_new_rows"] = file and (file.name, file.getvalue(), hashlib.sha256(file.getvalue()).digest())

    st.file_uploader("New rows, with the same column names", key="new-rows", on_change=keep)
    if not (kept := st.session_state.get("_new_rows")):
        return None
    name, content, fingerprint = kept
    if st.session_state["new-rows"] is None:  # Leaving the view empties the uploader.
        aside(f"Still using {name}. Upload another file to replace it.")
    scope = Scope(digest(data.scope.key, name, fingerprint), private=True)
    features = data.cases.X.columns
    rows = remember(scope, "new rows", lambda _: read_new_rows(content, data.table, features, name=name), "Reading")
    return NewTable(rows, scope)


def _typical(column: pd.Series) -> Any:
    present = column.dropna()
    if not len(present := present[np.isfinite(present)] if column.dtype.kind == "f" else present):
        return None
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _options(column)[0]
    middle = present.sort_values().iloc[len(present) // 2]
    return middle.date().isoformat() if column.dtype.kind == "M" else float(middle)


def _options(column: pd.Series) -> list[Any]:
    return column.value_counts().head(_MOST_OPTIONS).index.tolist()


def _field(column: pd.Series, key: str, scope: Scope) -> Any:
    field, typical = partial(linked, label=in_markdown(column.name), key=key, scope=scope, width=200), _typical(column)
    if typical is None:
        return None
    if isinstance(column.dtype, pd.CategoricalDtype):
        return field(st.selectbox, options=_options(column))
    if column.dtype.kind == "M":
        day = datetime.date.fromisoformat(typical)
        return field(st.date_input, value=day, min_value=datetime.date.min, max_value=datetime.date.max).isoformat()
    spread = float(column[np.isfinite(column)].std())
    step = 10.0 ** np.floor(np.log10(spread / 2)) if 0 < spread < np.inf else 1.0
    return field(st.number_input, value=typical, step=float(step), format="%g")
