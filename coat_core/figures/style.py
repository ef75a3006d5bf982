"""The colours and layout that all figures share, and the escaping of users' text for Plotly."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's colour-blind-safe hues come first. All show on both a light and a dark background.
PALETTE = ("#2F86C9", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8E6BD1", "#A6A02B", "#8C6D5A", "#8A939E")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x", "star", "pentagon")
ACCENT, CONTRAST, GOOD, BAD, MUTED = PALETTE[0], PALETTE[1], PALETTE[2], PALETTE[4], PALETTE[9]
NUMBER_SCALE = "Viridis"
RATE_SCALE = [[0.0, "#56B4E9"], [0.5, "#E69F00"], [1.0, "#C2321A"]]


def literal(text: object, longest: int | None = None) -> str:
    """A user's text for a title, legend, tick or hover. Plotly would read HTML, `%{…}` and `$…$` in it."""
    whole = str(text)
    shown = whole if longest is None or len(whole) <= longest else whole[: longest - 1] + "…"
    return html.escape(shown, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def class_colours(classes: Iterable[Any]) -> dict[Any, str]:
    """A colour for each class, whatever order they come in. Pass all of the table's classes, not a sample's."""
    return {label: PALETTE[place % len(PALETTE)] for place, label in enumerate(_sorted(classes))}


def class_symbols(classes: Iterable[Any]) -> dict[Any, str]:
    """A marker for each class, so that colour is never the only cue, and classes past the tenth stay distinct."""
    return {label: SYMBOLS[place % len(SYMBOLS)] for place, label in enumerate(_sorted(classes))}


def new_figure(data: Any = None, *, height: int = 420, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """A figure with the shared layout. It has no background or text colour of its own, so it suits either theme."""
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": {"text": x}, "automargin": True},
        "yaxis": {"title": {"text": y}, "automargin": True},
    }
    figure = go.Figure(data, shared)
    return figure.update_layout(**layout) if layout else figure


def _sorted(classes: Iterable[Any]) -> list[Any]:
    labels = list(dict.fromkeys(classes))
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=str)
