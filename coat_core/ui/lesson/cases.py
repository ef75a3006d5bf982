"""The lesson's cases, and the table that edits them.

The student's cases go with them from step to step, as `cases` in the address. A step that brings or builds its own
keeps them apart, as `cases4` for step 4, so the student's are never overwritten.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.errors import InputError
from coat_core.experiments.lesson import BLUE, SIDE, cases_from_text, cases_to_text, lesson_cases, starting_cases
from coat_core.ui.lesson.steps import Step
from coat_core.ui.links import linked_words, set_linked_words, steer, wrong_in_link
from coat_core.ui.text import alert

_STUDENTS = "cases"
_EDITOR = "_lesson_editor"
_LETTER_CHOICES = ("case", "intruder", "displaced")


@dataclass(frozen=True, eq=False)
class StepCases:
    """The cases of one step. `students` and `changed` are None until the student has made some."""

    step: Step
    step_key: str
    students: pd.DataFrame | None
    changed: pd.DataFrame | None

    @property
    def are_the_steps(self) -> bool:
        return self.changed is not None or self.step.cases is not None

    @property
    def shown(self) -> pd.DataFrame:
        if self.changed is not None:
            return self.changed
        if self.step.cases is not None:
            return self.step.cases()
        return starting_cases() if self.students is None else self.students

    def keep(self, cases: pd.DataFrame | None) -> None:
        """Replace the cases that are shown. None starts again."""
        _write(self.step_key if self.are_the_steps else _STUDENTS, cases)


def step_cases(number: int, step: Step) -> StepCases:
    key = f"{_STUDENTS}{number}"
    return StepCases(step, key, _read(_STUDENTS), _read(key))


def swap_buttons(cases: StepCases) -> None:
    """Buttons that show other cases: in this step only, or the starting ones in all steps."""
    step = cases.step
    if step.build and not (built := step.build[1](cases.shown)).equals(cases.shown):
        st.button(step.build[0], on_click=_write, args=(cases.step_key, built), icon=":material/construction:")
    if cases.changed is not None:
        label = "Back to this step's cases" if step.cases else "Back to your cases"
        st.button(label, on_click=_write, args=(cases.step_key, None), icon=":material/undo:")
    elif step.cases and cases.students is not None:
        about = "This step brought its own cases. Yours are kept, and return in the other steps."
        st.button("Try your cases", on_click=_write, args=(cases.step_key, cases.students), help=about)
    elif cases.students is not None:
        st.button("Start again", on_click=cases.keep, args=(None,), icon=":material/restart_alt:")


def edit_cases(cases: StepCases) -> None:
    """The table. An edit that is refused stays in it, with the reason, until it is put right."""
    shown, text = cases.shown, cases_to_text(cases.shown)
    version, start, gives = st.session_state.get(_EDITOR, (0, shown, None))
    if gives != text or len(start) != len(shown) or f"editor:{version}" not in st.session_state:
        version, start = version + 1, shown  # An editor keeps its edits until it gets a new key.
    st.session_state[_EDITOR] = version, start, text
    key = f"editor:{version}"

    def edited() -> None:
        with suppress(InputError):
            changed = lesson_cases(_typed_rows(start, st.session_state[key]))
            cases.keep(changed)
            st.session_state[_EDITOR] = version, start, cases_to_text(changed)
            if deleted := st.session_state[key]["deleted_rows"]:
                _follow_letters(dict(zip(start.index.delete(deleted), changed.index, strict=False)))

    # Every cell is free text, because the table would drop or clip a value that breaks its rules, and not say so.
    column = st.column_config.TextColumn
    columns = {
        "case": column("Case", disabled=True, width=44),
        "x": column(default=f"{SIDE / 2:g}", width=40),
        "y": column(default=f"{SIDE / 2:g}", width=40),
        "outcome": column("Outcome", default=BLUE, width=88),
    }
    message = st.container()
    table = start.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.12g}").reset_index()
    st.data_editor(
        table, key=key, on_change=edited, num_rows="dynamic", hide_index=True, width=300, column_config=columns
    )
    with message:
        _explain(_typed_rows(start, st.session_state[key]))


def _typed_rows(start: pd.DataFrame, edits: dict[str, Any]) -> list[list[Any]]:
    rows = [row | edits["edited_rows"].get(place, {}) for place, row in enumerate(start.to_dict("records"))]
    kept = [row for place, row in enumerate(rows) if place not in edits["deleted_rows"]]
    return [[row.get(name) for name in start.columns] for row in [*kept, *edits["added_rows"]]]


def _explain(typed: list[list[Any]]) -> None:
    """Say why the table was refused, or which outcomes are not read as they were typed."""
    try:
        outcomes = lesson_cases(typed)["outcome"]
    except InputError as refusal:
        alert(f"{refusal} The charts show the cases as they were.", "warning")
        return
    read_as = {row[2].strip(): outcome for row, outcome in zip(typed, outcomes, strict=True)}
    if changes := [f"{word!r} is read as {outcome!r}." for word, outcome in read_as.items() if word != outcome]:
        alert(" ".join(changes), "info")


def _follow_letters(new_letters: dict[str, str]) -> None:
    """Deleting a case gives the later ones new letters. A choice follows its case, or starts over if that is gone."""
    for key in _LETTER_CHOICES:
        if key in st.session_state:
            steer(key, new_letters.get(st.session_state[key], "A" if key == "case" else None))


def _read(key: str) -> pd.DataFrame | None:
    for text in linked_words(key)[-1:]:
        try:
            return cases_from_text(text)
        except InputError:
            wrong_in_link(key, text)
            _write(key, None)
    return None


def _write(key: str, cases: pd.DataFrame | None) -> None:
    set_linked_words(key, [] if cases is None else [cases_to_text(cases)])
