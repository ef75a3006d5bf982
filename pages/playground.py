"""Playground: drag the cases, bend the measure, and watch Γ move."""

import json

import streamlit as st

from coat_core.experiments.playground import read_link, write_link
from coat_core.ui.layout import controls, download, hide_subject, show_python
from coat_core.ui.playground import assets, table
from coat_core.ui.playground.canvas import canvas
from coat_core.ui.playground.current import current_drawing, keep_drawing
from coat_core.ui.playground.offline import playground_html
from coat_core.ui.text import aside

hide_subject()
with st.container():  # A note on the link must not move the canvas to another place, where it would start afresh.
    drawing = current_drawing()
link = write_link(drawing)
canvas(
    "playground",
    {"settings": json.dumps(assets.settings()), "link": link},
    on_edit=lambda edit: keep_drawing(read_link(edit["link"])),
)
with controls("playground"):
    with st.container(horizontal=True):
        table.column_picker()
        table.send_button(drawing)
        about = "One file with this drawing. It works offline, and on a course site with no server."
        download("Download as HTML", "playground.html", lambda: playground_html(drawing), help=about)
    table.show_what_happened(drawing)
    aside(assets.ABOUT)
show_python(
    "from coat_core.experiments.playground import lowest_gamma, read_link\n\n"
    f"drawing = read_link({link!r})\n"
    "counts = drawing.complexity()  # .gamma, .bound, .gamma_cls, .gamma_max, .rate and .per_case\n"
    "nearest_is_right = drawing.nearest_score()\n"
    "added = drawing.added_inversions([[5, 5]])  # The paper's rule predicts the class with the fewest.\n"
    "descended = lowest_gamma(drawing)"
)
