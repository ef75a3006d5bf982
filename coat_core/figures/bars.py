"""Charts of horizontal bars."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from coat_core.figures.style import ACCENT, down_the_side, literal, new_figure

_MOST_SHARES = 10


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
    hovers = [f"{literal(name, 100)}: {label}" for name, label in zip(names, labels, strict=True)]
    bars = go.Bar(x=values, orientation="h", marker_color=colours, hovertext=hovers, hoverinfo="text")
    bars.update(text=labels, textposition="outside", cliponaxis=False)
    figure = new_figure(bars, height=90 + row * len(names), x=x, margin={"t": 20, "r": 50})
    return down_the_side(figure, [literal(name, 32) for name in names])


def shares_figure(shares: pd.Series) -> go.Figure:
    """Each column's share of a distance, largest first."""
    values, names = shares.head(_MOST_SHARES).tolist(), list(shares.index[:_MOST_SHARES])
    if len(rest := shares.iloc[_MOST_SHARES:]):
        values, names = [*values, rest.sum()], [*names, f"the other {len(rest):,}"]
    figure = bars_figure(names, values, [f"{value:.0%}" for value in values], x="Share of the distance")
    return figure.update_xaxes(tickformat=".0%")
