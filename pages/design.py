"""Design: learn a better measure or build one by hand, and take it home."""

import streamlit as st

from coat_core.ui.design.build import build_view
from coat_core.ui.design.files import files_view
from coat_core.ui.design.learn import learn_view
from coat_core.ui.layout import controls
from coat_core.ui.links import linked
from coat_core.ui.state import current_data

VIEWS = {"Learn": learn_view, "Build": build_view, "Save or load": files_view}

with controls("way"):
    way = linked(
        st.segmented_control,
        "Learn a measure from your table, build one by hand, or save and load one",
        key="way",
        options=list(VIEWS),
        default="Learn",
        required=True,
        label_visibility="collapsed",
    )
VIEWS[way](current_data())
