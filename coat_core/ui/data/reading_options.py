"""Widgets that override how an upload is read. Each shows the upload's current option, and changes only that."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from coat_core.tables import Table
from coat_core.tables.formats import FORMATS
from coat_core.tables.source import tables_in_zip
from coat_core.ui.cache import digest
from coat_core.ui.selection import Upload
from coat_core.ui.state import offer_upload, visit

KIND_WORDS = {
    "numeric": "Number",
    "categorical": "Category",
    "date": "Date",
    "identifier": "Identifier",
    "text": "Free text",
    "vector": "Vector",
    "constant": "Constant",
}
_GUESS = "Guess"
_ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 mac_roman cp932 gb18030 cp949 cp950"
_FORMATS = {name: kind.title for name, kind in FORMATS.items()}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", "  ": "Two or more spaces"}
# Each option's label, its choices in words, and whether one can be typed in.
_CHOICES: dict[str, tuple[str, Mapping[Any, str], bool]] = {
    "file_format": ("Format", _FORMATS, False),
    "encoding": ("Encoding", {name: name for name in _ENCODINGS.split()}, True),
    "separator": ("Separator", _SEPARATORS, True),
    "quote": ("Quote", {'"': "Double quotes", "'": "Single quotes", "": "No quotes"}, False),
    "header": ("Header", {True: "First row has names", False: "No header"}, False),
    "ragged": ("Ragged rows (too many or few cells)", {"skip": "Leave out", "keep": "Keep"}, False),
    "keep_index": ("Saved index", {True: "Keep"}, False),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}, False),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}, False),
    "merge_labels": ("Merge labels (Yes, yes, Y)", {False: "Keep apart"}, False),
}
# These can rename the columns, so what was chosen for a column by name goes with them.
_RENAMING = {"file_format", "member", "sheet", "encoding", "separator", "quote", "skip", "header", "keep_index"}


def file_options(upload: Upload, table: Table | None) -> None:
    """The options for the whole file. `table` is None if the upload was refused."""
    found = table.read_as if table else {}
    with st.container(horizontal=True):
        part_pickers(upload, table, "page")
        for option, (label, words, typed) in _CHOICES.items():
            if not table or option in found or option not in ("encoding", "separator", "quote"):
                _select(upload, option, label, words, found, typed)
        for option, label in (("skip", "Skip lines at the top"), ("footer", "Footer rows to leave out")):
            key = _key(upload, option)
            st.number_input(
                label,
                0,
                value=upload.options.get(option),
                placeholder=_GUESS,
                key=key,
                width=230,
                on_change=_on_change(upload, option, key),
            )
    with st.container(horizontal=True):
        for option, label in (("missing", "Also missing, in any column"), ("not_missing", "Not missing, but a label")):
            key = _key(upload, option)
            _marks(
                label, upload.options.get(option, []), key, _on_change(upload, option, key, lambda marks: marks or None)
            )
    if upload.options:
        st.button(
            "Go back to the guesses", on_click=offer_upload, args=(replace(upload, options={}),), icon=":material/undo:"
        )


def part_pickers(upload: Upload, table: Table | None, place: str) -> None:
    """The file of an archive and the sheet of a workbook, where there are several."""
    parts = table.choices if table else {"member": tables_in_zip(upload.content)}
    for option, label in (("member", "File"), ("sheet", "Sheet")):
        if len(names := parts.get(option, [])) > 1:
            key, used = _key(upload, option, place), (table.read_as if table else upload.options).get(option)
            index, change = names.index(used) if used in names else None, _on_change(upload, option, key)
            st.selectbox(label, names, index, key=key, on_change=change, width=230 if place == "page" else "stretch")


def column_options(upload: Upload, table: Table, name: str) -> None:
    """The kind of one column, and its own marks of a missing cell."""
    kinds = upload.options.get("kinds", {})
    guess = _GUESS if name in kinds else f"{_GUESS}: {KIND_WORDS[table.kinds[name]].lower()}"
    choices = {guess: None} | {words: kind for kind, words in KIND_WORDS.items() if kind != "constant"}
    key = _key(upload, "kinds", name)
    change = _on_change(upload, "kinds", key, lambda words: _with(kinds, name, choices[words]) or None)
    st.selectbox("Read it as", list(choices), list(choices.values()).index(kinds.get(name)), key=key, on_change=change)
    marks = upload.options.get("missing_in", {})
    key = _key(upload, "missing_in", name)
    change = _on_change(upload, "missing_in", key, lambda chosen: _with(marks, name, chosen or None) or None)
    _marks("Also missing, in this column", marks.get(name, []), key, change)


def sentinel_button(upload: Upload, table: Table) -> None:
    """Mark each suspected sentinel as missing, only in the columns where it stands apart."""
    marks = dict(upload.options.get("missing_in", {}))
    for name, value in table.sentinels.items():
        marks[name] = [*marks.get(name, []), str(value)]
    values = sorted(set(table.sentinels.values()))
    label = f"Mark {', '.join(map(str, values[:4]))}{' and others' * (len(values) > 4)} as missing"
    st.button(label, on_click=_set, args=(upload, "missing_in", marks), icon=":material/backspace:", type="primary")


def _select(
    upload: Upload, option: str, label: str, words: Mapping[Any, str], found: Mapping[str, Any], typed: bool = False
) -> None:
    given = upload.options.get(option)
    guessed = given is None and option in found
    guess = f"{_GUESS}: {words.get(found[option], repr(found[option]))}" if guessed else _GUESS
    choices = {guess: None} | {text: value for value, text in words.items()}
    if given not in choices.values():
        choices[str(given)] = given
    key = _key(upload, option)
    change = _on_change(upload, option, key, lambda text: choices.get(text, text))
    index = list(choices.values()).index(given)
    st.selectbox(label, list(choices), index, key=key, on_change=change, accept_new_options=typed, width=230)


def _marks(label: str, marks: list[str], key: str, change: Callable[[], None]) -> None:
    st.multiselect(label, marks, marks, key=key, on_change=change, accept_new_options=True, placeholder="Type a value")


def _key(upload: Upload, *about: str) -> str:
    """A new key whenever the options change or are refused, so that no widget keeps a stale value."""
    return f"reading:{digest(about, upload.name, hash(upload.content), upload.options, visit().refused is None)}"


def _on_change(
    upload: Upload, option: str, key: str, convert: Callable[[Any], Any] = lambda value: value
) -> Callable[[], None]:
    return lambda: _set(upload, option, convert(st.session_state[key]))


def _set(upload: Upload, option: str, value: Any) -> None:
    options = _with(upload.options, option, value)
    if option in _RENAMING:
        options = _with(_with(options, "kinds", None), "missing_in", None)
    if option == "member":
        options = _with(options, "sheet", None)
    offer_upload(replace(upload, options=options))


def _with(entries: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    """A copy with one entry set, or taken out if `value` is None."""
    return {key: item for key, item in {**entries, name: value}.items() if item is not None}
