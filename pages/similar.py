"""Similar cases: what is the answer for this row or file, how sure is it, and which cases say so?"""

from dataclasses import replace

import streamlit as st

from coat_core.errors import InputError
from coat_core.ui.layout import controls, hide_subject, show_python
from coat_core.ui.links import linked
from coat_core.ui.measures import current_measure, measure_picker, second_measure
from coat_core.ui.new_rows import choose_new_row
from coat_core.ui.similar.answering import answering_under, current_answering, offer_saved_model, saved_answering
from coat_core.ui.similar.batch import batch_python, show_batch, show_batch_finding
from coat_core.ui.similar.results import offer_downloads, show_cases, show_charts, show_finding
from coat_core.ui.similar.search import Search, choose_filters
from coat_core.ui.state import current_selection
from coat_core.ui.text import alert, aside, show_notes

MOST_CASES = 50
LEVELS = {"50%": 0.5, "80%": 0.8, "90%": 0.9, "95%": 0.95, "99%": 0.99}

# The controls are read first, and drawn below the finding or beside what they change.
saved = saved_answering()
top = st.container()
with controls("similar", gap="xsmall"):
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    fields = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="center"):
        if saved:
            hide_subject()
        selection = saved.selection if saved else current_selection()
        answering = saved or current_answering(selection, current_measure(selection))
    try:
        with fields:
            query, new = choose_new_row(selection, "Ask about", bar, answering.saved_reading)
    finally:  # These stay within reach if the typed or uploaded rows are refused.
        with bar:
            level = "90%"
            if answering.model:
                about = "How often the range, or the plausible classes, should hold the truth."
                usual = list(LEVELS).index(level)
                level = linked(
                    st.selectbox, "How sure", key="level", options=list(LEVELS), index=usual, help=about, width=100
                )
            offer_saved_model()

if query is None:
    with top:
        alert("Upload a file of new rows, with the same column names, to get their answers and their cases.", "info")
else:
    about_file, about_row = st.container(), st.container()
    st.subheader("The similar cases", anchor=False)
    rival = None
    with controls("cases", horizontal=True, vertical_alignment="bottom"):
        count = linked(st.number_input, "Cases", key="k", min_value=1, max_value=MOST_CASES, value=5, width=110)
        if not saved:
            measure_picker(selection)
        if not (saved or answering.is_kept):
            try:
                rival = second_measure(selection, answering.measure)
            except InputError as refusal:
                alert(str(refusal), "warning")
        search = Search(answering, choose_filters(answering), count, LEVELS[level])
    with top:
        if new:
            show_batch_finding(search, new)
        found = search.run(query)
    if new:
        with about_file:
            show_batch(search, new)
    with about_row if new else top:
        show_finding(search, query, found)
    with about_row:
        show_charts(answering, found)
    show_cases(search, query, found, replace(search, answering=answering_under(selection, rival)) if rival else None)
    offer_downloads(answering, found)
    if found.predictor:
        aside(f"The vote is ours, not the papers'. {found.predictor.promise_words}")
    show_notes([*found.notes, *search.notes, *selection.table.notes, *(new.rows.table.notes if new else [])])
    show_python(search.python(query) + (batch_python(search, new) if new else ""))
