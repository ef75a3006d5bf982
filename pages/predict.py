"""Predict: which outcome does CoAT give a new row, and why?"""

import streamlit as st

from coat_core.ui import predict
from coat_core.ui.edits import kept_only
from coat_core.ui.layout import controls, show_python
from coat_core.ui.measures import warn_if_fitted
from coat_core.ui.new_rows import choose_new_row
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, show_notes

data = current_data()
with controls("predict", gap="xsmall"):
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    row, new = choose_new_row(data, "New row", bar)
    with bar:
        measure, training = predict.choose_measure(data), kept_only(data)

if row is None:
    alert(f"Upload a file of new rows, with the same column names, to get their predicted {data.target}.", "info")
else:
    most = predict.TRAINING_ROWS_FOR_UPLOADS if new else predict.TRAINING_ROWS
    explanation = predict.explained(data, training, measure, row, most)
    predict.show_prediction(training, row, explanation)
    if row.label is not None:
        warn_if_fitted(measure)
    if sampled := training.sample_note(most):
        aside(sampled)
    if new:
        predict.show_predicted_table(training, measure, new)
    predict.show_reasons(training, row, explanation)
    predict.show_scores(data, measure)
    if training is not data:
        aside("These scores and regions use all rows. Diagnose scores the kept rows, on rows that did not choose them.")
    predict.show_regions(data, measure)
    show_notes([*data.notes, *explanation.notes])
    show_python(predict.python_for(data, training, measure, row, most))
