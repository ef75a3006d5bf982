"""Data: was the table read right, and is anything wrong with it?"""

import streamlit as st

from coat_core.analysis.data_checks import data_warnings, describe_table, distribution
from coat_core.errors import InputError, counted, listed
from coat_core.figures.distribution import distribution_figure
from coat_core.figures.style import class_colours
from coat_core.ui.cache import remember
from coat_core.ui.data.reading_options import column_options, file_options, sentinel_button, undo_button
from coat_core.ui.data.reading_report import show_columns, show_reading_notes, show_rows, show_warning
from coat_core.ui.layout import chart, controls, show_python
from coat_core.ui.links import linked
from coat_core.ui.state import Data, current_data, current_source, current_upload, upload_refusal
from coat_core.ui.text import alert, aside, finding, say

source, upload = current_source(), current_upload()
table = source.table
try:
    data: Data | None = current_data()
except InputError:
    data = None
if data and data.table is not table and not data.table.frame.equals(table.frame):
    data = None  # The sidebar refused this table's outcome, and kept an earlier table's.

if upload and upload_refusal():
    with controls("refused", border=True):
        undo_button(upload)
        file_options(upload, None)
    upload = None

finding(remember(source.scope, "summary", lambda _: describe_table(table), "Looking at the table"))
code = f"import coat_core as cc\n\ntable = {source.code}"
if data:
    features, outcome = list(data.cases.X), data.cases.outcome
    target = data.target
    warnings = remember(
        data.scope, "warnings", lambda _: data_warnings(table, target, features=features, outcome=outcome), "Checking"
    )
    for number, warning in enumerate(warnings):
        show_warning(warning, table, number)
    if not warnings:
        sizes = " No class is too small." if data.classes else ""
        say(f"No feature gives {target!r} away, and no equal rows disagree on it.{sizes}")
    code = f"{data.code}\ncc.data_warnings(table, {target!r}, features=list(cases.X), outcome=cases.outcome)"
if upload and table.sentinels:
    columns = listed(table.sentinels, 4)
    alert(f"A value that stands far from all the others may be a code for 'missing'. See {columns}.", "warning")
    with controls("sentinels"):
        sentinel_button(upload, table)

picker, picture = st.columns([1, 2], gap="medium")
with picker, controls("column"):
    names = list(table.frame.columns)
    start = next(iter(table.sentinels), data.target if data else names[0])
    # An upload's choice outlasts a change of its reading options.
    scope = source.scope._replace(key=str(hash((table.name, *names)))) if source.scope.private else source.scope
    start = st.session_state.setdefault(f"_first_column:{scope.key}", start)
    name = linked(st.selectbox, "Column", key="column", scope=scope, options=names, index=names.index(start))
    if upload:
        column_options(upload, table, name)
    else:
        aside("With a table of your own, you can change here how each column is read.")
with picture:
    column = table.frame[name]
    counts = remember(source.scope, ("distribution", name), lambda _: distribution(column), "Counting")
    classes = data.classes if data and name == data.target else []
    colours = {str(label): colour for label, colour in class_colours(classes).items()}
    missing, unseen = len(column) - column.count(), column.count() - counts.sum()
    bars = counts.rename(index=str) if set(counts.index) == set(classes) else counts
    chart(
        distribution_figure(bars, name, missing, colours),
        "distribution",
        counts.rename_axis("value").reset_index(name="rows"),
    )
    if missing:
        aside(f"It is missing in {counted(missing, 'row')}.")
    if unseen:
        aside(f"Rarer values, in {counted(unseen, 'row')}, are not drawn.")

st.subheader("How it was read", anchor=False)
if table.read_as:
    say(f"As {table.describe_reading()}." + " Nothing else had to be assumed." * (not table.notes))
elif not table.notes:
    say("This table is built in, so nothing had to be guessed.")
show_reading_notes(table.notes)
if upload:
    with controls("file"), st.expander("Reading options", icon=":material/tune:"):
        file_options(upload, table)

st.subheader("Columns", anchor=False)
show_columns(source)
aside("Identifiers, free text and constants are not features unless you add them in the sidebar.")
st.subheader("Rows", anchor=False)
show_rows(table.frame, "table")
show_python(f"{code}\ntable.notes, cc.describe_columns(table)")
