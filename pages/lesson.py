"""Lesson: what Γ counts, in short steps on a few cases that the reader can change."""

from typing import Any

import numpy as np
import streamlit as st

from coat_core.analysis.explorer import Explorer
from coat_core.errors import InputError
from coat_core.experiments.lesson import explore_lesson, lettered_anchor
from coat_core.figures.lesson import EMPTY_SPOT, plane_figure
from coat_core.ui.interaction import on_point
from coat_core.ui.layout import beside, chart, controls, switch
from coat_core.ui.lesson.cases import edit_cases, step_cases, swap_buttons
from coat_core.ui.lesson.steps import STEPS
from coat_core.ui.links import linked, steer
from coat_core.ui.text import alert, aside, finding, say


def choose_step() -> int:
    """These controls stay in presentation mode."""
    numbers = range(1, len(STEPS) + 1)
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-steps"):
        back = st.container(width="content")
        number = switch("Step", "step", numbers, label_visibility="collapsed")
        back.button("Back", on_click=steer, args=("step", number - 1), disabled=number == numbers[0])
        st.button("Next", on_click=steer, args=("step", number + 1), disabled=number == numbers[-1], type="primary")
    return number


def show_step(explorer: Explorer) -> None:
    letters = cases.shown.index.tolist()

    def clicked(point: dict[str, Any]) -> None:
        if (case := int(np.ravel(point["customdata"])[0])) != EMPTY_SPOT:
            steer("case", letters[case])
        elif step.places_new_case:
            steer("x", float(point["x"]))
            steer("y", float(point["y"]))
        else:
            cases.move(letter, point["x"], point["y"])

    with settings:
        letter = "A" if step.places_new_case else linked(st.selectbox, "Anchor", key="case", options=letters, width=90)
        anchor = lettered_anchor(explorer, letter)
        invitation = "Put the new case at" if step.places_new_case else f"Move {letter} to"
        plane = plane_figure(explorer.base, None if step.places_new_case else anchor.case, invitation=invitation)
        shown = step.show(explorer, anchor, plane)
    with headline:
        finding(shown.finding)
    with left:
        chart(plane, "plane", cases.shown.reset_index(), height="stretch", **on_point("plane", clicked))
    with middle:
        chart(shown.chart, "step-chart", shown.data, height="stretch")
    if shown.table is not None:
        st.dataframe(shown.table, hide_index=True)


number = choose_step()
step = STEPS[number - 1]
cases = step_cases(number, step)
with st.container(horizontal=True, vertical_alignment="center", key="lesson-title"):
    st.subheader(step.title, anchor=False, width="content")
    swap_buttons(cases)
headline = st.container()
left, middle, right = beside("lesson", 320, 255, 262)
with right, controls("lesson-cases"):
    edit_cases(cases)
say(step.text)
settings = controls("lesson", horizontal=True, vertical_alignment="bottom")
try:
    explored = explore_lesson(cases.shown)
except InputError:
    with headline:
        alert("A triple needs two cases of one class and one of another, or numbers. Change an outcome in the table.")
else:
    show_step(explored)
with controls("lesson-help"):
    clicks = "Click a case to make it the anchor, and an empty spot to move the anchor there."
    aside(
        f"{'Click an empty spot to put the new case there.' if step.places_new_case else clicks} In the table you can "
        "move, relabel, add and delete cases. Outcomes count as numbers if all of them are. The link holds your "
        "cases. Γ, its two theorems and the prediction rule are by Badra, Lesot, Barakat and Marsala (2022)."
    )
