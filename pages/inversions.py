"""Inversions: where does this table break under a measure?"""

import pandas as pd
import streamlit as st

from coat_core.errors import InputError
from coat_core.figures.inversions import horizon_figure
from coat_core.ui.inversions import explorer, spots
from coat_core.ui.inversions.anchor import show_anchor
from coat_core.ui.layout import beside, chart, controls, show_python, switch
from coat_core.ui.measures import PICKER_WIDTH, measure_picker, option_label, second_measure
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, finding, say, show_notes

data = current_data()
headline = st.container()
with controls("inversions", horizontal=True, vertical_alignment="bottom"):
    measure = measure_picker(data)
    versus_slot = st.container(width=PICKER_WIDTH)
    colour = switch("Colour by", "colour", ["Outcome", "Rate"])
    anchor_slot = st.container(width=115)

with headline:
    views = [explorer.view_of(data, measure)]
    try:
        with versus_slot:
            versus = second_measure(data, measure)
        views += [explorer.view_of(data, versus)] if versus else []
    except InputError as refusal:
        alert(f"The second measure cannot be used. {refusal}", "warning")
    finding(explorer.headline(views))
    if sampled := data.sample_note(explorer.most_rows(data)):
        aside(f"{sampled} Every number on this page is the sample's.")
with anchor_slot:
    anchor = explorer.anchor_input(views[0])

weak = spots.choose_spot(views[0])
lit = weak.lit(views[0]) if weak else None
lassoed = None

keys = ["", "-2"][: len(views)]
panels = beside("maps", 420, 420) if len(views) == 2 else beside("maps", 470, 370)
for view, panel, key in zip(views, panels, keys, strict=False):
    with panel:
        if len(views) == 2:
            finding(f"Under {view.measure.words}")
        drawn = explorer.show_map(view, views, anchor, colour == "Rate", lit, f"map{key}:{weak.chosen if weak else 0}")
        lassoed = lassoed if drawn is None else drawn
with panels[1] if len(views) == 1 else st.container():
    if weak and lassoed is not None:
        spots.describe_lasso(views[0], weak, lassoed)
    only = lit if lassoed is None else lassoed
    explorer.show_rows(views, anchor, 460 if len(views) == 1 and lassoed is None else 320, only)
    if weak and weak.chosen and lassoed is None:
        spots.offer_rows(views[0], weak)
say(
    "Γ counts inversions: the times that a row is at least as near to an anchor as another, yet less like it in "
    "outcome. The rate is ours: their share, where 0.5 is chance."
)

show_anchor(views, anchor)

if weak:
    spots.show_errors(weak)

st.subheader("Where the inversions are", anchor=False)
panels = beside("breakdown", 400, 400)
for view, panel, key in zip(views, panels, keys, strict=False):
    with panel:
        explorer.show_outcome_chart(view, views, key)
with panels[1] if len(views) == 1 else st.container():
    aside("The rate among each row's nearest others only. Low on the left means that the neighbours are right.")
    curves = {view.measure.name: view.breakdown().horizons for view in views}
    figure = horizon_figure({option_label(name): curve for name, curve in curves.items()})
    chart(figure, "horizons", lambda: pd.concat(curves, names=["measure"]).reset_index(0))

show_notes([*data.notes, *(note for view in views for note in view.explorer.notes)], "on this table")
code = explorer.explorer_code(views[0], anchor, f"{weak.code}\nprint(spots)\n" if weak else "")
show_python(code)
