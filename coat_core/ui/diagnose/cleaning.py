"""A visitor's edits to rows: the buttons, their effect on the rate, and the cleaned table."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.analysis.diagnosis.cleaning import OPTIMISTIC, Cleaning
from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.cases.quantities import as_days
from coat_core.errors import InputError
from coat_core.parallel import Progress
from coat_core.ui.cache import computed
from coat_core.ui.edits import corrections_code, current_corrections, set_corrections
from coat_core.ui.layout import controls, download, download_csv
from coat_core.ui.measures import Picked
from coat_core.ui.rates import RATE_COLUMNS
from coat_core.ui.selection import Data
from coat_core.ui.state import workspace
from coat_core.ui.text import alert, aside, finding


def edit_words(data: Data, cleaning: Cleaning) -> pd.Series:
    """What became of each edited row."""
    excluded, relabelled = cleaning.net()
    if (outcome := data.cases.outcomes).dated:
        relabelled = dict(zip(relabelled, outcome.as_shown(list(relabelled.values())), strict=True))
    words = dict.fromkeys(excluded, "excluded") | {row: f"now {spelled(new)}" for row, new in relabelled.items()}
    return pd.Series(words, dtype=object)


def edit_buttons(data: Data, ticked: pd.DataFrame) -> None:
    cleaning, idle = current_corrections(), not len(ticked)
    changed = ticked[ticked["suggested"] != ticked["outcome"]]

    def button(label: str, icon: str, edited: Cleaning, disabled: bool) -> None:
        st.button(label, icon=f":material/{icon}:", on_click=partial(set_corrections, edited), disabled=disabled)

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


def show_effect(data: Data, most: int, measure: Picked) -> None:
    """The rates before and after the edits, on at `most` so many cases, and the downloads."""
    if not (cleaning := current_corrections()).steps:
        if any(other.steps for other in workspace().corrections.values()):
            alert("Your edits were for another outcome or another reading of the rows. They return with it.", "info")
        return
    try:
        count = partial(computed, _rates, data, most, measure, doing="Counting again", private=True)
        before, after = count(Cleaning()), count(cleaning)
    except InputError as refusal:
        alert(f"With {cleaning}, no rate can be counted, so undo an edit. {refusal}", "warning")
    else:
        sample = " on the sample" * (most < len(data.cases))
        old, new = f"{before['rate']:.3f}", f"{after['rate']:.3f}"
        finding(f"With {cleaning}, the rate{sample} {'stays at' if old == new else f'goes from {old} to'} {new}.")
        alert(OPTIMISTIC, "warning")
        columns: dict[str, Any] = {"rows": st.column_config.NumberColumn("Rows", format="localized"), **RATE_COLUMNS}
        columns |= {} if data.classes else {"balanced_rate": None}
        st.dataframe(pd.DataFrame({"Before": before, "After": after}).T, column_config=columns, width="content")
    with controls("cleaned", horizontal=True):
        cleaned = partial(cleaning.to_csv, data.table, data.target)
        download("Download the cleaned table", data.file_name("cleaned.csv"), cleaned, type="primary")
        download_csv("Download the list of edits", partial(_log, data, cleaning), "edits")
    aside(
        f"The cleaned table has every column and {len(data.table.frame) - len(cleaning.net()[0]):,} rows, as you wrote "
        "them, except that a cell which a spreadsheet would run as a formula gets an apostrophe in front. "
        "Cases to keep follows your edits. The other pages use your file, which is not changed: upload the cleaned "
        "table to go on with that."
    )


def cleaning_code(data: Data, measure: Picked) -> str:
    if not (cleaning := current_corrections()).steps:
        return ""
    return (
        f"# The index counts from 0, so it is the row's number - 1.\ncleaning = {corrections_code(cleaning)}\n"
        f"print(cleaning.rates(cases, measure={measure.code}))\ncleaned = cleaning.apply(table.frame, {data.target!r})"
    )


def _new_outcome(data: Data) -> Any:
    key = f"relabel:{data.scope.key}"
    if data.classes:
        return st.selectbox("New label", data.classes, format_func=spelled, key=key)
    if data.cases.outcomes.dated:
        day = st.date_input("New date", None, pd.Timestamp.min, pd.Timestamp.max, key=key)
        return None if day is None else float(as_days(pd.Series([day])).iloc[0])
    return st.number_input("New value", value=None, format="%g", key=key)


def _rates(data: Data, most: int, measure: Picked, cleaning: Cleaning, progress: Progress) -> pd.Series:
    return cleaning.rates(data.sample(most), measure=measure.measure, progress=progress)


def _log(data: Data, cleaning: Cleaning) -> pd.DataFrame:
    words = edit_words(data, cleaning).sort_index()
    log = pd.DataFrame({"row": words.index + 1, "was": data.table.frame[data.target].loc[words.index], "edit": words})
    return data.identified(log)
