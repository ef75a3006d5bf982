"""Similar cases: which rows are like this one, and why?"""

import streamlit as st

from coat_core.errors import InputError
from coat_core.ui.edits import kept_only
from coat_core.ui.layout import controls, show_python
from coat_core.ui.links import linked
from coat_core.ui.measures import measure_picker, second_measure
from coat_core.ui.new_rows import choose_new_row
from coat_core.ui.selection import Data
from coat_core.ui.similar.results import show_all_answers, show_cases
from coat_core.ui.similar.search import Search, choose_filters
from coat_core.ui.state import current_selection
from coat_core.ui.text import alert, show_notes

MOST_CASES = 50

selection = current_selection()
with controls("similar", gap="xsmall"):
    query, new = choose_new_row(selection, "Cases like", st.container(horizontal=True, vertical_alignment="bottom"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure, rival = measure_picker(selection), None
        try:
            rival = second_measure(selection, measure)
        except InputError as refusal:
            alert(str(refusal), "warning")
        count = linked(st.number_input, "Cases", key="k", min_value=1, max_value=MOST_CASES, value=5, width=110)
        filters = choose_filters(selection)
        kept = kept_only(selection) if isinstance(selection, Data) else selection

if query is None:
    alert("Upload a file of new rows, with the same column names, to find the cases like each of them.", "info")
else:
    search = Search(selection, None if kept is selection else kept, filters, count)
    show_cases(search, query, measure, rival)
    if new:
        show_all_answers(search, new, measure)
    show_notes([*search.notes(measure), *selection.table.notes, *(new.rows.table.notes if new else [])])
    show_python(search.python(query, measure))
