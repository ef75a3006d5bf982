"""The weak spots' errors, beside the error elsewhere."""

from textwrap import wrap

import plotly.graph_objects as go

from coat_core.analysis.diagnosis.weak_spots import WeakSpots
from coat_core.figures.style import BAD, MUTED, down_the_side, literal, new_figure

_AXES = {
    "share wrong": "Wrong predictions on held-out rows",
    "mean miss": "Mean miss on held-out rows",
    "typical ratio": "Typical miss on held-out rows",
}
_LINE_LENGTH = 28
_MOST_LINES = 4


def weak_spots_figure(spots: WeakSpots) -> go.Figure:
    """Two bars for each rule. If there is none, one bar shows the error of all rows."""
    frame = spots.frame
    rules = frame["rule"].tolist() or ["all rows"]
    series = [("where the rule holds", frame["error"].tolist(), BAD), ("elsewhere", frame["error elsewhere"], MUTED)]
    if frame.empty:
        series = [("all rows", [spots.held_out.mean], MUTED)]

    bars = []
    for name, errors, colour in series:
        bar = go.Bar(x=list(errors), name=name, orientation="h", marker_color=colour, hoverinfo="skip")
        bars.append(bar.update(text=[spots.spelled(each) for each in errors], textposition="outside", cliponaxis=False))
    figure = new_figure(bars, height=120 + 76 * len(rules), x=_AXES[spots.error_name], margin={"r": 60})
    figure.update_layout(showlegend=not frame.empty, bargap=0.3)
    figure.update_xaxes(tickformat=None if spots.error_name == "mean miss" else ".0%", rangemode="tozero")
    lines = (wrap(rule, _LINE_LENGTH, max_lines=_MOST_LINES, placeholder="…") for rule in rules)
    return down_the_side(figure, ["<br>".join(map(literal, each)) for each in lines])
