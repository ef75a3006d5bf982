"""Widgets whose values live in the page's address, so that any view is a link."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from coat_core.ui.cache import Scope
from coat_core.ui.text import alert

_SHOWN_CHARACTERS = 40


def start_run() -> None:
    """Keep the address that the visitor arrived with: Streamlit drops wrong values from it without a word."""
    if "_arrival" not in st.session_state:
        st.session_state["_arrival"] = {key: st.query_params.get_all(key) for key in st.query_params}
    st.session_state.update(_link_faults=[], _drawing="")


def start_page(title: str) -> None:
    """The widgets from here on are this page's own. Another page may use the same keys for other things."""
    st.session_state["_drawing"] = title


def linked(widget: Callable[..., Any], label: str, *, key: str, scope: Scope | None = None, **options: Any) -> Any:
    """Draw a Streamlit widget bound to `?key=`. Give its other arguments by name.

    A widget about the current data takes its `scope`. It goes back to its default when the data changes, and stays out
    of the address when the data is an upload.
    """
    if scope is not None and scope.private:
        return widget(label, key=f"{key}:{scope.key}", persist_state="session", **options)
    owner = st.session_state["_drawing"], scope
    left = st.session_state.setdefault(f"_left:{key}", {})  # Pages share keys, so each one's last value is kept here.
    if st.session_state.setdefault(f"_owner:{key}", owner) != owner:
        st.session_state[f"_owner:{key}"], st.session_state[key] = owner, left.get(owner, _default(widget, options))
    asked = st.session_state["_arrival"].pop(key, None)
    value = widget(label, key=key, bind="query-params", **options)
    if scope is None:
        left[owner] = value
    if asked is not None and not _spells(asked, value, options.get("format_func", str)):
        wrong_in_link(key, ", ".join(asked))
    return value


def keep_choice(key: str) -> None:
    """From the callback of a linked widget that will not be drawn again: its page finds this value on return."""
    st.session_state[f"_left:{key}"][st.session_state[f"_owner:{key}"]] = st.session_state[key]


def wrong_in_link(key: str, text: str) -> None:
    """Tell the visitor, at the top of the page, that part of their link was not used."""
    shown = text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
    st.session_state["_link_faults"].append(f"{key}={shown}")


def show_link_faults() -> None:
    if faults := st.session_state["_link_faults"]:
        alert(
            f"Part of this link is not valid here, so the default is used in its place: {'; '.join(faults)}.", "warning"
        )


def _default(widget: Callable[..., Any], options: dict[str, Any]) -> Any:
    for name in ("value", "default"):
        if name in options:
            return options[name]
    if widget.__name__ == "multiselect":
        return []
    if "options" in options:
        return None if (index := options.get("index", 0)) is None else list(options["options"])[index]
    return options.get("min_value", False)


def _spells(asked: list[str], value: Any, spell: Callable[[Any], str]) -> bool:
    """Whether the link's words are the value that the widget took."""
    values = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    words = [word for word in asked if word]
    if not isinstance(value, list | tuple):
        words = words[-1:]
    return len(words) == len(values) and all(map(lambda word, item: _same(word, item, spell), words, values))


def _same(word: str, value: Any, spell: Callable[[Any], str]) -> bool:
    if isinstance(value, bool):
        return word.lower() == str(value).lower()
    try:
        return word == spell(value) or (isinstance(value, int | float) and abs(float(word) - value) < 1e-9)
    except ValueError:
        return False
