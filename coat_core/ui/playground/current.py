"""The visitor's drawing. The address holds it, unless it comes from an upload: then only the session does."""

import streamlit as st

from coat_core.experiments.playground import Drawing
from coat_core.experiments.playground.link import PARAMETERS, from_words, to_words
from coat_core.ui.links import linked_words, set_linked_words
from coat_core.ui.text import alert

_PRIVATE = "_private_drawing"


def current_drawing() -> Drawing:
    """A wrong part of the link gets a note, and leaves the address."""
    words = {key: linked_words(key) for key in PARAMETERS}
    if _PRIVATE in st.session_state and not any(words.values()):
        return st.session_state[_PRIVATE]
    drawing, faults = from_words(words)
    if faults:
        alert(f"Part of this link is not valid here, so its default is used. {' '.join(faults)}", "warning")
        keep_drawing(drawing)
    return drawing


def keep_drawing(drawing: Drawing) -> None:
    st.session_state.pop(_PRIVATE, None)
    if drawing.private:
        st.session_state[_PRIVATE] = drawing
    words = {} if drawing.private else to_words(drawing)
    for key in PARAMETERS:
        set_linked_words(key, words.get(key, []))
