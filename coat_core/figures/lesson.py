"""The lesson's charts: the plane of lettered cases, and a small chart for each step."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from coat_core.analysis.anchor import Anchor
from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.experiments.lesson import SIDE, grid_places
from coat_core.figures.style import (
    ACCENT,
    BAD,
    CONTRAST,
    GOOD,
    GUIDE,
    MUTED,
    NUMBER_SCALE,
    PALETTE,
    literal,
    new_figure,
)

EMPTY_SPOT = -1
_NAMED = {"blue": ACCENT, "orange": CONTRAST, "green": GOOD, "pink": PALETTE[3], "red": BAD, "purple": PALETTE[6]}
_CLEAR = "rgba(0,0,0,0)"
_CASE_RADIUS = 0.45


def outcome_colours(outcome: Outcome) -> dict[Any, str]:
    """A class named after a colour has that colour. Numbers get shades by rank."""
    levels = outcome.levels.tolist()
    if not outcome.has_classes:
        return dict(zip(levels, sample_colorscale(NUMBER_SCALE, np.linspace(0.25, 0.75, len(levels))), strict=True))
    spare = cycle(colour for colour in PALETTE if colour not in [_NAMED.get(level) for level in levels])
    return {level: _NAMED.get(level) or next(spare) for level in levels}


def plane_figure(base: Cases, anchor: int | None = None, *, invitation: str = "") -> go.Figure:
    """The lettered cases. A click gives a case's position as `customdata`, or EMPTY_SPOT and a place on the grid."""
    cases, outcome, drawn = base.X, base.outcomes, _fanned(base.X)
    grid = grid_places()
    free = grid[np.linalg.norm(grid[:, None] - drawn, axis=2).min(axis=1) > _CASE_RADIUS]
    spots = {"x": free[:, 0], "y": free[:, 1], "customdata": np.full(len(free), EMPTY_SPOT), "showlegend": False}
    hover = {"hovertemplate": f"{invitation} %{{x}}, %{{y}}<extra></extra>", "hoverlabel": {"bordercolor": MUTED}}
    traces = [{"mode": "markers", "marker": {"color": _CLEAR, "size": 14}} | spots | hover]
    for code, (level, colour) in enumerate(outcome_colours(outcome).items()):
        members, name = np.flatnonzero(outcome.codes == code), level_name(level)
        shape = ("circle", "square", "hexagon")[code % 3] if outcome.has_classes else "circle"
        marker = {"color": colour, "size": 26, "symbol": shape}
        letters = {"text": cases.index[members], "textfont": {"color": "white", "size": 14, "weight": 700}}
        hovers = [f"case {letter} at {x:g}, {y:g}: {name}" for letter, x, y in cases.iloc[members].itertuples()]
        dots = {"x": drawn[members, 0], "y": drawn[members, 1], "customdata": members, "marker": marker, "name": name}
        traces.append(dots | letters | {"mode": "markers+text", "hovertext": hovers, "hoverinfo": "text"})
    axis = {"range": [-0.6, SIDE + 0.6], "dtick": 2, "zeroline": False, "showgrid": True, "fixedrange": True}
    square = axis | {"constrain": "domain", "title": None}
    figure = new_figure(traces, xaxis=square, yaxis=square | {"scaleanchor": "x"}, hovermode="closest")
    if anchor is not None:
        _ring(figure, drawn[anchor], 0.62, line={"color": BAD, "width": 3})
    for (x, y), pile in cases.groupby(["x", "y"]):
        if len(pile) > 1:
            figure.add_annotation(x=x, y=y, text="×", showarrow=False)
            below = max(y - _pile_radius(len(pile)) - 1, -0.3)
            figure.add_annotation(x=x, y=below, text=f"{len(pile)} cases on one spot", showarrow=False)
    return figure.update_layout(showlegend=len(outcome.levels) <= 4, legend={"itemsizing": "constant"})


def with_reach(figure: go.Figure, anchor: Anchor, cases: Iterable[int]) -> go.Figure:
    """Draw a circle round the anchor through each of these cases: whatever is inside is nearer."""
    centre = anchor.base.X.to_numpy()[anchor.case]
    for case in cases:
        _ring(figure, centre, anchor.distances[case], line=GUIDE, fillcolor="rgba(138,147,158,0.08)")
    return figure


def with_spokes(figure: go.Figure, anchor: Anchor, cases: Iterable[int]) -> go.Figure:
    drawn = _fanned(anchor.base.X)
    for case in cases:
        (x0, y0), (x1, y1) = drawn[anchor.case], drawn[case]
        figure.add_shape(type="line", x0=x0, y0=y0, x1=x1, y1=y1, line={"color": BAD, "width": 2.5}, layer="between")
    return figure


