"""Widgets that override how an upload is read. Each shows the upload's current option, and changes only that."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from coat_core.tables import Table
from coat_core.tables.formats import FORMATS
from coat_core.tables.formats.code_pages import CODE_PAGES
from coat_core.tables.source import tables_in_zip
from coat_core.ui.interaction import controlled
from coat_core.ui.selection import Upload
from coat_core.ui.state import offer_upload, open_part
from coat_core.ui.text import in_markdown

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
_ENCODINGS = {"utf-8": "utf-8", "utf-16": "utf-16"} | {name: f"{name} ({use})" for name, use in CODE_PAGES.items()}
_FORMATS = {name: kind.title for name, kind in FORMATS.items()}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", "  ": "Two or more spaces"}
# Each option's label, its choices in words, and whether one can be typed in.
_CHOICES: dict[str, tuple[str, Mapping[Any, str], bool]] = {
    "file_format": ("Format", _FORMATS, False),
    "encoding": ("Encoding", _ENCODINGS, True),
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
_WIDTH = 230


def file_options(upload: Upload, table: Table | None) -> None:
    """The options for the whole file. `table` is None if the upload was refused."""
    found = table.read_as if table else {}
    with st.container(horizontal=True):
        part_pickers(upload, table, "page")
        for option in _CHOICES:
            if not table or option in found or option not in ("encoding", "separator", "quote"):
                _select(upload, option, found)
        for option, label in (("skip", "Skip lines at the top"), ("footer", "Footer rows to leave out")):
            count = partial(st.number_input, min_value=0, value=None, placeholder=_GUESS, width=_WIDTH)
            given, change = upload.options.get(option), partial(_set, upload, option)
            controlled(count, label, key=f"_reading:{option}", shows=given, change=change)
    with st.container(horizontal=True):
        for option, label in (("missing", "Also missing, in any column"), ("not_missing", "Not missing")):
            _marks(label, option, upload.options.get(option, []), partial(_set, upload, option))
    if upload.options != upload.part:
        as_guessed = replace(upload, options=upload.part)
        st.button("Go back to the guesses", on_click=offer_upload, args=(as_guessed,), icon=":material/undo:")


def part_pickers(upload: Upload, table: Table | None, place: str) -> None:
    """The file of an archive and the sheet of a workbook, where there are several."""
    parts = table.choices if table else {"member": tables_in_zip(upload.content)}
    for option, label in (("member", "File"), ("sheet", "Sheet")):
        if len(names := parts.get(option, [])) > 1:
            used = (table.read_as if table else upload.options).get(option)
            change = partial(open_part if table else _set, upload, option)
            box = partial(st.selectbox, options=names, width=_WIDTH if place == "page" else "stretch")
            controlled(
                box, label, key=f"_reading:{option}:{place}", shows=used if used in names else None, change=change
            )


def column_options(upload: Upload, table: Table, name: str) -> None:
    """The kind of one column, and its own marks of a missing cell."""
    kind, marks = (upload.options.get(option, {}).get(name) for option in ("kinds", "missing_in"))

    def set_for_column(option: str, value: Any) -> None:
        _set(upload, option, _with(upload.options.get(option, {}), name, value) or None)

    guess = _GUESS if kind else f"{_GUESS}: {KIND_WORDS[table.kinds[name]].lower()}"
    words = {None: guess} | {kind: words for kind, words in KIND_WORDS.items() if kind != "constant"}
    _choose("Read it as", "kinds", words, kind, partial(set_for_column, "kinds"))
    _marks("Also missing, in this column", "missing_in", marks or [], partial(set_for_column, "missing_in"))


def sentinel_button(upload: Upload, table: Table) -> None:
    """Mark each suspected sentinel as missing, only in the columns where it stands apart."""
    marks = dict(upload.options.get("missing_in", {}))
    for name, value in table.sentinels.items():
        marks[name] = [*marks.get(name, []), str(value)]
    values = sorted(set(table.sentinels.values()))
    label = f"Mark {', '.join(map(str, values[:4]))}{' and others' * (len(values) > 4)} as missing"
    st.button(label, on_click=_set, args=(upload, "missing_in", marks), icon=":material/backspace:", type="primary")


def keep_codes_button(upload: Upload, table: Table) -> None:
    """Take back the reading of codes such as -999 as missing."""
    codes = sorted({code for found in table.missing_codes.values() for code in found})
    kept = [*upload.options.get("not_missing", []), *map(str, codes)]
    label = f"Keep {codes[0]} as a number" if len(codes) == 1 else "Keep them as numbers"
    st.button(label, on_click=_set, args=(upload, "not_missing", kept), icon=":material/undo:")


def encoding_buttons(upload: Upload, words: Mapping[str, str], used: str | None) -> None:
    """One button for each way to read a word of the file. `words` is by code page, and `used` is the current one."""
    shown = set()
    for encoding, word in words.items():
        if encoding != used and (word in shown or not word.isprintable()):
            continue
        shown.add(word)
        st.button(
            f"{in_markdown(word)} {CODE_PAGES.get(encoding, in_markdown(encoding))}",
            key=f"_encoding:{encoding}",
            on_click=_set,
            args=(upload, "encoding", encoding),
            icon=":material/check:" if encoding == used else None,
            type="primary" if encoding == used else "secondary",
        )


def _select(upload: Upload, option: str, found: Mapping[str, Any]) -> None:
    (label, words, typed), given = _CHOICES[option], upload.options.get(option)
    guessed = given is None and option in found
    guess = f"{_GUESS}: {words.get(found[option], repr(found[option]))}" if guessed else _GUESS
    change = partial(_set, upload, option)
    _choose(label, option, {None: guess, **words}, given, change, accept_new_options=typed, width=_WIDTH)


def _choose(
    label: str, option: str, words: Mapping[Any, str], given: Any, change: Callable[[Any], None], **more: Any
) -> None:
    """A select box of values in their `words`. A value that was typed in stands for itself."""
    shown = words.get(given, str(given))
    values = {text: value for value, text in words.items()} | {shown: given}
    box = partial(st.selectbox, options=list(values), **more)
    controlled(box, label, key=f"_reading:{option}", shows=shown, change=lambda text: change(values.get(text, text)))


def _marks(label: str, option: str, marks: list[str], change: Callable[[list[str] | None], None]) -> None:
    box = partial(st.multiselect, options=marks, accept_new_options=True, placeholder="Type a value")
    controlled(box, label, key=f"_reading:{option}", shows=marks, change=lambda chosen: change(chosen or None))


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
