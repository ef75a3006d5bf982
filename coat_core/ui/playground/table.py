"""The playground's two ties to the current table: two of its columns come in, and the drawing goes out as a table."""

import streamlit as st

from coat_core.errors import InputError
from coat_core.experiments.playground import Drawing, two_columns
from coat_core.experiments.playground.presets import number_columns
from coat_core.tables.export import to_csv
from coat_core.ui import state
from coat_core.ui.layout import link_to
from coat_core.ui.playground.current import keep_drawing
from coat_core.ui.selection import Data, Upload
from coat_core.ui.text import alert, aside

_FILE = "drawing.csv"
_NOTES = "_playground_notes"
_REFUSAL = "_playground_refusal"
_SENT = "_playground_sent"
_PAGES = {"rank": "Which measure fits it?", "hardness": "How hard is it?", "hcbr": "Can HCBR classify it?"}


def column_picker() -> None:
    with st.popover("Start from my table", icon=":material/table:"):
        try:
            data = state.current_data()
        except InputError as refusal:
            aside(str(refusal))
            return
        names = number_columns(data.cases)
        if len(names) < 2:
            aside(f"This needs two columns of numbers, and {data.table.name} has fewer. Choose a table in the sidebar.")
            return
        aside(f"Two columns of {data.table.name}, coloured by {data.target!r}. The sidebar has other tables.")
        x = st.selectbox("Across", names, key=f"_across:{data.scope.key}")
        y = st.selectbox("Up", [name for name in names if name != x], key=f"_up:{data.scope.key}")
        st.button("Draw them", on_click=_draw_columns, args=(data, x, y), type="primary")


def send_button(drawing: Drawing) -> None:
    codes = [code for _, _, code in drawing.cases]
    has_a_triple = 1 < len(set(codes)) < len(codes)
    about = "The cases become the current table, so that the other pages can be asked about them."
    if st.button("Use as my table", icon=":material/send:", disabled=not has_a_triple, help=about):
        state.offer_upload(Upload(_FILE, to_csv(drawing.frame).encode()))
        state.read_waiting_upload()
        state.set_role("target", drawing.frame.columns[-1])
        state.set_features(drawing.frame.columns[:2])
        st.session_state[_SENT] = drawing.cases, state.current_source()
        st.rerun()


def show_what_happened(drawing: Drawing) -> None:
    """Say how the columns were changed to fit, and where the drawing went, for as long as that is true."""
    if refusal := st.session_state.pop(_REFUSAL, None):
        alert(refusal, "warning")
    cases, notes = st.session_state.get(_NOTES, (None, ""))
    if cases == drawing.cases:
        alert(notes, "info")
    cases, source = st.session_state.get(_SENT, (None, None))
    if cases == drawing.cases and source is state.current_source():
        alert(f"The drawing is now the current table, {_FILE}. The other pages choose their own measure.", "info")
        with st.container(horizontal=True):
            for page, question in _PAGES.items():
                link_to(page, question)


def _draw_columns(data: Data, x: str, y: str) -> None:
    try:
        drawing, notes = two_columns(data.cases, x, y)
    except InputError as refusal:
        st.session_state[_REFUSAL] = str(refusal)
        return
    if data.scope.private:
        notes.append("These cases come from an upload, so they stay out of the link.")
    st.session_state[_NOTES] = drawing.cases, " ".join([f"This drawing is from {data.table.name}.", *notes])
    keep_drawing(drawing.changed(private=data.scope.private))
