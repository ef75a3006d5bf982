"""The workspace's edits to rows, applied to its data: the corrections made on Diagnose, and the rows that were kept."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.diagnosis.cleaning import Cleaning
from coat_core.ui import state
from coat_core.ui.cache import scope_of
from coat_core.ui.interaction import controlled
from coat_core.ui.selection import Data
from coat_core.ui.text import aside
from coat_core.ui.workspace import KeptRows


def current_corrections() -> Cleaning:
    """They belong to the rows and the outcome, so they outlast a change of features or of measure."""
    workspace = state.workspace()
    return workspace.corrections.get(workspace.rows_and_outcome, Cleaning())


def set_corrections(corrections: Cleaning) -> None:
    workspace = state.workspace()
    workspace.corrections[workspace.rows_and_outcome] = corrections


def corrections_code(corrections: Cleaning) -> str:
    """A Python expression for the corrections."""
    excluded, relabelled = corrections.net()
    plain = {row: new.item() if hasattr(new, "item") else new for row, new in relabelled.items()}
    return "cc.Cleaning()" + f".exclude({excluded!r})" * bool(excluded) + f".relabel({plain!r})" * bool(plain)


def corrected(data: Data, corrections: Cleaning) -> Data:
    """The data without its excluded cases, and with its new outcomes. The table keeps every row, under its number."""
    if not corrections.steps:
        return data
    key = scope_of(corrections).key
    frame = Cleaning().relabel(corrections.net()[1]).apply(data.table.frame, data.target)
    cells = {name: written for name, written in data.table.cells.items() if name != data.target}
    table = replace(data.table, frame=frame, cells=cells)
    source = replace(data.source, table=table, scope=data.source.scope.narrowed(data.target, key, private=True))
    code = f"{data.code}\ncases = {corrections_code(corrections)}.edited(cases)"
    scope = data.scope.narrowed(key, private=True)
    return replace(data, source=source, cases=corrections.edited(data.cases), scope=scope, code=code)


def keep_rows(index: pd.Index) -> None:
    """From a callback: let Predict and Similar cases use only the cases with these index labels, as now corrected."""
    workspace = state.workspace()
    workspace.kept[workspace.rows_and_outcome] = KeptRows(index, current_corrections())


def kept_only(data: Data) -> Data:
    """If pruning kept some rows, draw their switch. While it is on, the result holds only those rows."""
    workspace = state.workspace()
    made_for = workspace.rows_and_outcome
    if (kept := workspace.kept.get(made_for)) is None:
        if workspace.kept:
            aside("All rows are used, because the kept rows were chosen for other rows or another outcome.")
        return data

    def switch(in_use: bool) -> None:
        workspace.kept[made_for] = replace(kept, in_use=in_use)

    label = f"Use only the {len(kept.index):,} kept rows"
    controlled(st.toggle, label, key="_kept_only", shows=kept.in_use, change=switch)
    if not kept.in_use:
        return data
    if kept.corrections != current_corrections():
        aside("The kept rows were chosen before your latest edits, and ignore them. Choose them again on Diagnose.")
    data = corrected(data, kept.corrections)
    positions = np.flatnonzero(data.X.index.isin(kept.index))
    code = f"{data.code}\ncases = cases.take({positions.tolist()})"
    return replace(data, cases=data.cases.take(positions), scope=data.scope.narrowed(code, private=True), code=code)
