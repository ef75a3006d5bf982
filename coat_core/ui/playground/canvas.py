"""The canvas as a Streamlit component. The browser counts while the pointer moves, and reports each finished edit."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from coat_core.ui.playground import assets

_COMPONENTS = {
    page: st.components.v2.component(
        f"coat_{page}",
        html=assets.markup(f"{page}.html"),
        css=assets.STYLE,
        js=assets.script(f"{page}_page.js"),
        isolate_styles=False,
    )
    for page in ("playground", "lesson")
}


def canvas(page: str, data: dict[str, Any], on_edit: Callable[[dict[str, Any]], None]) -> None:
    """Draw the canvas of the 'playground' or the 'lesson'. It is told its last edit that this run knows of."""
    key = f"{page}-canvas"

    def last_edit() -> dict[str, Any]:
        return st.session_state.get(key, {}).get("edit") or {}

    def edited() -> None:
        if edit := last_edit():
            on_edit(edit)

    _COMPONENTS[page](key=key, data=data | {"heard": last_edit().get("id")}, on_edit_change=edited)
