"""Orders, cycles and places on the Data page: those in use, each with its undo, and the control that sets one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.cases.labels import label_of
from coat_core.cases.meanings import CALENDAR_PERIODS, Cycle, Meaning, Order, Place
from coat_core.cases.noticed_meanings import settle_meanings
from coat_core.errors import InputError
from coat_core.ui import state
from coat_core.ui.cache import digest
from coat_core.ui.choices import MOST_CLASSES
from coat_core.ui.design.categories import choose_order
from coat_core.ui.layout import controls
from coat_core.ui.selection import Selection
from coat_core.ui.text import aside, say

_PLACE = "location"
_USUAL_PERIODS = (7, 12, 24, 60, 360, 365)  # Weekdays, months, hours, minutes, bearings and days of the year.


def show_meanings(selection: Selection) -> None:
    meanings = selection.cases.meanings
    undone = [name for name, meaning in _chosen().items() if meaning is None and name not in meanings]
    for name, meaning in meanings.items():
        is_noticed = name in meanings.noticed
        with st.container(horizontal=True, vertical_alignment="center"):
            say(meaning.describe(name) + (" This was noticed in the table." if is_noticed else ""))
            _button("Undo", name, _undo_noticed if is_noticed else _forget, ":material/undo:")
    for name in undone:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"You undid the meaning that was noticed for {name!r}.")
            _button("Bring it back", name, _forget, ":material/redo:")


def choose_meaning(selection: Selection, name: str) -> None:
    """The control that gives a feature a meaning. Nothing changes until its button is pressed."""
    if name not in selection.X or not (kinds := _kinds_for(selection, name)):
        return
    key = digest(selection.source.scope.key, name)
    with st.expander("Say what it means", icon=":material/lightbulb:"):
        kind = st.selectbox("It is", kinds, key=f"_meaning:{key}")
        try:
            title, meaning = _edit(selection, name, kind, key)
        except InputError as refusal:
            aside(str(refusal))
            return
        st.button("Use this meaning", on_click=_set, args=(title, meaning), type="primary")


def _kinds_for(selection: Selection, name: str) -> list[str]:
    kind = selection.table.kinds[name]
    if kind == "date":
        return [f"A time of {period}" for period in CALENDAR_PERIODS]
    if kind == "numeric":
        return ["A cycle", "A latitude", "A longitude"] if _other_numbers(selection, name) else ["A cycle"]
    is_short = kind == "categorical" and 2 < selection.X[name].nunique() <= MOST_CLASSES["ordered"]
    return ["An order", "A cycle"] if is_short else []


def _edit(selection: Selection, name: str, kind: str, key: str) -> tuple[str, Meaning]:
    """Draw the settings of one kind of meaning, and return the meaning with the name that it goes by."""
    cells = selection.X[name]
    if kind.startswith("A time of"):
        period = kind.split()[-1]
        aside("The date also goes on counting as a date.")
        return f"{name} (time of {period})", Cycle(period, of=name)
    if kind in ("A latitude", "A longitude"):
        is_latitude = kind == "A latitude"
        label = "Its longitude" if is_latitude else "Its latitude"
        other = st.selectbox(label, _other_numbers(selection, name), key=f"_other_degrees:{key}")
        return _name_for_place(selection, {name, other}), Place(name, other) if is_latitude else Place(other, name)
    if selection.table.kinds[name] == "numeric":
        about = "Such as 24 for hours, 12 for months or 360 for bearings."
        turn = st.number_input("One whole turn", 0.0, None, _likely_period(cells), 1.0, "%g", f"_turn:{key}", about)
        return name, Cycle(turn)
    known = getattr(selection.cases.meanings.get(name), "labels", None)
    labels = choose_order([label_of(label) for label in cells.dropna().unique()], known, f"_steps:{key}")
    return name, Order(labels) if kind == "An order" else Cycle(labels)


def _other_numbers(selection: Selection, name: str) -> list[str]:
    return [other for other in selection.X if other != name and selection.table.kinds.get(other) == "numeric"]


def _likely_period(cells: pd.Series) -> float:
    span = float(np.nan_to_num(cells.max() - cells.min()))
    return float(next((period for period in _USUAL_PERIODS if period >= span), np.ceil(span)))


def _name_for_place(selection: Selection, columns: set[str]) -> str:
    """A place that has one of these columns already is replaced."""
    meanings = selection.cases.meanings
    for name, meaning in meanings.items():
        if isinstance(meaning, Place) and columns & set(meaning.sources(name)):
            return str(name)
    names = [_PLACE, *(f"{_PLACE} {number}" for number in range(2, selection.table.frame.shape[1] + 2))]
    return next(name for name in names if name not in meanings and name not in selection.table.frame)


def _button(label: str, name: str, change: Callable[[str], None], icon: str) -> None:
    with controls(f"meaning-{digest(name)}", width="content"):
        st.button(label, f"meaning-{digest(label, name)}", on_click=change, args=(name,), icon=icon, type="tertiary")


def _chosen() -> dict[str, Meaning | None]:
    return dict(state.current_choices().meanings or {})


def _set(name: str, meaning: Meaning | None) -> None:
    """None undoes a noticed meaning. One that the column cannot have changes nothing, and the page says why."""
    selection = state.current_selection()
    meanings = selection.cases.meanings
    in_use = dict(meanings.without(meanings.noticed))
    try:
        if meaning is not None:
            settle_meanings(selection.X, in_use | {name: meaning})
    except InputError as refusal:
        state.visit().notices = [str(refusal)]
        return
    state.choose(replace(state.current_choices(), meanings=_chosen() | {name: meaning}))


def _undo_noticed(name: str) -> None:
    _set(name, None)


def _forget(name: str) -> None:
    kept = {other: meaning for other, meaning in _chosen().items() if other != name}
    state.choose(replace(state.current_choices(), meanings=kept or None))
