"""Predict: which outcome does CoAT give a new row, and why?"""

import streamlit as st

from coat_core.errors import InputError
from coat_core.ui import prediction
from coat_core.ui.layout import controls, show_python
from coat_core.ui.links import linked
from coat_core.ui.new_rows import pick_row, row_of, type_row, upload_rows
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, show_notes

SOURCES = ("Pick a row", "Type a row", "Upload rows")

data, new, row = current_data(), None, None
with controls("predict"):
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with bar:
        source = linked(st.segmented_control, "New row", key="new", options=SOURCES, default=SOURCES[0], required=True)
    if source == "Type a row":
        row = type_row(data)
    elif source == "Upload rows":
        try:
            new = upload_rows(data)
        except InputError as refusal:
            alert(str(refusal))
    with bar:
        if new:
            number = st.number_input("Row to explain", 1, len(new.rows.table.frame), key=new.scope.key, width=150)
            row = row_of(new.rows.table, number, data, "new")
        row = row or pick_row(data)
        measure = prediction.choose_measure()

most = prediction.TRAINING_ROWS_FOR_UPLOADS if new else prediction.TRAINING_ROWS
if new:
    prediction.show_predicted_table(data, measure, new)
explanation = prediction.explained(data, measure, row, most)
prediction.show_prediction(data, row, explanation)
if len(data.cases.y) > most:
    aside(data.sample(most).notes[-1])
prediction.show_reasons(data, row, explanation)
prediction.show_scores(data, measure)
prediction.show_regions(data, measure)
show_notes([*data.notes, *explanation.notes])
show_python(prediction.python_for(data, measure, row, most, new))
