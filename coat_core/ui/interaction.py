"""Clicks on charts and tables that set a linked widget, and panels that sit side by side only when there is room."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.ui.cache import Scope
from coat_core.ui.links import linked


def steer(key: str, value: Any) -> None:
    """From a callback: give this value to the `steered` widget with this key."""
    st.session_state[f"_steer:{key}"] = value


def steered(widget: Callable[..., Any], label: str, *, key: str, scope: Scope | None = None, **options: Any) -> Any:
    """Like `linked`, for a widget that clicks elsewhere on the page can set."""
    waiting = f"_steer:{key}"

    @wraps(widget)
    def draw(label: str, *, key: str, **options: Any) -> Any:
        if waiting in st.session_state:
            st.session_state[key] = st.session_state.pop(waiting)
        return widget(label, key=key, **options)

    return linked(draw, label, key=key, scope=scope, **options)


def controlled(
    widget: Callable[..., Any], label: str, *, key: str, shows: Any, change: Callable[[Any], None], **options: Any
) -> None:
    """Draw a widget that holds no state of its own: it `shows` a value, and hands each new one to `change`."""
    if key not in st.session_state or st.session_state[key] != shows:
        st.session_state[key] = shows
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **options)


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


def beside(name: str, *widths: int) -> list[DeltaGenerator]:
    """Columns that are at least this many pixels wide. One that does not fit goes below the others."""
    row = f'.st-key-beside-{name} > * > [data-testid="stHorizontalBlock"]'
    rules = [
        f"{row} > :nth-child({place}) {{ flex: {width} 1 {width}px; min-width: min(100%, {width}px); }}"
        for place, width in enumerate(widths, 1)
    ]
    st.html(f"<style>{' '.join(rules)}</style>")
    return list(st.container(key=f"beside-{name}").columns(widths, gap="medium"))
