"""The parts of the Data page that show a table as it was read."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.data_checks import DataWarning, data_warnings, describe_columns, distribution
from coat_core.errors import counted
from coat_core.tables import Table
from coat_core.tables.display import readable
from coat_core.ui.cache import remember
from coat_core.ui.data.reading_options import KIND_WORDS
from coat_core.ui.layout import download_csv
from coat_core.ui.selection import Data, Source
from coat_core.ui.state import leave_out
from coat_core.ui.text import alert, aside, say, show_notes

_ROWS_SHOWN, _COLUMNS_SHOWN, _NOTES_SHOWN, _SPARKLINES = 200, 100, 6, 300


def warnings_of(data: Data) -> list[DataWarning]:
    check = partial(data_warnings, data.table, data.target, features=list(data.X), outcome=data.cases.outcome)
    return remember(data.scope, "warnings", lambda _: check(), "Checking the table")


def show_warnings(data: Data, warnings: list[DataWarning]) -> None:
    if not warnings:
        sizes = " No class is too small." if data.classes else ""
        say(f"No feature gives {data.target!r} away, and no equal rows disagree on it.{sizes}")
    for number, warning in enumerate(warnings):
        alert(warning.message, "warning")
        if warning.kind == "giveaway":
            label = "Leave it out" if len(warning.columns) == 1 else "Leave them out"
            st.button(label, key=f"leave-out-{number}", on_click=leave_out, args=tuple(warning.columns))
        if warning.rows:
            with st.expander(f"Show {'that row' if len(warning.rows) == 1 else 'these rows'}"):
                show_rows(data.table.frame.loc[warning.rows], f"rows-{number}")


def show_reading_notes(notes: list[str]) -> None:
    """The first few notes in the open, as they are what this page is for."""
    if notes:
        say(*notes[:_NOTES_SHOWN])
    show_notes(notes[_NOTES_SHOWN:], "more on how it was read")


def show_columns(source: Source) -> None:
    overview = remember(source.scope, "columns", lambda _: _overview(source.table), "Looking at the columns")
    config: dict[str, Any] = {
        "column": st.column_config.TextColumn("Column", pinned=True),
        "kind": "Kind",
        "missing": st.column_config.NumberColumn("Missing", format="localized"),
        "distinct": st.column_config.NumberColumn("Distinct", format="localized"),
        "spread": st.column_config.BarChartColumn("Distribution", y_min=0, width=150, color="blue"),
        "values": "Values",
    }
    st.dataframe(overview, column_config=config, column_order=list(config), hide_index=True, placeholder="")


def _overview(table: Table) -> pd.DataFrame:
    overview = describe_columns(table)
    drawn = [name for name, kind in table.kinds.items() if kind in ("numeric", "categorical", "date")][:_SPARKLINES]
    spreads = {name: distribution(table.frame[name]).tolist() for name in drawn}
    return overview.assign(kind=overview["kind"].map(KIND_WORDS), spread=[spreads.get(name) for name in table.frame])


def show_rows(frame: pd.DataFrame, name: str) -> None:
    """The start of a frame under the row numbers that messages use, and a download of all of it."""
    shown = readable(frame.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN])
    days = [name for name, cells in shown.select_dtypes("datetime").items() if cells.equals(cells.dt.normalize())]
    config = {str(name): st.column_config.DateColumn() for name in days}
    st.dataframe(shown.set_axis(np.asarray(shown.index) + 1), column_config=config, placeholder="")
    if shown.shape != frame.shape:
        cut = [
            counted(part, noun)
            for part, whole, noun in zip(shown.shape, frame.shape, ("row", "column"), strict=True)
            if part < whole
        ]
        aside(f"The first {' and '.join(cut)} are shown. The download has them all.")
    download_csv("Download as CSV", frame, name, type="tertiary")