def with_regions(figure: go.Figure, outcome: Outcome, grid_deltas: pd.DataFrame, new: Sequence[float]) -> go.Figure:
    """Tint each place of `grid_places` by the outcome with the lowest ΔΓ there, and mark the new case."""
    ticks, colours = np.unique(grid_places()), list(outcome_colours(outcome).values())
    best = grid_deltas.to_numpy().argmin(axis=1).reshape(len(ticks), -1).T
    tint = {"colorscale": colours, "zmin": 0, "zmax": len(colours) - 1, "opacity": 0.2, "showscale": False}
    figure.add_heatmap(x=ticks, y=ticks, z=best, hoverinfo="skip", **tint)
    star = {"symbol": "star", "size": 24, "color": BAD}
    return figure.add_scatter(x=new[:1], y=new[1:], mode="markers", marker=star, name="new", hoverinfo="skip")


def distances_figure(anchor: Anchor, roles: Mapping[int, str]) -> go.Figure:
    """The other cases' distances from the anchor, nearest first. Those without a role are faded."""
    found, colours = anchor.neighbours, outcome_colours(anchor.base.outcomes)
    bar = go.Bar(
        x=found["distance"],
        y=found[anchor.noun],
        orientation="h",
        marker={"color": found["outcome"].map(colours), "opacity": np.where(found.index.isin(roles), 1, 0.3)},
        text=[roles.get(case, "") for case in found.index],
        textposition="auto",
        hovertemplate="case %{y}: %{x:.3g}<extra></extra>",
    )
    across = f"Distance from {anchor.name(anchor.case)}"
    return new_figure([bar], x=across, yaxis={"autorange": "reversed", "title": None, "dtick": 1})


def counts_figure(
    outcome: Outcome,
    counts: pd.Series,
    *,
    x: str,
    y: str,
    outcomes: Iterable[Any],
    ceiling: tuple[str, float] | None = None,
) -> go.Figure:
    """A labelled bar for each count, in the colour of its outcome, under a named `ceiling` if there is one."""
    colours = outcome_colours(outcome)
    bar = _bars(counts, marker={"color": [colours[level] for level in outcomes]})
    figure = new_figure([bar], x=x, y=y, xaxis={"type": "category"})
    if ceiling:
        line = {"dash": "dash", "color": BAD, "width": 2}
        figure.add_hline(ceiling[1], line=line, annotation_text=ceiling[0], annotation_position="top left")
        figure.update_traces(textposition="auto", textangle=0)
    return figure.update_yaxes(range=[0, 1.15 * max(counts.max(), ceiling[1] if ceiling else 1)])


def ties_figure(counts: pd.DataFrame) -> go.Figure:
    """Each case's inversions, split into the strict ones and the ties."""
    counts = counts.set_index("case")
    strict = _bars(counts["strict"], name="intruder nearer", marker={"color": MUTED})
    hatched = {"color": BAD, "pattern": {"shape": "/", "solidity": 0.85}}
    tied = _bars(counts["tied"], name="exactly as near", marker=hatched)
    figure = new_figure([strict, tied], x="Anchor", y="Inversions", barmode="stack", showlegend=True)
    whole_step = max(1, int(counts["inversions"].max()) // 5)
    return figure.update_traces(text=None).update_yaxes(rangemode="nonnegative", tickformat="d", dtick=whole_step)


def chance_figure(chance: pd.DataFrame) -> go.Figure:
    """What blind labels score, by the split between the classes."""
    chance = chance.set_index("split")
    ratio = _bars(chance["gamma_over_max"], "{:.0%}", name="Γ/Γmax", marker={"color": BAD})
    rate = _bars(chance["rate"], "{:.2f}", name="Inversion rate", marker={"color": MUTED})
    figure = new_figure([ratio, rate], x="Cases in the two classes", y="Mean score of blind labels")
    return figure.update_yaxes(range=[0, 0.6])


def _bars(values: pd.Series, form: str = "{:,}", **style: Any) -> go.Bar:
    texts, names = [form.format(value) for value in values], [level_name(label) for label in values.index]
    return go.Bar(x=names, y=values, text=texts, textposition="outside", hoverinfo="x+y", cliponaxis=False, **style)


def level_name(level: Any) -> str:
    return f"{level:.12g}" if isinstance(level, float) else literal(level)


def _ring(figure: go.Figure, centre: Floats, radius: float, **style: Any) -> None:
    (x0, y0), (x1, y1) = centre - radius, centre + radius
    figure.add_shape(type="circle", x0=x0, y0=y0, x1=x1, y1=y1, layer="between", **style)


def _pile_radius(cases: Any) -> Any:
    return np.maximum(1.5 * _CASE_RADIUS, 0.18 * cases)


def _fanned(cases: pd.DataFrame) -> Floats:
    """Cases on one spot stand in a circle round it."""
    piles = cases.groupby(["x", "y"])["x"]
    turn, height = piles.cumcount().to_numpy(), piles.transform("size").to_numpy()
    radius, angle = (height > 1) * _pile_radius(height), 2 * np.pi * turn / height
    return cases.to_numpy() + radius[:, None] * np.column_stack([np.sin(angle), np.cos(angle)])
