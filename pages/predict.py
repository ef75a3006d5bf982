"""Predict: which outcome does CoAT give a new row, and why?"""

import streamlit as st

from coat_core.ui.layout import controls, show_python, switch
from coat_core.ui.measures import warn_if_fitted
from coat_core.ui.new_rows import NewRow, NewTable, kept_only, row_of, type_row, upload_rows
from coat_core.ui.predict import sections
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, show_notes

data = current_data()
new: NewTable | None = None
row: NewRow | None = None
with controls("predict"):
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with bar:
        source = switch("New row", "new", ["Pick a row", "Type a row", "Upload rows"])
        which = st.container(width=130) if source != "Type a row" else bar
        measure, training = sections.choose_measure(data), kept_only(data)
    if source == "Type a row":
        row = type_row(data)
    elif source == "Pick a row":
        with which:
            row = sections.pick_row(data)
    elif new := upload_rows(data):
        number = which.number_input("Row to explain", 1, len(new.rows.table.frame), key=new.scope.key)
        row = row_of(new.rows.table, number, data, "new")

if row is None:
    alert(f"Upload a file of new rows to get their predicted {data.target}.", "info")
else:
    most = sections.TRAINING_ROWS_FOR_UPLOADS if new else sections.TRAINING_ROWS
    explanation = sections.explained(training, measure, row, most)
    sections.show_prediction(training, row, explanation)
    warn_if_fitted(measure)
    if sampled := training.sample_note(most):
        aside(sampled)
    if new:
        sections.show_predicted_table(training, measure, new)
    sections.show_reasons(training, row, explanation)
    sections.show_scores(data, measure)
    if training is not data:
        aside("These scores and regions use all rows. Diagnose scores the kept rows, on rows that did not choose them.")
    sections.show_regions(data, measure)
    show_notes([*data.notes, *explanation.notes])
    show_python(sections.python_for(data, training, measure, row, most, new))
