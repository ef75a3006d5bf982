"""The map of the cases. Each point carries its case's position as `customdata`, for clicks and selections."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from coat_core.analysis.embedding import CaseMap, MapAxis
from coat_core.analysis.explorer import Explorer, class_groups
from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.figures.style import BAD, BARE, MUTED, NUMBER_SCALE, RATE_SCALE, class_markers, literal, new_figure, ring

_MOST_IN_SVG = 1_000
_MOST_IN_LEGEND = 30
_DATE_TICKS = 5
_FADED = 0.12
_INK = "#30343B"


class ClassLook(NamedTuple):
    """A class, or the pool of the smallest ones, as it is drawn. `members` are its cases' positions."""

    name: str
    marker: dict[str, Any]
    members: Integers


def map_figure(
    case_map: CaseMap,
    cases: Cases,
    *,
    classes: Iterable[Any] = (),
    rates: Floats | None = None,
    rate_name: str = "inversion rate",
    colour_by_rate: bool = False,
    rate_range: tuple[float, float] = (0, 1),
    marked: Sequence[int] | np.ndarray = (),
    mark_name: str = "anchor",
    captions: Iterable[Sequence[str]] = (),
    lit: Flags | None = None,
) -> go.Figure:
    """The cases, coloured by outcome or by their `rates`, with a ring round those at the `marked` positions.

    Give all of the table's `classes` if the cases are a sample, to keep the colours.
    Each of the `captions` has a text for every case, to show on hovering. If some cases are `lit`, the others fade.
    """
    points, size, rows = case_map.drawn, len(cases), cases.row_numbers
    outcome, outcome_name = cases.outcomes, cases.target or "outcome"
    hovers = case_hovers(rows, outcome, outcome_name)
    for caption in captions:
        hovers = hovers + np.array([f"<br>{literal(text, 80)}" for text in caption])
    if rates is not None:
        hovers = hovers + np.array(["" if np.isnan(rate) else f"<br>{rate_name} {rate:.3f}" for rate in rates])

    def dots(members: Integers, name: str = "", **marker: Any) -> dict[str, Any]:
        opacity = 0.85 if lit is None else np.where(lit[members], 1.0, _FADED)
        return {
            "type": scatter_type(size),
            "mode": "markers",
            "x": points[members, 0],
            "y": points[members, 1],
            "customdata": members,
            "text": hovers[members],
            "hoverinfo": "text",
            "name": name,
            "showlegend": bool(name),
            "marker": {"size": dot_size(size), "opacity": opacity} | marker,
            "unselected": {"marker": {"opacity": 0.45}},
        }

    if colour_by_rate and rates is not None:
        rising = np.argsort(rates)[: np.isfinite(rates).sum()]  # The worst are drawn last, on top.
        (low, high), bar = rate_range, colour_bar(rate_name)
        traces = [dots(rising, color=rates[rising], colorscale=RATE_SCALE, cmin=low, cmax=high, colorbar=bar)]
        if len(unrated := np.flatnonzero(np.isnan(rates))):
            traces.append(dots(unrated, "no rate: nothing to compare", color=MUTED))
    elif outcome.has_classes:
        looks = class_looks(outcome, classes, _MOST_IN_LEGEND)
        traces = [dots(look.members, look.name, **look.marker) for look in looks]
        traces = [trace | {"legendrank": rank} for rank, trace in enumerate(traces)]
        traces.sort(key=lambda trace: -len(trace["x"]))  # A large class drawn last would bury the small ones.
    else:
        bar = colour_bar(literal(outcome_name, 24)) | date_ticks(outcome)
        traces = [dots(np.arange(size), color=outcome.values, colorscale=NUMBER_SCALE, colorbar=bar)]
    if len(marked):
        name, size_of_ring = (mark_name, 15) if len(marked) > 1 else ("", 22)
        traces.append(dots(np.asarray(marked), name, opacity=0.85, **ring(size_of_ring, BAD)) | {"hoverinfo": "skip"})
    figure = new_figure(traces, hovermode="closest", showlegend=True, **_axes(case_map, marked))
    if len(marked) == 1:  # A ring alone is lost among points of its own colour.
        _add_callout(figure, points[marked[0]], f"{mark_name}: row {rows[marked[0]]}")
    return figure


