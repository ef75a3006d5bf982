"""Lesson: what Γ counts, in short steps on a few cases that the reader can change."""

from typing import Any

import numpy as np
import streamlit as st

from coat_core.errors import InputError
from coat_core.experiments.lesson import explore_lesson, lettered_anchor
from coat_core.figures.lesson import EMPTY_SPOT, plane_figure
from coat_core.ui.interaction import beside, on_point, steer, steered
from coat_core.ui.layout import chart, controls, presenting
from coat_core.ui.lesson.cases import build_cases, edit_cases, is_built, keep_cases, move_case, own_cases, undo_build
from coat_core.ui.lesson.steps import STEPS
from coat_core.ui.text import alert, aside, finding, say


def go_to(number: int) -> None:
    undo_build()
    steer("step", number)


def clicked(point: dict[str, Any]) -> None:
    if (case := int(np.ravel(point["customdata"])[0])) != EMPTY_SPOT:
        steer("case", cases.index[case])
    elif step.places_new_case:
        steer("x", float(point["x"]))
        steer("y", float(point["y"]))
    else:
        move_case(cases, letter, point["x"], point["y"])


own, numbers = own_cases(), range(1, len(STEPS) + 1)
with st.container(horizontal=True, vertical_alignment="center"):  # A presenter needs these too.
    back = st.container(width="content")
    options: dict[str, Any] = {"options": numbers, "default": 1, "required": True, "label_visibility": "collapsed"}
    number = steered(st.segmented_control, "Step", key="step", on_change=undo_build, **options)
    back.button("Back", on_click=go_to, args=(number - 1,), disabled=number == numbers[0])
    st.button("Next", on_click=go_to, args=(number + 1,), disabled=number == numbers[-1], type="primary")
step = STEPS[number - 1]
cases = step.cases() if own is None else own

st.subheader(step.title, anchor=False)
say(step.text)
headline = st.container()
if step.build and is_built():
    st.button("Back to the cases before", on_click=undo_build, icon=":material/undo:")
elif step.build and not (built := step.build[1](cases)).equals(cases):
    st.button(step.build[0], on_click=build_cases, args=(built,), icon=":material/construction:")
left, middle, right = beside("lesson", 370, 330, 250)
settings = controls("lesson", horizontal=True, vertical_alignment="bottom")
with right, controls("lesson-cases"):
    edit_cases(cases)
    st.button("Start again", on_click=keep_cases, args=(None,), disabled=own is None, icon=":material/restart_alt:")

with settings:
    letters = cases.index.tolist()
    letter = (
        letters[0] if step.places_new_case else steered(st.selectbox, "Anchor", key="case", options=letters, width=120)
    )
    try:
        explorer = explore_lesson(cases)
    except InputError:
        with headline:
            alert(
                "A triple needs two cases of one class and one of another, or numbers. Change an outcome in the table."
            )
        st.stop()
    anchor = lettered_anchor(explorer.base, letter)
    invitation = "Put the new case at" if step.places_new_case else f"Move {letter} to"
    plane = plane_figure(explorer.base, None if step.places_new_case else anchor.case, invitation=invitation)
    shown = step.show(explorer, anchor, plane)

if presenting():
    for figure in (plane, shown.chart):
        figure.update_layout(height=560)
with headline:
    finding(shown.finding)
with left:
    chart(plane, "plane", cases.reset_index(), **on_point("plane", clicked))
with middle:
    chart(shown.chart, "step-chart", shown.data)
if shown.table is not None:
    st.dataframe(shown.table, hide_index=True)
with controls("lesson-help"):
    clicks = "Click a case to make it the anchor, and an empty spot to move the anchor there."
    aside(
        f"{'Click an empty spot to put the new case there.' if step.places_new_case else clicks} In the table you can "
        "move, relabel, add and delete cases; outcomes that are all numbers count as numbers. The link holds your "
        "cases. Γ, its two theorems and the prediction rule are by Badra, Lesot, Barakat and Marsala (2022)."
    )
