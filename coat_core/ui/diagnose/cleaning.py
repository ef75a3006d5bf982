"""A visitor's edits to rows: the buttons, their effect on the rate, and the cleaned table."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.analysis.diagnosis.cleaning import OPTIMISTIC, Cleaning
from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.cases.cases import Cases
from coat_core.errors import InputError
from coat_core.ui.cache import remember
from coat_core.ui.layout import controls, download, download_csv
from coat_core.ui.measures import Picked, warn_if_fitted
from coat_core.ui.rates import RATE_COLUMNS
from coat_core.ui.selection import Data
from coat_core.ui.state import draft
from coat_core.ui.text import alert, aside, finding


def current_cleaning(data: Data) -> Cleaning:
    """Edits belong to a table and its outcome, so they outlast a change of features or of measure."""
    return _edits().get((data.source.rows_key, data.target), Cleaning())


def edit_words(cleaning: Cleaning) -> pd.Series:
    """What became of each edited row."""
    excluded, relabelled = cleaning.net()
    words = dict.fromkeys(excluded, "excluded") | {row: f"now {spelled(new)}" for row, new in relabelled.items()}
    return pd.Series(words, dtype=object)


def edit_buttons(data: Data, ticked: pd.DataFrame) -> None:
    cleaning, idle = current_cleaning(data), not len(ticked)
    changed = ticked[ticked["suggested"] != ticked["outcome"]]

    def button(label: str, icon: str, edited: Cleaning, disabled: bool) -> None:
        st.button(label, icon=f":material/{icon}:", on_click=partial(_keep, data, edited), disabled=disabled)

    with controls("edits"):
        aside("Tick rows in the list to edit them." if idle else f"Ticked: {len(ticked):,}.")
        with st.container(horizontal=True, vertical_alignment="center"):
            button("Exclude", "block", cleaning.exclude(ticked.index), idle)
            button("Use the suggestion", "auto_fix_high", cleaning.relabel(changed["suggested"]), not len(changed))
            with st.popover("Relabel", icon=":material/edit:", disabled=idle):
                new = _new_outcome(data)
                button("Apply", "check", cleaning.relabel(dict.fromkeys(ticked.index, new)), idle or new is None)
            button("Undo", "undo", cleaning.undo(), not cleaning.steps)
            button("Undo all", "restart_alt", Cleaning(), not cleaning.steps)


def show_effect(data: Data, cases: Cases, measure: Picked) -> None:
    """The rates before and after the edits, and the downloads."""
    if not (cleaning := current_cleaning(data)).steps:
        if any(other.steps for other in _edits().values()):
            alert("Your edits were for another outcome or another reading of the rows. They return with it.", "info")
        return
    try:
        before, after = (_rates(data, cases, measure, each) for each in (Cleaning(), cleaning))
    except InputError as refusal:
        alert(f"With {cleaning}, no rate can be counted, so undo an edit. {refusal}", "warning")
    else:
        sample = " on the sample" * (len(cases) < len(data.cases))
        old, new = f"{before['rate']:.3f}", f"{after['rate']:.3f}"
        finding(f"With {cleaning}, the rate{sample} {'stays at' if old == new else f'goes from {old} to'} {new}.")
        alert(OPTIMISTIC, "warning")
        warn_if_fitted(measure)
        columns: dict[str, Any] = {"rows": st.column_config.NumberColumn("Rows", format="localized"), **RATE_COLUMNS}
        columns |= {} if data.classes else {"balanced_rate": None}
        st.dataframe(pd.DataFrame({"Before": before, "After": after}).T, column_config=columns, width="content")
    with controls("cleaned", horizontal=True):
        cleaned = partial(cleaning.to_csv, data.table, data.target)
        download("Download the cleaned table", data.file_name("cleaned.csv"), cleaned, type="primary")
        download_csv("Download the list of edits", partial(_log, data, cleaning), "edits")
    aside(
        f"The cleaned table has every column and {len(data.table.frame) - len(cleaning.net()[0]):,} rows, as you wrote "
        "them. Your file is not changed, and the other pages still use it: upload the cleaned table to go on with that."
    )


def cleaning_code(data: Data, measure: Picked) -> str:
    if not (cleaning := current_cleaning(data)).steps:
        return ""
    excluded, relabelled = cleaning.net()
    plain = {row: new.item() if hasattr(new, "item") else new for row, new in relabelled.items()}
    edits = f".exclude({excluded!r})" * bool(excluded) + f".relabel({plain!r})" * bool(plain)
    return (
        f"# The index counts from 0, so it is the row's number - 1.\ncleaning = cc.Cleaning(){edits}\n"
        f"print(cleaning.rates(cases, measure={measure.code}))\ncleaned = cleaning.apply(table.frame, {data.target!r})"
    )


def _edits() -> dict[tuple[str, str], Cleaning]:
    return draft("edits", dict)


def _keep(data: Data, cleaning: Cleaning) -> None:
    _edits()[data.source.rows_key, data.target] = cleaning


def _new_outcome(data: Data) -> Any:
    key = f"relabel:{data.scope.key}"
    if data.classes:
        return st.selectbox("New label", data.classes, format_func=spelled, key=key)
    return st.number_input("New value", value=None, format="%g", key=key)


def _rates(data: Data, cases: Cases, measure: Picked, cleaning: Cleaning) -> pd.Series:
    own = data.scope.narrowed(private=True)  # Edits are this visitor's, even on built-in data.
    count = partial(cleaning.rates, cases, measure=measure.measure)
    return remember(
        own, ("cleaned", len(cases), measure.key, cleaning), lambda told: count(progress=told), "Counting again"
    )


def _log(data: Data, cleaning: Cleaning) -> pd.DataFrame:
    words = edit_words(cleaning).sort_index()
    return pd.DataFrame({"row": words.index + 1, "was": data.table.frame[data.target].loc[words.index], "edit": words})
