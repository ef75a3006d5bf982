"""One prediction's ΔΓ, the rules' scores, and their decision regions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.cases.cases import Cases
from coat_core.experiments.prediction import Regions
from coat_core.figures.answers import voters_figure
from coat_core.figures.bars import bars_figure
from coat_core.figures.style import (
    ACCENT,
    BARE,
    GOOD,
    MUTED,
    NUMBER_SCALE,
    PALETTE,
    class_markers,
    down_the_side,
    literal,
    new_figure,
)
from coat_core.model.answers import as_given
from coat_core.model.explanation import Explanation

_LOWEST_SCORE = -0.25
MOST_BARS = 12
_ROLES = {  # Shades of one hue, so that no role looks like a class.
    "anchor": ("as the anchor", "#6B4BB3"),
    "intruder": ("as the intruder", "#9D83DA"),
    "displaced": ("as the displaced row", "#CDBFEF"),
}
_DELTA = "ΔΓ: inversions added (fewer is better)"
_MOST_IN_LEGEND = 12
_LONGEST = 28


def delta_bars(explanation: Explanation, target: str) -> go.Figure:
    """ΔΓ of the best classes, lowest first, split by the new row's role."""
    shown = explanation.candidates.sort_values("delta_gamma", kind="stable").head(MOST_BARS)
    places, totals = list(range(len(shown))), shown["delta_gamma"]
    figure = new_figure(height=130 + 44 * len(shown), x=_DELTA, y=literal(target, _LONGEST), barmode="stack")
    for role, (name, colour) in _ROLES.items():
        figure.add_bar(x=shown[role], y=places, name=name, orientation="h", marker_color=colour, hovertemplate="%{x:,}")
    labels = [f"  {total:,}" for total in totals]
    figure.add_scatter(
        x=totals, y=places, text=labels, mode="text", textposition="middle right", showlegend=False, hoverinfo="skip"
    )
    down_the_side(figure, [literal(label, _LONGEST) for label in shown.index])
    return figure.update_xaxes(range=[0, max(totals.max(), 1) * 1.4]).update_layout(legend_traceorder="normal")


def delta_curve(explanation: Explanation, target: str, truth: Any = None, vote: Any = None) -> go.Figure:
    """ΔΓ against the candidate number, with each rule's answer and the real value marked."""
    shown = explanation.candidates
    numbers = as_given(shown.index.to_numpy(), explanation.outcomes)
    by_paper = as_given(np.array([explanation.paper_prediction]), explanation.outcomes)[0]
    figure = new_figure(x=f"Candidate {literal(target, _LONGEST)}", y=_DELTA, legend_traceorder="normal")
    for role, (name, colour) in _ROLES.items():
        area = {"stackgroup": "roles", "line": {"color": colour, "width": 1}, "hovertemplate": "%{x}: %{y:,}"}
        figure.add_scatter(x=numbers, y=shown[role], name=name, mode="lines", **area)
    marks = [
        ("Our vote", vote, ACCENT, "solid"),
        ("The paper's rule", by_paper, PALETTE[1], "dash"),
        ("Real value", truth, GOOD, "dot"),
    ]
    for name, value, colour, dash in marks:
        if value is not None:
            line = {"color": colour, "dash": dash, "width": 2.5}
            figure.add_scatter(x=[value] * 2, y=[0, shown["delta_gamma"].max()], name=name, mode="lines", line=line)
    return figure


def scores_figure(scores: pd.DataFrame) -> go.Figure:
    """The first column of `compare_rules`. A negative R² is cut short, and its label gives it in full."""
    name, values = scores.columns[0], scores.iloc[:, 0].round(3) + 0.0
    labels = [f"{value:.1%}" if name == "accuracy" else f"{value:.3f}".replace("-", "−") for value in values]
    labels = [label + " (cut short)" * (value < _LOWEST_SCORE) for label, value in zip(labels, values, strict=True)]
    drawn, colours = list(values.clip(lower=_LOWEST_SCORE)), [ACCENT, PALETTE[1], MUTED, MUTED]
    figure = bars_figure(list(scores.index), drawn, labels, x=f"Cross-validated {name}", colours=colours, row=38)
    low = 0 if values.min() >= 0 else min(drawn) - 0.3
    return figure.update_xaxes(range=[low, 1], tickformat=".0%" if name == "accuracy" else None)


def regions_figure(regions: Regions, rule: str, cases: Cases, classes: Sequence[Any]) -> go.Figure:
    """One rule's regions under the training rows. `classes` are all of the table's, or empty for numbers."""
    figure = new_figure(height=430, x=literal(regions.x.name, _LONGEST), y=literal(regions.y.name, _LONGEST))
    random = np.random.default_rng(0)
    grid_x, x, x_axis = _along(regions.x, cases.X[regions.x.name], random)
    grid_y, y, y_axis = _along(regions.y, cases.X[regions.y.name], random)
    answers, outcomes = regions.answers[rule], cases.y.to_numpy()
    ground = {"x": grid_x, "y": grid_y, "opacity": 0.35, "showscale": False, "hoverinfo": "skip"}
    rows = {"mode": "markers", "hovertemplate": "Row %{customdata:,}<extra></extra>"}
    numbers = np.asarray(cases.X.index) + 1
    if not classes:
        low, high = float(outcomes.min()), float(outcomes.max())
        figure.add_heatmap(z=answers, colorscale=NUMBER_SCALE, zmin=low, zmax=high, **ground | {"opacity": 0.6})
        marker = {"color": outcomes, "colorscale": NUMBER_SCALE, "size": 6, "colorbar": {"thickness": 12}}
        figure.add_scatter(x=x, y=y, customdata=numbers, marker=marker, showlegend=False, **rows)
    else:
        markers = class_markers(classes)
        shades = pd.Series(answers.ravel()).map(lambda label: PALETTE.index(markers[label]["color"])).to_numpy()
        figure.add_heatmap(z=shades.reshape(answers.shape), colorscale=PALETTE, zmin=0, zmax=len(PALETTE) - 1, **ground)
        for label, marker in markers.items():
            if (own := outcomes == label).any():
                look = {"name": literal(label, _LONGEST), "marker": marker | {"size": 6}}
                figure.add_scatter(x=x[own], y=y[own], customdata=numbers[own], **look, **rows)
        figure.update_layout(showlegend=len(classes) <= _MOST_IN_LEGEND)
    return figure.update_xaxes(**x_axis, **BARE).update_yaxes(**y_axis, **BARE)


def _along(steps: pd.Series, cells: pd.Series, random: np.random.Generator) -> tuple[Any, Any, dict[str, Any]]:
    """The grid's and the rows' places on one axis, and its settings. Rows of one category are spread within it."""
    if not isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.kind in "fiumM":
        span = {"range": [steps.iloc[0], steps.iloc[-1]]} if len(steps) > 1 else {}
        return steps.to_numpy(), cells.to_numpy(), span
    places = pd.Index(steps).get_indexer(cells.astype(object))
    spread = np.where(places < 0, np.nan, places + random.uniform(-0.35, 0.35, len(places)))
    ticks = {"tickvals": list(range(len(steps))), "ticktext": [literal(label, 16) for label in steps]}
    return np.arange(len(steps)), spread, ticks | {"range": [-0.5, len(steps) - 0.5]}


def explanation_figure(explanation: Explanation) -> go.Figure:
    if not explanation.by_paper:
        return voters_figure(explanation)
    draw = delta_curve if explanation.is_number else delta_bars
    return draw(explanation, explanation.target or "outcome")
