"""Accuracy against coverage, passes and training size, and the scores of HCBR's rivals."""

import pandas as pd
import plotly.graph_objects as go

from coat_core.figures.bars import bars_figure
from coat_core.figures.style import ACCENT, CONTRAST, GOOD, MUTED, new_figure, ring

THRESHOLD_NAMES = {"min_share": "Share of the support", "min_support": "Support", "margin": "Margin"}
_LINES = ({"color": ACCENT}, {"color": CONTRAST, "dash": "dash"}, {"color": GOOD, "dash": "dot"})


def coverage_figure(curves: pd.DataFrame, marked: pd.Series) -> go.Figure:
    """The rows of `accuracy_by_coverage`, with one of them `marked`."""
    hover = "threshold %{customdata:.4g}<br>answers %{x:.1%} of the rows<br>right on %{y:.1%}"
    figure = new_figure(height=360, x="Rows answered", y="Accuracy on those rows")
    for (setting, name), line in zip(THRESHOLD_NAMES.items(), _LINES, strict=True):
        own = curves[curves["setting"] == setting]
        points = {"x": own["coverage"], "y": own["accuracy"], "customdata": own["threshold"]}
        figure.add_scatter(name=name, mode="lines", line=line, hovertemplate=hover, **points)
    mark = ring(14, MUTED)
    figure.add_scatter(x=[marked["coverage"]], y=[marked["accuracy"]], marker=mark, hoverinfo="skip", showlegend=False)
    return figure.update_xaxes(tickformat=".0%", range=[1.03, 0]).update_yaxes(tickformat=".1~%")


def passes_figure(curve: pd.DataFrame) -> go.Figure:
    passes = curve["passes"].astype(str)
    training = go.Scatter(x=passes, y=curve["training"], name="Training rows", line={"color": MUTED, "dash": "dash"})
    figure = new_figure([_held_out(passes, curve), training], height=360, x="Passes of training", y="Accuracy")
    return figure.update_xaxes(type="category").update_yaxes(tickformat=".1~%")


def size_figure(curve: pd.DataFrame) -> go.Figure:
    figure = new_figure(_held_out(curve["rows"], curve), height=360, x="Training rows (log scale)", y="Accuracy")
    figure.update_xaxes(type="log", tickvals=curve["rows"], tickformat=",")
    return figure.update_yaxes(tickformat=".1~%").update_layout(showlegend=True)


def _held_out(x: pd.Series, curve: pd.DataFrame) -> go.Scatter:
    spread = {"array": curve["deviation"], "thickness": 1, "width": 3}
    return go.Scatter(x=x, y=curve["held_out"], error_y=spread, name="Held-out rows", line={"color": ACCENT})


def scores_figure(scores: pd.Series) -> go.Figure:
    """One score of each method, best first, with HCBR picked out."""
    scores = scores.sort_values(ascending=False, kind="stable")
    style = ".3f" if scores.name == "Matthews" else ".1%"
    colours, labels = [ACCENT if name == "HCBR" else MUTED for name in scores.index], [f"{s:{style}}" for s in scores]
    figure = bars_figure(list(scores.index), list(scores), labels, x=f"{scores.name} on held-out rows", colours=colours)
    return figure.update_xaxes(range=[min(0, scores.min() * 1.3), 1], tickformat="" if style == ".3f" else ".0%")
