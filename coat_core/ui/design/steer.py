"""Steer the advised measure: insist on a column, or leave one out, and see what that does on new rows."""

from dataclasses import replace

import streamlit as st

from coat_core.analysis.advice.result import Advice
from coat_core.errors import InputError
from coat_core.figures.bars import shares_figure
from coat_core.ui import state
from coat_core.ui.advice import advice_arguments, advice_code, advice_for
from coat_core.ui.cache import digest
from coat_core.ui.choices import compared_columns
from coat_core.ui.design.build import build_view
from coat_core.ui.design.columns import show_how_columns_count
from coat_core.ui.design.take_home import take_home
from coat_core.ui.layout import beside, chart, controls
from coat_core.ui.measures import ADVISED, offer_advice, picked
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside, finding
from coat_core.validation.candidates import FEWEST_TO_LEARN, MOST_INSISTED

_STEP = 5  # In percent.
_FIRST_SHARE = 25  # In percent: enough to change which rows are near, and to leave the other columns most of the say.


def steer_view(data: Data) -> None:
    insist: dict[str, float] = advice_arguments(data).get("insist", {})
    try:
        advice = advice_for(data)
    except InputError as refusal:
        if insist:
            alert(str(refusal))
            _list_changes(insist)
        else:  # The line under the title says why there is no advice to steer.
            build_view(data)
        return

    headline = st.container()
    result, panel = beside("steer", 420, 300)
    with panel, controls("steer", border=True):
        _choose_change(data, advice, insist)
        _list_changes(insist)
    with result:
        chart(shares_figure(advice.weights), "column-shares", advice.weights.rename_axis("column").reset_index())
    with headline:
        unsteered = advice_for(data, replace(state.current_choices().advice, insist={})) if insist else None
        finding(f"Compare rows {advice.words}. {_verdict(advice, unsteered)}")
        offer_advice()
    show_how_columns_count(data, picked(ADVISED))
    code = "measure = advice.measure\nprint(advice, advice.weights, cc.describe_measure(measure, cases))"
    take_home(data, replace(advice.measure, name=ADVISED), f"{advice_code(data)}\n{code}", can_keep=False)


def _verdict(advice: Advice, unsteered: Advice | None) -> str:
    scoring = advice.model.predictor_.scoring
    low, high = advice.interval
    score = scoring.quote_with_interval(advice.score, advice.interval)
    sentence = f"On new rows, that gives {score}" + ("." if advice.found else ", which is no better than guessing.")
    if unsteered is None:
        return sentence
    now, before = (scoring.format(each.score, 1) for each in (advice, unsteered))
    if now == before:
        return f"{sentence} Your changes cost nothing."
    effect = "raise" if advice.score > unsteered.score else "lower"
    doubt = ", which is within the margin of error" if low <= unsteered.score <= high else ""
    return f"{sentence} Your changes {effect} it from {before} to {now}{doubt}."


def _choose_change(data: Data, advice: Advice, insist: dict[str, float]) -> None:
    names = list(dict.fromkeys([*advice.weights.index, *insist]))
    key = digest(data.source.identity.key, sorted(compared_columns(data.cases)))
    st.markdown("**Steer the measure**")
    name = st.selectbox("Column", sorted(names, key=str.casefold), key=f"_steered:{key}", persist_state="session")
    others = {other: share for other, share in insist.items() if other != name}
    room = round(100 * (MOST_INSISTED - sum(others.values())))
    is_last = all(others.get(other) == 0 for other in names if other != name)
    can_insist = len(data.cases) >= FEWEST_TO_LEARN and room >= _STEP and not is_last

    slider = f"_least_share:{key}"
    label = "Its least share of the distance"
    most = round(100 * MOST_INSISTED)
    st.slider(label, _STEP, most, _FIRST_SHARE, _STEP, "%d%%", key=slider, disabled=not can_insist)
    with st.container(horizontal=True):
        st.button("Insist on it", on_click=_insist, args=(name, slider, room), type="primary", disabled=not can_insist)
        st.button("Leave it out", on_click=_steer, args=({name: 0.0},), disabled=is_last)
    if len(data.cases) < FEWEST_TO_LEARN:
        aside(f"A share is set in a learned measure, and learning one takes {FEWEST_TO_LEARN} rows.")
    elif not insist:
        aside("The rest is then learned again, and every page uses the result.")


def _list_changes(insist: dict[str, float]) -> None:
    for name, share in insist.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{name}: at least {share:.0%}" if share else f"{name}: left out", width="stretch")
            key = f"undo-{digest(name)}"
            st.button("Undo", key, on_click=_steer, args=({name: None},), icon=":material/undo:", type="tertiary")


def _insist(name: str, slider: str, room: int) -> None:
    """`room` is what the other columns' shares leave, in percent."""
    wanted = st.session_state[slider]
    _steer({name: min(wanted, room) / 100})
    if wanted > room:
        state.visit().notices = [f"The shares can add up to {MOST_INSISTED:.0%}, so {name!r} gets at least {room}%."]


def _steer(changes: dict[str, float | None]) -> None:
    """None undoes a column's change. The steered measure becomes the current one."""
    choices = state.current_choices()
    insist = {name: share for name, share in {**choices.advice.insist, **changes}.items() if share is not None}
    state.choose(replace(choices, advice=replace(choices.advice, insist=insist), measure=None))
