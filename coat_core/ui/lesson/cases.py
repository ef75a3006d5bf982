"""The lesson's cases: kept in the address, edited in a table, or built by a button."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.errors import InputError
from coat_core.experiments.lesson import (
    BLUE,
    OUTCOME_PATTERN,
    SIDE,
    cases_from_text,
    cases_to_text,
    lesson_cases,
)
from coat_core.ui.links import linked_words, set_linked_words, wrong_in_link
from coat_core.ui.text import alert

_KEY = "cases"
_KEPT, _BEFORE_BUILD, _EDITOR = "_lesson_cases", "_lesson_before_build", "_lesson_editor"


def own_cases() -> pd.DataFrame | None:
    """The cases in the address, or those that the reader had before visiting another page."""
    text = next(iter(linked_words(_KEY)), None)
    try:
        cases = None if text is None else cases_from_text(text)
    except InputError:
        wrong_in_link(_KEY, str(text))
        cases = None
    _store(cases)
    return cases


def keep_cases(cases: pd.DataFrame | None) -> None:
    """These are now the reader's cases, in every step. None goes back to each step's own."""
    st.session_state.pop(_BEFORE_BUILD, None)
    _store(cases)


def build_cases(cases: pd.DataFrame) -> None:
    """Show these cases until the reader leaves the step, unless they edit them."""
    st.session_state.setdefault(_BEFORE_BUILD, st.session_state.get(_KEPT))
    _store(cases)


def is_built() -> bool:
    return _BEFORE_BUILD in st.session_state


def undo_build() -> None:
    if is_built():
        before = st.session_state[_BEFORE_BUILD]
        keep_cases(before and cases_from_text(before))


def move_case(cases: pd.DataFrame, letter: str, x: float, y: float) -> None:
    moved = cases.copy()
    moved.loc[letter, ["x", "y"]] = [x, y]
    keep_cases(moved)


def edit_cases(cases: pd.DataFrame) -> None:
    """The table. An edit becomes the reader's cases, unless it is refused."""
    text = cases_to_text(cases)
    version, start, gives = st.session_state.get(_EDITOR, (0, cases, None))
    if gives != text or len(start) != len(cases) or f"editor:{version}" not in st.session_state:
        version, start = version + 1, cases  # An editor keeps its edits until it gets a new key.
    st.session_state[_EDITOR] = version, start, text
    key = f"editor:{version}"
    place: dict[str, Any] = {"min_value": 0.0, "max_value": SIDE, "default": SIDE / 2, "required": True}

    def edited() -> None:
        with suppress(InputError):
            keep_cases(changed := _with_edits(start, st.session_state[key]))
            st.session_state[_EDITOR] = version, start, cases_to_text(changed)

    columns = {
        "case": st.column_config.TextColumn("Case", disabled=True, width=44),
        "x": st.column_config.NumberColumn(width=40, **place),
        "y": st.column_config.NumberColumn(width=40, **place),
        "outcome": st.column_config.TextColumn(
            "Outcome", default=BLUE, required=True, validate=OUTCOME_PATTERN, width=76
        ),
    }
    table = start.reset_index()
    st.data_editor(table, key=key, on_change=edited, num_rows="dynamic", hide_index=True, column_config=columns)
    try:
        _with_edits(start, st.session_state[key])
    except InputError as refusal:
        alert(f"{refusal} The charts show the cases as they were.", "warning")


def _with_edits(start: pd.DataFrame, edits: dict[str, Any]) -> pd.DataFrame:
    rows = [row | edits["edited_rows"].get(place, {}) for place, row in enumerate(start.to_dict("records"))]
    kept = [row for place, row in enumerate(rows) if place not in edits["deleted_rows"]]
    return lesson_cases([row.get(name) for name in start.columns] for row in [*kept, *edits["added_rows"]])


def _store(cases: pd.DataFrame | None) -> None:
    text = st.session_state[_KEPT] = None if cases is None else cases_to_text(cases)
    set_linked_words(_KEY, [] if text is None else [text])
