"""The one chart of horizontal bars."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from coat_core.figures.style import ACCENT, literal, new_figure


def bars_figure(
    names: Sequence[Any],
    values: Sequence[float],
    labels: Sequence[str],
    *,
    x: str,
    colours: Any = ACCENT,
    row: int = 30,
) -> go.Figure:
    """A bar a name, from the top down, with its label at its end. Each takes `row` pixels."""
    places = list(range(len(names)))  # Bars stand at positions, because names that are cut short may no longer differ.
    hovers = [f"{literal(name, 100)}: {label}" for name, label in zip(names, labels, strict=True)]
    bars = go.Bar(x=values, y=places, orientation="h", marker_color=colours, hovertext=hovers, hoverinfo="text")
    bars.update(text=labels, textposition="outside", cliponaxis=False)
    ticks = {"tickvals": places, "ticktext": [literal(name, 32) for name in names], "autorange": "reversed"}
    return new_figure(bars, height=90 + row * len(names), x=x, yaxis=ticks, margin={"t": 20, "r": 50})
