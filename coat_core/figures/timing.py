"""Measured times, and the curves through them."""

from collections.abc import Iterable, Sequence

import numpy as np
import plotly.graph_objects as go

from coat_core.experiments.growth import PUBLISHED, fit_growth
from coat_core.experiments.timing import ALGORITHM_1, ALGORITHM_3, TimingPoint
from coat_core.figures.style import BAD, GOOD, PALETTE, SYMBOLS, new_figure

_COLOURS = (BAD, PALETTE[0], PALETTE[1], PALETTE[3], GOOD)


def timing_figure(
    points: Sequence[TimingPoint], variants: Iterable[str], *, log: bool = False, published: bool = False
) -> go.Figure:
    """Seconds against the number of cases. `published` adds the paper's two curves, dashed."""
    figure, growth = new_figure(height=460, x="Cases in the case base, n", y="Time"), fit_growth(points)
    for variant, colour, symbol in zip(variants, _COLOURS, SYMBOLS, strict=False):
        if not (own := [point for point in points if point.variant == variant]):
            continue
        sizes, style = [point.size for point in own], {"legendgroup": variant, "line_color": colour}
        figure.add_scatter(
            x=sizes,
            y=[point.seconds for point in own],
            name=variant,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 8},
            hovertemplate="%{y:.3~s}s for %{x:,} cases",
            **style,
        )
        if polynomial := growth.loc[variant, "polynomial"]:
            span = np.geomspace(sizes[0], sizes[-1], 60)
            figure.add_scatter(x=span, y=polynomial(span), mode="lines", showlegend=False, hoverinfo="skip", **style)
    if published and points:
        span = np.geomspace(points[0].size, max(point.size for point in points), 60)
        for variant, colour in zip((ALGORITHM_1, ALGORITHM_3), _COLOURS, strict=False):
            figure.add_scatter(
                x=span,
                y=PUBLISHED[variant](span),
                name=f"{variant}, as published",
                mode="lines",
                line={"color": colour, "dash": "dash", "width": 1.5},
                hovertemplate="%{y:.3~s}s for %{x:,.0f} cases",
            )
    figure.update_yaxes(ticksuffix="s", exponentformat="SI", minexponent=0)
    if log:
        figure.update_xaxes(type="log", tickvals=[20, 50, 100, 200, 500, 1000, 2000, 4000])
        figure.update_yaxes(type="log", dtick=1)
    return figure
