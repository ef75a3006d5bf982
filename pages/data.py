"""Data: was the table read right, and is anything wrong with it?"""

import streamlit as st

from coat_core.errors import InputError, counted
from coat_core.ui import state
from coat_core.ui.cache import computed
from coat_core.ui.data.column import show_column
from coat_core.ui.data.meanings import show_meanings
from coat_core.ui.data.reading_options import file_options
from coat_core.ui.data.reading_report import (
    show_columns,
    show_encodings,
    show_encodings_of_refused,
    show_missing_codes,
    show_reading_notes,
    show_rows,
    show_sentinels,
    show_warnings,
    warnings_of,
)
from coat_core.ui.layout import controls, show_python
from coat_core.ui.measures import default_measure, picked
from coat_core.ui.selection import Data, Selection
from coat_core.ui.similar.duplicates import show_duplicates
from coat_core.ui.text import alert, aside, finding, say

source = state.current_source()
table, upload = source.table, source.upload
if refused := state.visit().refused:
    with controls("refused", border=True):
        aside(f"Say here how {refused[0].name} is written, and it is read again.")
        show_encodings_of_refused(*refused)
        file_options(refused[0], None)

try:
    selection: Selection | None = state.current_selection()
except InputError as refusal:
    selection = None
    alert(str(refusal))
data = selection if isinstance(selection, Data) else None
warnings = warnings_of(data) if data else []
doubts = len(warnings) + bool(upload and table.sentinels)
summary = computed(lambda source: source.table.describe_size(), source, doing="Looking at the table")
finding(summary + f" {counted(doubts, 'thing')} to check, below the chart." * bool(doubts))
if not refused:
    show_encodings(source)
show_column(source, selection)
if selection:
    with st.container(gap="xsmall"):
        show_meanings(selection)

code = selection.code if selection else f"import coat_core as cc\n\ntable = {source.code}"
if data:
    show_warnings(data, warnings)
    code += f"\ncc.data_warnings(table, {data.target!r}, features=list(cases.X), outcome=cases.outcome)"
show_sentinels(source, table.sentinels)
show_missing_codes(source)

st.subheader("How it was read", anchor=False)
if table.read_as:
    say(f"As {table.describe_reading()}." + " Nothing else had to be assumed." * (not table.notes))
elif not table.notes:
    say("This table is built in, so nothing had to be guessed.")
show_reading_notes(table.notes)
if upload and not refused:
    with controls("file"), st.expander("Reading options", icon=":material/tune:"):
        file_options(upload, table)

if selection:
    st.subheader("Near-duplicates and isolated rows", anchor=False)
    try:
        code += "\n" + show_duplicates(selection, picked(default_measure(selection, "gower")))
    except InputError as refusal:
        alert(str(refusal), "info")

st.subheader("Columns", anchor=False)
show_columns(source)
st.subheader("Rows", anchor=False)
show_rows(table.frame, "table")
show_python(f"{code}\ntable.notes, cc.describe_columns(table)")
