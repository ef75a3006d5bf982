"""A small hypergraph, drawn with a row a case and a column an atom, above the strengths of its blocks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.experiments.hcbr.example import Walkthrough
from coat_core.figures.style import MUTED, class_colours, class_markers, down_the_side, literal, new_figure

_ROW_HEIGHT, _BARS_HEIGHT, _GAP_HEIGHT = 32, 150, 30
_NEW = {"color": MUTED, "symbol": "star"}
_BAND = "rgba(138, 147, 158, 0.16)"


def hypergraph_figure(walk: Walkthrough, step: int, query: set[str]) -> go.Figure:
    """Each case is a line through its atoms, and each block a grey band. The bars are μ after `step` steps."""
    model = walk.model_after(step)
    mu = model.strengths()
    blocks = model.blocks()["atoms"].iloc[_first_order(walk)]
    known = [atom for block in blocks for atom in block]
    place = {atom: position for position, atom in enumerate([*known, *sorted(query - set(known))])}
    rows = [f"{number}. {literal(label, 14)}" for number, label in enumerate(walk.labels, 1)] + ["<b>New case</b>"]
    plot_height = _ROW_HEIGHT * len(rows) + _GAP_HEIGHT + _BARS_HEIGHT
    edges = [*_cases(walk, place, step), _edge(query, place, len(walk.cases), _NEW, "New case", len(known))]
    figure = new_figure(edges, height=plot_height + 90, barmode="overlay", legend={"y": 0, "yanchor": "top"})
    atoms = [literal(atom, 14) if atom in known else f"<i>{literal(atom, 14)}</i>?" for atom in place]
    figure.update_xaxes(tickvals=list(place.values()), ticktext=atoms, side="top", range=[-0.6, len(place) - 0.4])
    down_the_side(figure, rows).update_yaxes(domain=[(_BARS_HEIGHT + _GAP_HEIGHT) / plot_height, 1])
    figure.update_layout(yaxis2={"domain": [0, _BARS_HEIGHT / plot_height], "title": {"text": "Strength μ"}})
    figure.update_xaxes(fixedrange=True, zeroline=False).update_yaxes(fixedrange=True)
    spans = pd.DataFrame([(place[block[0]], place[block[-1]]) for block in blocks], blocks.index, ["first", "last"])
    for first, last in spans.itertuples(index=False):
        band = {"x0": first - 0.46, "x1": last + 0.46, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", fillcolor=_BAND, line_width=0, layer="below", **band)
    before = walk.model_after(max(step - 1, 0)).strengths()
    return figure.add_traces(_strength_bars(mu.loc[blocks.index], before.loc[blocks.index], spans.mean(axis=1)))


def _first_order(walk: Walkthrough) -> np.ndarray:
    """The blocks in the order of their first strengths, so that training does not move the columns."""
    mu = walk.model_after(0).strengths().to_numpy()
    return np.argsort(mu[:, -1] - mu[:, 0], kind="stable")


def _cases(walk: Walkthrough, place: dict[str, int], step: int) -> list[go.Scatter]:
    markers, current = class_markers(walk.labels), walk.steps["case"].iloc[step - 1] if step else None
    return [
        _edge(case, place, row, markers[label], f"Case {row + 1}").update(opacity=1 if current in (None, row) else 0.35)
        for row, (case, label) in enumerate(zip(walk.cases, walk.labels, strict=True))
    ]


def _edge(
    atoms: Iterable[str], place: dict[str, int], row: int, look: dict[str, Any], name: str, unknown: float = np.inf
) -> go.Scatter:
    """Atoms placed at `unknown` or past it are hollow."""
    ordered, symbol = sorted(atoms, key=place.__getitem__), look["symbol"]
    return go.Scatter(
        x=[place[atom] for atom in ordered],
        y=[row] * len(ordered),
        mode="lines+markers",
        line={"color": look["color"], "width": 3},
        marker={"size": 15, "symbol": [symbol if place[atom] < unknown else f"{symbol}-open" for atom in ordered]},
        hovertext=[f"{name} holds {literal(atom)}" for atom in ordered],
        hoverinfo="text",
        showlegend=False,
    )


def _strength_bars(mu: pd.DataFrame, before: pd.DataFrame, centres: pd.Series) -> list[Any]:
    colours, width, traces = class_colours(mu.columns), 0.76 / mu.shape[1], []
    moved_at, moved_from = [], []
    for position, (label, strengths) in enumerate(mu.items()):
        x = centres + (position - (mu.shape[1] - 1) / 2) * width
        bars = {"x": x, "y": strengths, "width": 0.92 * width, "marker_color": colours[label], "yaxis": "y2"}
        traces.append(go.Bar(name=f"Strength for {literal(label, 20)}", hovertemplate="μ = %{y:.3f}", **bars))
        moved = ~np.isclose(strengths, before[label])
        moved_at += x[moved].tolist()
        moved_from += before[label][moved].tolist()
    if moved_at:
        marker = {"symbol": "line-ew", "size": 20, "line": {"width": 3, "color": "#6B7480"}}
        ticks = {"x": moved_at, "y": moved_from, "mode": "markers", "marker": marker, "yaxis": "y2"}
        traces.append(go.Scatter(name="Before this step", hovertemplate="μ = %{y:.3f}", **ticks))
    return traces
