"""Similar cases: which rows are like this one, and why?"""

import streamlit as st

from coat_core.errors import InputError
from coat_core.ui.layout import controls, show_python, switch
from coat_core.ui.links import linked
from coat_core.ui.measures import measure_picker, second_measure
from coat_core.ui.new_rows import NewTable, kept_only, type_row, upload_rows
from coat_core.ui.selection import Data
from coat_core.ui.similar.results import show_all_answers, show_cases
from coat_core.ui.similar.search import Query, Search, choose_filters, pick_row
from coat_core.ui.state import current_selection
from coat_core.ui.text import alert, show_notes

SOURCES = ("Pick a row", "Type a row", "Upload rows")
MOST_CASES = 50

selection = current_selection()
new: NewTable | None = None
query: Query | None = None
with controls("similar", gap="xsmall"):
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        source = switch("Cases like", "new", SOURCES)
        if source == "Pick a row":
            query = pick_row(selection)
    if source == "Type a row":
        typed = type_row(selection)
        query = Query("Yours", typed.cells, typed.code, selection.scope.narrowed(private=True))
    elif source == "Upload rows" and (new := upload_rows(selection)):
        frame = new.rows.table.frame
        with bar:
            limits = {"min_value": 1, "max_value": len(frame), "value": 1}
            number = linked(st.number_input, "New row", key="new_row", scope=new.scope, width=110, **limits)
        code = f"cc.read_table({new.rows.table.name!r}, like=table).frame"
        query = Query(f"New {number:,}", frame.iloc[[number - 1]], f"{code}.iloc[[{number - 1}]]", new.scope)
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
    alert("Upload a file of new rows to find the cases like each of them.", "info")
else:
    search = Search(selection, None if kept is selection else kept, filters, count)
    show_cases(search, query, measure, rival)
    if new:
        show_all_answers(search, Query("", frame, code, new.scope), new.rows.table, measure)
    show_notes([*search.notes(measure), *selection.table.notes, *(new.rows.table.notes if new else [])])
    show_python(search.python(query, measure))