def _add_callout(figure: go.Figure, point: Floats, text: str) -> None:
    label = {"bgcolor": _INK, "bordercolor": "white", "borderpad": 3, "font": {"color": "white", "size": 13}}
    x, y = point
    figure.add_annotation(x=x, y=y, text=text, ax=0, ay=-42, standoff=11, arrowcolor=BAD, arrowwidth=2, **label)


def class_looks(outcome: Outcome, classes: Iterable[Any], most: int, keep: int | None = None) -> list[ClassLook]:
    labels = outcome.levels.tolist()
    markers = class_markers(list(classes) or labels)
    groups, names = class_groups(outcome, most, keep)
    looks = []
    for group, name in enumerate(names):
        if len(members := np.flatnonzero(groups == group)):
            label = None if len(labels) > most and group == most - 1 else labels[outcome.codes[members[0]]]
            looks.append(ClassLook(literal(name, 24), markers.get(label, {"color": MUTED}), members))
    return looks


def case_hovers(rows: Sequence[Any] | np.ndarray, outcome: Outcome, outcome_name: str, noun: str = "row") -> np.ndarray:
    is_text = outcome.has_classes or outcome.dated
    shown = [literal(level, 60) if is_text else f"{level:,.8g}" for level in outcome.as_shown(outcome.levels)]
    name = literal(outcome_name, 40)
    lines = [f"<b>{noun} {row}</b><br>{name}: {shown[code]}" for row, code in zip(rows, outcome.codes, strict=True)]
    return np.array(lines, dtype=object)


def date_ticks(outcome: Outcome) -> dict[str, Any]:
    """For an axis or a colour bar of an outcome that held dates, which is drawn in days."""
    if not outcome.dated:
        return {}
    days = np.linspace(outcome.levels[0], outcome.levels[-1], _DATE_TICKS)
    return {"tickvals": days.tolist(), "ticktext": outcome.as_shown(days).tolist()}


def scatter_type(points: int) -> str:
    """SVG is sharp and starts at once, but crawls with thousands of points."""
    return "scatter" if points <= _MOST_IN_SVG else "scattergl"


def dot_size(points: int) -> float:
    return float(np.interp(np.log10(points), [1.5, 2.5, 3.7], [12, 8, 4.5]))


def colour_bar(title: str) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, "thickness": 12, "outlinewidth": 0}


def _axes(case_map: CaseMap, marked: Sequence[int] | np.ndarray) -> dict[str, Any]:
    in_view = ~case_map.strays
    in_view[list(marked)[:1]] = True
    low, high = case_map.drawn[in_view].min(axis=0), case_map.drawn[in_view].max(axis=0)
    spans = high - low
    across, up = (_axis(axis) for axis in case_map.axes or (None, None))
    if case_map.axes is None or spans.max() < 2.5 * spans.min():  # In like units, circles stay round.
        up["scaleanchor"] = "x"
    if not in_view.all():
        across["range"], up["range"] = np.column_stack([low - spans / 15, high + spans / 15]).tolist()
    return {"xaxis": across, "yaxis": up, "legend": {"y": 1.01, "itemsizing": "constant"}}


def _axis(axis: MapAxis | None) -> dict[str, Any]:
    if axis is None:
        frame = {"showline": True, "mirror": True, "linecolor": "rgba(138,147,158,0.35)"}
        return BARE | frame | {"title": None, "automargin": False, "showticklabels": False}
    titled = {"title": {"text": literal(axis.title, 50)}, "zeroline": False, "showgrid": True}
    ticks = {"tickvals": list(axis.ticks), "ticktext": [literal(text, 18) for text in axis.ticks.values()]}
    return titled | ticks if axis.ticks else titled


def explorer_figure(explorer: Explorer) -> go.Figure:
    """The map of the cases, with a ring round the one with the highest rate."""
    rates = explorer.counts.case_rates
    return map_figure(explorer.map, explorer.base, rates=rates, marked=[int(np.nanargmax(rates))])
