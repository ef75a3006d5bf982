"""The colours and layout that all figures share, and the escaping of users' text for Plotly."""

import html
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

# Okabe and Ito's colour-blind-safe hues come first. All show on both a light and a dark background.
PALETTE = ("#2F86C9", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8E6BD1", "#A6A02B", "#8C6D5A", "#8A939E")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x", "star", "pentagon")
ACCENT, CONTRAST, GOOD, BAD, MUTED = PALETTE[0], PALETTE[1], PALETTE[2], PALETTE[4], PALETTE[9]
NUMBER_SCALE = "Viridis"
RATE_SCALE = [[0.0, "#56B4E9"], [0.5, "#E69F00"], [1.0, "#C2321A"]]
GUIDE: dict[str, Any] = {"dash": "dash", "color": MUTED, "width": 1.5}
"""The line of something to compare with, such as chance."""
BARE: dict[str, Any] = {"showgrid": False, "zeroline": False}
# By default, a chart has a button that uploads it to Plotly's cloud.
LOCAL_CONFIG = {"displaylogo": False, "showSendToCloud": False}


def cut_short(text: str, longest: int | None) -> str:
    return text if longest is None or len(text) <= longest else text[: longest - 1] + "…"


def literal(text: object, longest: int | None = None) -> str:
    """A user's text for a title, legend, tick or hover. Plotly would read HTML, `%{…}` and `$…$` in it."""
    return html.escape(cut_short(str(text), longest), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def class_colours(classes: Iterable[Any]) -> dict[Any, str]:
    """A colour for each class, whatever order they come in. Pass all of the table's classes, not a sample's."""
    labels = list(dict.fromkeys(classes))
    try:
        labels = sorted(labels)
    except TypeError:
        labels = sorted(labels, key=str)
    return dict(zip(labels, cycle(PALETTE)))


def class_markers(classes: Iterable[Any]) -> dict[Any, dict[str, Any]]:
    """Each class's colour with a symbol, so that colour is never the only cue, and classes past the tenth differ."""
    looks = zip(class_colours(classes).items(), cycle(SYMBOLS))
    return {label: {"color": colour, "symbol": symbol} for (label, colour), symbol in looks}


def new_figure(data: Any = None, *, height: int = 420, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """A figure with the shared layout. It has no background or text colour of its own, so it suits either theme."""
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": {"text": x or None}, "automargin": True},
        "yaxis": {"title": {"text": y or None}, "automargin": True},
    }
    figure = go.Figure(data, shared)
    return figure.update_layout(**layout) if layout else figure


def down_the_side(figure: go.Figure, labels: Sequence[str], grid: bool = False) -> go.Figure:
    """Label the places 0, 1, 2… of the y axis, from the top. As categories, two labels cut short alike would merge."""
    places, reach = list(range(len(labels))), [len(labels) - 0.5, -0.5]
    return figure.update_yaxes(tickvals=places, ticktext=list(labels), range=reach, showgrid=grid, zeroline=False)


def histogram(values: Any, edges: np.ndarray, **style: Any) -> go.Bar:
    """Bars that are counted here, so that the browser is not sent every value."""
    return go.Bar(x=(edges[:-1] + edges[1:]) / 2, y=np.histogram(values, edges)[0], **style)


def ring(size: float, colour: str, width: float = 3) -> dict[str, Any]:
    """A marker that goes round a point."""
    return {"symbol": "circle-open", "size": size, "color": colour, "line": {"width": width}}
