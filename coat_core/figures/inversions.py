"""The inversion explorer's charts: an anchor's neighbours, intrusions by class, and the rate by horizon."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.anchor import Anchor
from coat_core.analysis.explorer import Breakdown, gap_trend
from coat_core.figures.case_map import case_hovers, class_looks, colour_bar, date_ticks, dot_size, scatter_type
from coat_core.figures.style import (
    ACCENT,
    BAD,
    BARE,
    CONTRAST,
    GUIDE,
    MUTED,
    NUMBER_SCALE,
    RATE_SCALE,
    down_the_side,
    literal,
    new_figure,
    ring,
)
from coat_core.inversions.tally import CHANCE

_MOST_LANES = 12
_MOST_LABELLED_CELLS = 8
_MOST_DOTS = 1_000
_GOLDEN_STEP = 0.618034
_ROLES: dict[str, dict[str, Any]] = {
    "in order": {"symbol": "circle", "opacity": 0.35},
    "displaced": {"symbol": "circle-open", "line": {"width": 2}},
    "intruder": {"symbol": "x"},
    "both": {"symbol": "diamond", "opacity": 0.8},
}
ROLE_NAMES = {"intruder": "intruder", "displaced": "displaced", "both": "intruder and displaced"}


def neighbours_figure(anchor: Anchor, *, classes: Iterable[Any] = (), pair: Sequence[int] = ()) -> go.Figure:
    """All other cases in order of distance, with their roles. `pair` is an intruder and a displaced case to join."""
    outcome, outcome_name, found = anchor.base.outcomes, anchor.base.target or "outcome", anchor.neighbours
    size, roles = len(outcome), found["role"].reindex(range(len(outcome))).to_numpy()
    x, y = found["place"].reindex(range(size), fill_value=0).to_numpy(), np.zeros(size)
    hovers = case_hovers(anchor.names, outcome, outcome_name, anchor.noun)
    hovers[found.index] += [
        f"<br>distance {distance:.4g}<br>displaces {displaces:,}, displaced by {intruders:,}"
        for distance, displaces, intruders in found[["distance", "displaces", "intruders"]].itertuples(index=False)
    ]
    if outcome.has_classes:
        lanes = class_looks(outcome, classes, _MOST_LANES, keep=anchor.case)
        for lane, look in enumerate(lanes):
            by_place = look.members[np.argsort(x[look.members], kind="stable")]
            y[by_place] = lane + 0.7 * ((0.5 + _GOLDEN_STEP * np.arange(len(by_place))) % 1 - 0.5)
        paints = [(look.members, {"color": look.marker["color"]}) for look in lanes]
        names = [f"<b>{look.name}</b>" if anchor.case in look.members else look.name for look in lanes]
        axis = {"tickvals": list(range(len(lanes))), "ticktext": names, "range": [len(lanes) - 0.4, -0.6]}
        height, axis["showgrid"] = 130 + max(170, 34 * len(lanes)), False
    else:
        y = outcome.values.astype(float)
        paints = [(np.arange(size), {"colorscale": NUMBER_SCALE, "cmin": y.min(), "cmax": y.max()})]
        height, axis = 340, {"title": {"text": literal(outcome_name, 30)}} | date_ticks(outcome)

    traces: list[dict[str, Any]] = []
    for role, look_of_role in _ROLES.items():
        marker = {"size": dot_size(size) * (0.8 if role == "in order" else 1.1), **look_of_role}
        if (roles == role).any():
            key = {"x": [None], "y": [None], "marker": marker | {"color": MUTED, "size": 9}, "legendgroup": role}
            traces.append({"type": "scatter", "mode": "markers", "name": ROLE_NAMES.get(role, role)} | key)
        for members, paint in paints:
            if len(cases := members[roles[members] == role]):
                dots = {"x": x[cases], "y": y[cases], "text": hovers[cases], "customdata": cases, "hoverinfo": "text"}
                style = {"type": scatter_type(size), "mode": "markers", "legendgroup": role, "showlegend": False}
                traces.append(style | dots | {"marker": marker | {"color": y[cases]} | paint})
    traces += _anchor_marks(x, y, anchor.case, list(pair), hovers[anchor.case])
    across = "Place in order of distance from the anchor"
    figure = new_figure(traces, height=height, x=across, yaxis=axis | {"zeroline": False}, xaxis={"zeroline": False})
    if len(pair):
        ends = dict(zip(("x0", "x1", "y0", "y1"), [*x[list(pair)], *y[list(pair)]], strict=True))
        figure.add_shape(type="line", line={"color": BAD, "width": 1.5}, **ends)
    if not outcome.has_classes:
        figure.add_hline(y[anchor.case], line={"dash": "dot", "color": MUTED, "width": 1.5})
    return figure.update_layout(hovermode="closest", showlegend=True)


def _anchor_marks(x: np.ndarray, y: np.ndarray, anchor: int, pair: list[int], hover: str) -> list[dict[str, Any]]:
    star = {"symbol": "star", "size": 17, "color": BAD}
    own = {"name": "anchor", "mode": "markers", "marker": star, "text": [hover], "hoverinfo": "text"}
    marks = [own | {"type": scatter_type(len(x)), "x": [0], "y": [y[anchor]], "customdata": [anchor]}]
    if pair:
        style = {"mode": "markers", "marker": ring(19, BAD, 2), "hoverinfo": "skip"}
        marks.append(style | {"type": scatter_type(len(x)), "name": "the triple below", "x": x[pair], "y": y[pair]})
    return marks


def intrusions_figure(intrusions: pd.DataFrame, *, highest: float = 0.0) -> go.Figure:
    """A heat map: for anchors of each class, how often a case of another class is wrongly the nearer one.

    The colours reach the `highest` rate at least, so that two maps can share them.
    """
    names = list(intrusions["anchor"].cat.categories)
    rates, hovers = np.full((len(names), len(names)), np.nan), np.full((len(names), len(names)), "", dtype=object)
    cells = intrusions["anchor"].cat.codes, intrusions["intruder"].cat.codes
    rates[cells] = intrusions["rate"]
    hovers[cells] = [
        f"{literal(row['intruder'], 40)} intrudes on {literal(row['anchor'], 40)}<br>"
        f"in {row['wrong']:,.12g} of {row['comparable']:,.0f} pairs: {row['rate']:.3f}"
        for row in intrusions.to_dict("records")
    ]
    labels = np.where(np.isnan(rates), "", np.char.mod("%.2f", rates))
    heat = go.Heatmap(
        z=rates,
        text=labels,
        texttemplate="%{text}" if len(names) <= _MOST_LABELLED_CELLS else None,
        hovertext=hovers,
        hoverinfo="text",
        hoverongaps=False,
        colorscale=RATE_SCALE,
        zmin=0,
        zmax=max(highest, intrusions["rate"].max(), 0.05),
        xgap=2,
        ygap=2,
        colorbar=colour_bar("inversion rate"),
    )
    ticks, height = [literal(name, 18) for name in names], max(380, 130 + 18 * len(names))
    figure = new_figure(heat, height=height, x="The intruder's class", y="The anchor's class")
    return down_the_side(figure, ticks).update_xaxes(tickvals=list(range(len(names))), ticktext=ticks, **BARE)


def gaps_figure(pairs: pd.DataFrame, *, outcome_name: str = "outcome", ratios: bool = False) -> go.Figure:
    """Distance against outcome gap. Under a measure that fits, the gap rises with the distance."""
    trend, dots = gap_trend(pairs), pairs.iloc[:: -(-len(pairs) // _MOST_DOTS)]
    up = f"{'Ratio of' if ratios else 'Gap in'} {literal(outcome_name, 30)}"
    figure = new_figure(height=380, x="Distance between two rows", y=up, showlegend=True)
    faint = {"color": MUTED, "size": 4, "opacity": 0.4}
    figure.add_scatter(x=dots["distance"], y=dots["gap"], name="pairs", mode="markers", marker=faint, hoverinfo="skip")
    outline = {"x": [*trend["distance"], *trend["distance"][::-1]], "y": [*trend["low"], *trend["high"][::-1]]}
    band = {"fill": "toself", "fillcolor": "rgba(47,134,201,0.22)", "mode": "none", "hoverinfo": "skip"}
    figure.add_scatter(name="middle half", **outline, **band)
    return figure.add_scatter(x=trend["distance"], y=trend["median"], name="median", line={"color": ACCENT, "width": 3})


def horizon_figure(curves: Mapping[str, pd.DataFrame]) -> go.Figure:
    """The local rate as the horizon grows to all cases, for one or two measures."""
    figure = new_figure(height=380, x="Horizon (nearest neighbours)", y="Local rate")
    for (name, curve), colour, dash in zip(curves.items(), (ACCENT, CONTRAST), ("solid", "dash"), strict=False):
        line, hover = {"color": colour, "width": 3, "dash": dash}, "horizon %{x:,}: %{y:.3f}<extra></extra>"
        figure.add_scatter(x=curve["horizon"], y=curve["rate"], name=literal(name, 40), line=line, hovertemplate=hover)
    figure.add_hline(CHANCE, line=GUIDE, annotation_text="chance", annotation_position="top left")
    last = max(len(curve) for curve in curves.values())
    ticks = [tick for tick in (1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000) if tick < last / 1.8]
    top = max(CHANCE, *(curve["rate"].max() for curve in curves.values())) * 1.12
    figure.update_xaxes(type="log", tickvals=[*ticks, last], ticktext=[*(f"{tick:,}" for tick in ticks), "all"])
    return figure.update_yaxes(range=[-0.01, top], zeroline=False).update_layout(showlegend=len(curves) > 1)


def breakdown_figure(breakdown: Breakdown) -> go.Figure:
    """The rate at each horizon."""
    return horizon_figure({"rate": breakdown.horizons})
