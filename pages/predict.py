"""Predict with CoAT: which outcome does the paper's rule give a row, and why?"""

import streamlit as st

from coat_core.ui import predict
from coat_core.ui.layout import controls, link_to, show_python
from coat_core.ui.measures import measure_picker
from coat_core.ui.new_rows import choose_new_row
from coat_core.ui.similar.answering import current_answering
from coat_core.ui.similar.search import Search
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, show_notes

data = current_data()
top = st.container()
with controls("predict", gap="xsmall"):
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    row, new = choose_new_row(data, "Ask about", bar)
    with bar:
        measure = measure_picker(data)
        search = Search(current_answering(data, measure))

if row is None:
    with top:
        alert("Upload a file of new rows, with the same column names, to see the paper's rule for each.", "info")
else:
    with top:
        found = search.run(row)
        explanation = predict.explained(search, row)
        predict.show_finding(search, row, found, explanation)
    predict.show_delta_gamma(search, row, found, explanation)
    link_to(
        "similar",
        "See the vote, its cases" + (", and the answers for the whole file" if new else " and how sure it is"),
    )
    predict.show_reasons(search, row, explanation)
    predict.show_scores(data, measure, search.answering.is_kept)
    predict.show_regions(data, measure)
    show_notes([*data.notes, *explanation.notes])
    show_python(predict.python_for(data, search, row))
