"""The new row of Predict and Similar cases: picked, typed or uploaded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.analysis.similar.listing import find_rows
from coat_core.errors import InputError, counted
from coat_core.model.new_rows import NewRows, read_new_rows
from coat_core.tables import Table
from coat_core.tables.display import cell_text, identifier_of
from coat_core.tables.reading import Reading
from coat_core.ui import state
from coat_core.ui.cache import Scope, computed, digest, scope_of
from coat_core.ui.interaction import controlled, take_files
from coat_core.ui.layout import switch
from coat_core.ui.links import linked, linked_words, set_linked_words, steer, wrong_in_link
from coat_core.ui.selection import Selection, Source, Upload
from coat_core.ui.text import aside, in_markdown

_MOST_FIELDS, _FIELDS_IN_VIEW, _MOST_OPTIONS = 64, 15, 500
_TYPICAL_FROM, _MOST_MATCHES = 3_000, 200
_SOURCES = ("Pick a row", "Type a row", "Upload rows")
_UNKNOWN = "(unknown)"
_PARSERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "number": (float, "a number such as 1234.5"),
    "date": (partial(pd.to_datetime, format="ISO8601"), "a date such as 2024-01-31"),
    "duration": (pd.Timedelta, "a duration such as 2 days 03:30:00"),
}


class NewRow(NamedTuple):
    """`cells` is a frame, which `code` gives from the table's `frame`. `label` is set for a row of that table.

    `origin` is the scope of the table or upload that it comes from.
    """

    name: str
    cells: pd.DataFrame
    code: str
    origin: Scope
    label: int | None = None

    @property
    def scope(self) -> Scope:
        return self.origin.narrowed(self.code)


class NewTable(NamedTuple):
    """Uploaded rows, whose frame `code` gives."""

    rows: NewRows
    code: str
    scope: Scope


@dataclass
class _Draft:
    """`typed` holds the text of each field that was changed, by column. An empty text is an unknown value."""

    typed: dict[str, str] = field(default_factory=dict)
    link_read: bool = False
    file: Upload | None = None


def choose_new_row(
    selection: Selection, label: str, bar: DeltaGenerator, saved: Reading | None = None
) -> tuple[NewRow | None, NewTable | None]:
    """Draw the controls, the small ones in `bar`. Return the row, if there is one yet, and its upload.

    A saved model gives its reading. It has no table to pick a row from.
    """
    with bar:
        if saved is None:
            source = switch(label, "new", _SOURCES, shared=True)
        else:
            source = switch(label, "new_for_model", _SOURCES[1:], scope=selection.scope)
        if source == "Pick a row":
            return _pick_row(selection), None
    if source == "Type a row":
        return _type_row(selection), None
    if (new := _upload_rows(selection, saved)) is None:
        return None, None
    frame = new.rows.table.frame
    number = _row_number(bar, "Row to explain", "new_row", new.scope, len(frame))
    return NewRow(f"new row {number:,}", frame.iloc[[number - 1]], f"{new.code}.iloc[[{number - 1}]]", new.scope), new


def _row_number(place: DeltaGenerator, label: str, key: str, scope: Scope, rows: int, first: int = 1) -> int:
    limits: dict[str, Any] = {"min_value": 1, "max_value": rows, "value": first}
    return int(linked(place.number_input, label, key=key, scope=scope, shared=True, width=110, **limits))


def _pick_row(selection: Selection) -> NewRow:
    """A row by its number, or by any identifier, label or text in it."""
    table, scope = selection.table, selection.source.rows_scope
    number_box, key = st.container(width=110), f"_find:{scope.key}"

    def go_to_first() -> None:
        if st.session_state[key].strip() and len(found := find_rows(table, st.session_state[key])):
            steer("row", int(found[0]) + 1)

    hint = "any label or text" if (name := identifier_of(table)) is None else str(name)
    if (text := st.text_input("Or search", key=key, placeholder=hint, on_change=go_to_first, width=140)).strip():
        matches = computed(_find, selection.source, text, doing="Searching", private=True)
        _offer_matches(table, matches, f"{key}:{digest(text)}")
    cases = selection.cases
    # With time, the first row has no past that could answer it.
    first = 1 if cases.structure.time is None else int(cases.rows[cases.structure.time.argmax()]) + 1
    number = _row_number(number_box, "Row", "row", scope, len(table.frame), first)
    label = int(table.frame.index[number - 1])
    return NewRow(f"row {number:,}", table.frame.loc[[label]], f"frame.loc[[{label}]]", selection.scope, label)


def _find(source: Source, text: str) -> np.ndarray:
    return find_rows(source.table, text)


def _offer_matches(table: Table, found: np.ndarray, key: str) -> None:
    if not len(found):
        aside("No cell holds this.")
    elif len(found) > 1:
        texts = [name for name, kind in table.kinds.items() if kind in ("identifier", "text")]

        def words(position: int) -> str:
            return f"Row {position + 1:,}" + (f": {str(table.frame[texts[0]].iloc[position])[:80]}" if texts else "")

        st.selectbox(
            counted(len(found), "match", "matches") + f", the first {_MOST_MATCHES}" * (len(found) > _MOST_MATCHES),
            found[:_MOST_MATCHES].tolist(),
            format_func=words,
            key=key,
            on_change=lambda: steer("row", st.session_state[key] + 1),
            width=220,
        )


def _type_row(selection: Selection) -> NewRow:
    """A field for each feature. It starts at the column's median or commonest value, and an empty one is unknown."""
    draft, X = state.draft("new rows", _Draft), selection.X
    offered = computed(_offered, selection, doing="Looking at the columns")
    shown = [name for name in X if offered[name]][:_MOST_FIELDS]
    scrolls = len(shown) > _FIELDS_IN_VIEW
    with st.container(height=200 if scrolls else "content", border=scrolls):
        fields = st.container(horizontal=True, gap="xsmall")
    for place, name in enumerate(X.columns[:_MOST_FIELDS], 1):
        if not selection.scope.private:
            _follow_link(draft, f"cell{place}", X[name], offered[name], selection.table.kinds[name])
    draft.link_read = True
    with fields:
        for name in shown:
            _field(selection, name, offered[name], draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Clear all", on_click=draft.typed.update, args=(dict.fromkeys(X, ""),), type="tertiary")
        st.button("Typical values", on_click=draft.typed.clear, type="tertiary")
        more = " Only the first columns have fields: to set the others, upload the row." * (len(shown) < X.shape[1])
        aside(f"Empty a field if its value is unknown.{more}")
    cells = {
        name: _value(draft.typed.get(name, next(iter(offered[name]), "")), X[name], selection.table.kinds[name])
        for name in X
    }
    return NewRow("your row", pd.DataFrame([cells]), repr(cells), selection.scope.narrowed(private=True))


def _upload_rows(selection: Selection, saved: Reading | None) -> NewTable | None:
    """The uploaded new rows, read as the table was, or None if there are none. A bad file raises an InputError."""
    draft = state.draft("new rows", _Draft)
    with st.container(horizontal=True, vertical_alignment="center", key="bring-rows"):
        take_files("Upload new rows", "new rows", partial(setattr, draft, "file"), label_visibility="collapsed")
        if (file := draft.file) is None:
            return None
        st.text(file.name)
        st.button("Remove", on_click=setattr, args=(draft, "file", None), icon=":material/close:", type="tertiary")
    rows = computed(_read, selection, file, saved and saved.record(), doing="Reading")
    code = f"cc.read_table({file.name!r}, like={'model.reading_' if saved else 'table'}, ragged='keep').frame"
    return NewTable(rows, code, scope_of([selection, file]))


def _read(selection: Selection, file: Upload, saved: dict[str, Any] | None) -> NewRows:
    like = selection.table if saved is None else Reading.from_record(saved)
    return read_new_rows(file.content, like, selection.X.columns, name=file.name)


def _offered(selection: Selection) -> dict[str, list[str]]:
    """Each column's typical value as text; for categories, the others follow. Empty if none can be typed."""
    some = selection.X.sample(min(len(selection.X), _TYPICAL_FROM), random_state=0)
    return {str(name): _texts(column.dropna(), selection.table.kinds[name]) for name, column in some.items()}


def _texts(present: pd.Series, kind: str) -> list[str]:
    if present.dtype.kind == "f":
        present = present[np.isfinite(present)]
    if kind == "vector" or not len(present):
        return []
    if kind == "text":
        return [str(present.iloc[0])]
    if isinstance(present.dtype, pd.CategoricalDtype):
        return [str(label) for label in present.value_counts().head(_MOST_OPTIONS).index]
    middle = present.sort_values().iloc[len(present) // 2]
    return [cell_text(middle)]


def _field(selection: Selection, name: str, offered: list[str], draft: _Draft) -> None:
    kind, text = selection.table.kinds[name], draft.typed.get(name, offered[0])
    draw = partial(
        controlled,
        label=in_markdown(name),
        key=f"_cell:{digest(selection.source.identity.key, name, kind)}",
        change=lambda new: draft.typed.update({name: "" if new == _UNKNOWN else new}),
        width="stretch" if kind == "text" else 160,
    )
    if kind != "text" and isinstance(selection.X[name].dtype, pd.CategoricalDtype):
        draw(st.selectbox, shows=text or _UNKNOWN, options=dict.fromkeys([*offered, text or _UNKNOWN, _UNKNOWN]))
    else:
        draw(st.text_input, shows=text, placeholder="unknown")


def _follow_link(draft: _Draft, key: str, column: pd.Series, offered: list[str], kind: str) -> None:
    name = str(column.name)
    for word in [] if draft.link_read else linked_words(key)[-1:]:
        try:
            _value(word, column, kind)
        except InputError:
            wrong_in_link(key, word)
        else:
            draft.typed[name] = word
    set_linked_words(key, [draft.typed[name]] if name in draft.typed and [draft.typed[name]] != offered[:1] else [])


def _value(text: str, column: pd.Series, kind: str) -> Any:
    if not text.strip():
        return None
    if kind == "text":
        return text
    if isinstance(column.dtype, pd.CategoricalDtype):
        return next((label for label in column.cat.categories.tolist() if str(label) == text), text)
    parse, wanted = _PARSERS["duration" if column.dtype.kind == "m" else "date" if kind == "date" else "number"]
    try:
        value = parse(text.strip().replace("−", "-"))
    except ValueError:
        value = np.nan
    if pd.isna(value) or value in (np.inf, -np.inf):
        raise InputError(f"{column.name!r} needs {wanted}, not {text!r}. Leave it empty if it is unknown.")
    return value if isinstance(value, float) else cell_text(value)
