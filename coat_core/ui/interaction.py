"""Widgets that hand their changes to a callback: controls with no state of their own, uploaders, and clicks."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import streamlit as st

from coat_core.ui.internals import release_upload
from coat_core.ui.links import page_key
from coat_core.ui.selection import Upload


def controlled(
    widget: Callable[..., Any], label: str, *, key: str, shows: Any, change: Callable[[Any], None], **options: Any
) -> None:
    """Draw a widget that holds no state of its own: it `shows` a value, and hands each new one to `change`."""
    key = page_key(key)  # On another page the browser draws a new widget, which must be given its value again.
    if key not in st.session_state or st.session_state[key] != shows:
        st.session_state[key] = shows
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **options)


def take_files(label: str, key: str, take: Callable[..., None], **options: Any) -> None:
    """Draw an uploader that gives each file to `take` as an `Upload` argument, and is then empty again."""
    batches = st.session_state.setdefault("_batches", Counter())
    own_key = f"_files:{key}:{batches[key]}"

    def arrived() -> None:
        given = st.session_state[own_key]
        named = given if isinstance(given, list) else [given]
        # A browser may name a file again after it was taken and released. It then arrives without content.
        if files := [file for file in named if hasattr(file, "getvalue")]:
            batches[key] += 1  # A new key is the only way to empty an uploader.
            take(*(Upload(file.name, file.getvalue()) for file in files))
            for file in files:
                release_upload(file.file_id)

    st.file_uploader(label, key=own_key, on_change=arrived, **options)


def on_point(key: str, clicked: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    """Options for the chart with this key, so that `clicked` hears of each point that is clicked."""

    def selected() -> None:
        if points := st.session_state[key]["selection"]["points"]:
            clicked(points[-1])

    return {"on_select": selected, "selection_mode": "points"}


def on_row(key: str, clicked: Callable[[int], None]) -> dict[str, Any]:
    """Options for `st.dataframe`, so that a click anywhere in a row gives `clicked` its position."""

    def selected() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            clicked(cells[0][0])

    return {"key": key, "on_select": selected, "selection_mode": "single-cell"}
