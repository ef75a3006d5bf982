"""The similar cases around a row, on a plain chart in kilometres. No map is fetched from anywhere."""

import numpy as np
import plotly.graph_objects as go

from coat_core.analysis.places import Surroundings
from coat_core.analysis.similar.retrieval import row_name
from coat_core.figures.style import ACCENT, CONTRAST, MUTED, literal, new_figure

_MARGIN = 1.3  # The view reaches this many times as far as the farthest case.
_LEAST_REACH = 0.05  # Kilometres, for cases that all lie at the row's own place.
_ROUND_KILOMETRES = np.outer(10.0 ** np.arange(-2, 5), [1, 2, 5]).ravel()
_RINGS = 2


def surroundings_figure(around: Surroundings) -> go.Figure:
    """The row in the middle, each case with its rank, and rings at round distances."""
    cases = around.frame.dropna(subset="kilometres")
    reach = _MARGIN * float(np.max(cases["kilometres"].to_numpy(), initial=_LEAST_REACH))
    figure = new_figure(height=440, x="Kilometres east", y="Kilometres north")
    for radius in _ROUND_KILOMETRES[reach > _ROUND_KILOMETRES][-_RINGS:]:
        corners = {"x0": -radius, "y0": -radius, "x1": radius, "y1": radius}
        figure.add_shape(type="circle", **corners, layer="below", line={"color": MUTED, "dash": "dot", "width": 1})
        figure.add_annotation(x=0, y=radius, text=f"{radius:,g} km", showarrow=False, yshift=8, font_color=MUTED)
    if len(around.others):
        figure.add_scatter(
            x=around.others["east"],
            y=around.others["north"],
            name="Other rows",
            marker={"color": MUTED, "size": 5, "opacity": 0.45},
            hoverinfo="skip",
        )
    figure.add_scatter(
        x=[0],
        y=[0],
        name="This row",
        marker={"color": CONTRAST, "size": 26, "symbol": "star", "line": {"color": "white", "width": 1}},
        hoverinfo="name",
    )
    figure.update_traces(mode="markers")
    # The most similar case is drawn last, on top. Each is a trace, or ranks would show through the dots above them.
    for case in cases[::-1].itertuples():
        figure.add_scatter(
            x=[case.east],
            y=[case.north],
            name="Similar cases, by rank",
            legendgroup="cases",
            showlegend=bool(case.rank == cases["rank"].min()),
            mode="markers+text",
            text=[str(case.rank)],
            textfont={"color": "white", "size": 11},
            marker={"color": ACCENT, "size": 18, "line": {"color": "white", "width": 1}},
            hovertext=[f"{literal(row_name(case.case), 40)}: {case.kilometres:,.2f} km away"],
            hoverinfo="text",
        )
    figure.update_xaxes(range=[-reach, reach], showgrid=False, zeroline=False)
    return figure.update_yaxes(range=[-reach, reach], scaleanchor="x", showgrid=False, zeroline=False)
