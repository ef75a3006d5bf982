"""Hardness: how hard is this table, and why?"""

import streamlit as st

from coat_core.ui.hardness.one_table import show_distances, show_profile
from coat_core.ui.hardness.tables import show_comparison
from coat_core.ui.layout import controls, switch

VIEWS = {"This table": show_profile, "By distance": show_distances, "Compare tables": show_comparison}

headline = st.container(gap="xsmall")
bar = controls("hardness", horizontal=True, vertical_alignment="bottom")
with bar:
    view = switch("View", "view", VIEWS, width=340)
VIEWS[view](headline, bar)
