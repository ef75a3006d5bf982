"""Lesson: what Γ counts, in short steps on a few cases that the reader can change."""

import streamlit as st

from coat_core.errors import InputError
from coat_core.experiments.lesson import explore_lesson, lettered_anchor
from coat_core.ui.layout import beside, chart, controls, download_csv, presenting, switch
from coat_core.ui.lesson.cases import edit_cases, step_cases, swap_buttons
from coat_core.ui.lesson.plane import show_plane
from coat_core.ui.lesson.steps import STEPS, Shown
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


def show_step(anchor: str) -> Shown | None:
    """Draw the step's finding, controls and chart, unless the cases have no triple to count."""
    try:
        explorer = explore_lesson(cases.shown)
    except InputError:
        with result:
            alert("A triple needs two cases of one class and one of another, or numbers. Relabel or add a case.")
        return None
    with settings:
        shown = step.show(explorer, lettered_anchor(explorer, anchor))
    with result:
        finding(shown.finding)
        if not presenting():  # A projector needs the room for the chart.
            say(step.text)
        chart(shown.chart, "step-chart", shown.data, height="stretch")
        if shown.table is not None:
            st.table(shown.table, border="horizontal")
    return shown


number = choose_step()
step = STEPS[number - 1]
cases = step_cases(number, step)
with st.container(horizontal=True, vertical_alignment="center", key="lesson-title"):
    st.subheader(step.title, anchor=False, width="content")
    with st.container(horizontal=True, key="lesson-swaps"):
        swap_buttons(cases)
        st.space("stretch")  # It keeps the row there while it has no button.
left, right = beside("lesson", 336, 270)
# The finding stands beside the canvas. Above it, each change in its length would move the cases under the pointer.
result = right.container(key="lesson-result")
if presenting():
    say(step.text)
settings = controls("lesson", horizontal=True, vertical_alignment="bottom")
letter = "A"
if not step.places_new_case:
    with settings:
        letter = linked(st.selectbox, "Anchor", key="case", options=cases.shown.index.tolist(), width=90)
step_shown = show_step(letter)
with left:
    show_plane(cases, letter, step_shown.pair if step_shown else None)
with controls("lesson-cases"):
    with st.expander("Type the cases in a table", icon=":material/table:"):
        aside("Here an outcome can be any word. Outcomes count as numbers if all of them are.")
        edit_cases(cases)
        download_csv("Cases (CSV)", cases.shown.reset_index(), "plane", type="tertiary")
    aside(
        "The link holds your cases. Γ, its two theorems and the prediction rule are by Badra, Lesot, Barakat and "
        "Marsala (2022)."
    )
