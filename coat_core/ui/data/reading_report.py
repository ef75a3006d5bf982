"""The parts of the Data page that show a table as it was read."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.analysis.data_checks import DataWarning, data_warnings, describe_columns, distribution
from coat_core.errors import counted, joined, listed
from coat_core.tables import Table
from coat_core.tables.display import readable
from coat_core.tables.formats.code_pages import example_words
from coat_core.ui.cache import computed
from coat_core.ui.data.reading_options import KIND_WORDS, encoding_buttons, keep_codes_button, sentinel_button
from coat_core.ui.layout import controls, download_csv
from coat_core.ui.selection import Data, Source, Upload
from coat_core.ui.state import leave_out
from coat_core.ui.text import alert, aside, say, show_notes

_ROWS_SHOWN, _COLUMNS_SHOWN, _NOTES_SHOWN, _SPARKLINES = 200, 100, 6, 300


def warnings_of(data: Data) -> list[DataWarning]:
    def check(data: Data) -> list[DataWarning]:
        return data_warnings(data.table, data.target, features=list(data.X), outcome=data.cases.outcome)

    return computed(check, data, doing="Checking the table")


def show_warnings(data: Data, warnings: list[DataWarning]) -> None:
    if not warnings:
        sizes = " No class is too small." if data.classes else ""
        say(f"No feature gives {data.target!r} away, and no equal rows disagree on it.{sizes}")
    for number, warning in enumerate(warnings):
        show_warning(warning)
        if warning.rows:
            with st.expander(f"Show {'that row' if len(warning.rows) == 1 else 'these rows'}"):
                show_rows(data.table.frame.loc[warning.rows], f"rows-{number}")


def show_warning(warning: DataWarning) -> None:
    if warning.kind != "giveaway":
        alert(warning.message, "warning")
        return
    with doubt(warning.message, "giveaway"):
        label = "Leave it out" if len(warning.columns) == 1 else "Leave them out"
        st.button(label, on_click=leave_out, args=tuple(warning.columns), type="primary")


def show_sentinels(source: Source, columns: Collection[str]) -> None:
    if columns and source.upload:
        message = f"In {listed(columns, 4)}, a value stands far from all the others. It may be a code for 'missing'."
        with doubt(message, "sentinels"):
            sentinel_button(source.upload, source.table)


def show_missing_codes(source: Source) -> None:
    if (found := source.table.missing_codes) and source.upload:
        codes = sorted({code for codes in found.values() for code in codes})
        lies = "It lies" if len(codes) == 1 else "They lie"
        message = (
            f"Read {joined(list(map(str, codes)))} as missing in {listed(found, 4)}. {lies} far outside the values."
        )
        with doubt(message, "missing-codes", "info"):
            keep_codes_button(source.upload, source.table)


def show_encodings(source: Source) -> None:
    """If the file is not Unicode, let the visitor pick the code page under which one of its words looks right."""
    if source.upload and source.table.encodings:
        _ask_encoding(source.upload, source.table.encodings, source.table.read_as["encoding"])


def show_encodings_of_refused(upload: Upload, refusal: str) -> None:
    if "encoding option" in refusal and (words := example_words(upload.content, "cp1252")):
        _ask_encoding(upload, words, None)


def _ask_encoding(upload: Upload, words: dict[str, str], used: str | None) -> None:
    say("The file is not Unicode, and does not say which letters it uses. Which of these is spelled right?")
    with controls("encodings", horizontal=True, gap="xsmall"):
        encoding_buttons(upload, words, used)


def doubt(message: str, name: str, level: Literal["warning", "info"] = "warning") -> DeltaGenerator:
    """Show the message, and return the place for the button that fixes it."""
    words, button = st.columns([4, 1], vertical_alignment="center")
    with words:
        alert(message, level)
    with button:
        return controls(f"fix-{name}")


def show_reading_notes(notes: list[str]) -> None:
    """The first few notes in the open, as they are what this page is for."""
    if notes:
        say(*notes[:_NOTES_SHOWN])
    show_notes(notes[_NOTES_SHOWN:], "more on how it was read")


def show_columns(source: Source) -> None:
    overview = computed(lambda source: _overview(source.table), source, doing="Looking at the columns")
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
        sizes = zip(shown.shape, frame.shape, ("row", "column"), strict=True)
        cut = [counted(part, noun) for part, whole, noun in sizes if part < whole]
        aside(f"The first {' and '.join(cut)} are shown. The download has them all.")
    download_csv("Download as CSV", frame, name, type="tertiary")
