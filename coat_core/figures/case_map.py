"""The map of the cases. Each point carries its case's position as `customdata`, for clicks and selections."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from coat_core.analysis.embedding import CaseMap
from coat_core.analysis.explorer import class_groups
from coat_core.arrays import Floats, Integers
from coat_core.figures.style import (
    BAD,
    MUTED,
    NUMBER_SCALE,
    RATE_SCALE,
    class_colours,
    class_symbols,
    literal,
    new_figure,
)
from coat_core.tables.outcome import Outcome

_MOST_IN_SVG = 1_000
_MOST_IN_LEGEND = 30


class ClassLook(NamedTuple):
    """A class, or the pool of the smallest ones, as it is drawn. `members` are its cases' positions."""

    name: str
    colour: str
    symbol: str
    members: Integers


def map_figure(
    case_map: CaseMap,
    rows: Sequence[Any] | np.ndarray,
    outcome: Outcome,
    *,
    classes: Iterable[Any] = (),
    rates: Floats | None = None,
    colour_by_rate: bool = False,
    marked: Sequence[int] | np.ndarray = (),
    mark_name: str = "anchor",
    outcome_name: str = "outcome",
    height: int = 460,
) -> go.Figure:
    """The cases, coloured by outcome or by their `rates`, with a ring round those at the `marked` positions.

    `rows` are their row numbers. Give all of the table's `classes` if the cases are a sample, to keep the colours.
    """
    points, size = case_map.drawn, len(outcome)
    hovers = case_hovers(rows, outcome, outcome_name)
    if rates is not None:
        hovers = hovers + np.array(["" if np.isnan(rate) else f"<br>inversion rate {rate:.3f}" for rate in rates])

    def dots(cases: Integers, name: str = "", **marker: Any) -> dict[str, Any]:
        return {
            "type": scatter_type(size),
            "mode": "markers",
            "x": points[cases, 0],
            "y": points[cases, 1],
            "customdata": cases,
            "text": hovers[cases],
            "hoverinfo": "text",
            "name": name,
            "showlegend": bool(name),
            "marker": {"size": dot_size(size), "opacity": 0.85} | marker,
            "unselected": {"marker": {"opacity": 0.45}},
        }

    if colour_by_rate and rates is not None:
        rising = np.argsort(rates)[: np.isfinite(rates).sum()]  # The worst are drawn last, on top.
        scale: dict[str, Any] = {
            "colorscale": RATE_SCALE,
            "cmin": 0,
            "cmax": 1,
            "colorbar": colour_bar("inversion rate"),
        }
        traces = [dots(rising, color=rates[rising], **scale)]
        if len(unrated := np.flatnonzero(np.isnan(rates))):
            traces.append(dots(unrated, "no rate: nothing to compare", color=MUTED))
    elif outcome.has_classes:
        looks = class_looks(outcome, classes, _MOST_IN_LEGEND)
        traces = [dots(look.members, look.name, color=look.colour, symbol=look.symbol) for look in looks]
    else:
        bar = colour_bar(literal(outcome_name, 24))
        traces = [dots(np.arange(size), color=outcome.values, colorscale=NUMBER_SCALE, colorbar=bar)]
    if len(marked):
        ring = {"symbol": "circle-open", "size": 22 if len(marked) == 1 else 15, "color": BAD, "line": {"width": 3}}
        traces.append(dots(np.asarray(marked), mark_name, **ring) | {"hoverinfo": "skip"})
    return new_figure(traces, height=height, hovermode="closest", showlegend=True, **_axes(case_map))


def class_looks(outcome: Outcome, classes: Iterable[Any], most: int, keep: int | None = None) -> list[ClassLook]:
    everyone = list(classes) or outcome.levels.tolist()
    colours, symbols, labels = class_colours(everyone), class_symbols(everyone), outcome.levels.tolist()
    groups, names = class_groups(outcome, most, keep)
    looks = []
    for group, name in enumerate(names):
        if len(members := np.flatnonzero(groups == group)):
            label = None if len(labels) > most and group == most - 1 else labels[outcome.codes[members[0]]]
            looks.append(ClassLook(literal(name, 24), colours.get(label, MUTED), symbols.get(label, "circle"), members))
    return looks


def case_hovers(rows: Sequence[Any] | np.ndarray, outcome: Outcome, outcome_name: str, noun: str = "row") -> np.ndarray:
    shown = [literal(level, 60) if outcome.has_classes else f"{level:,.8g}" for level in outcome.levels]
    name = literal(outcome_name, 40)
    lines = [f"<b>{noun} {row}</b><br>{name}: {shown[code]}" for row, code in zip(rows, outcome.codes, strict=True)]
    return np.array(lines, dtype=object)


def scatter_type(points: int) -> str:
    """SVG is sharp and starts at once, but crawls with thousands of points."""
    return "scatter" if points <= _MOST_IN_SVG else "scattergl"


def dot_size(points: int) -> float:
    return float(np.interp(np.log10(points), [1.5, 2.5, 3.7], [12, 8, 4.5]))


def colour_bar(title: str) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, "thickness": 12, "outlinewidth": 0}


def _axes(case_map: CaseMap) -> dict[str, Any]:
    if case_map.axes is None:
        bare = {
            "title": None,
            "automargin": False,
            "showticklabels": False,
            "showgrid": False,
            "zeroline": False,
            "showline": True,
            "mirror": True,
        }
        bare_line = bare | {"linecolor": "rgba(138,147,158,0.35)"}
        return {"xaxis": bare_line, "yaxis": bare_line | {"scaleanchor": "x"}}
    axes: dict[str, Any] = {}
    for name, axis in zip(("xaxis", "yaxis"), case_map.axes, strict=True):
        axes[name] = {"title": {"text": literal(axis.title, 50)}, "zeroline": False, "showgrid": True}
        if axis.ticks:
            axes[name] |= {
                "tickvals": list(axis.ticks),
                "ticktext": [literal(text, 18) for text in axis.ticks.values()],
            }
    spans = np.ptp(case_map.points, axis=0)
    if spans.max() < 2.5 * spans.min():  # Columns in like units: keep circles round.
        axes["yaxis"]["scaleanchor"] = "x"
    return axes
