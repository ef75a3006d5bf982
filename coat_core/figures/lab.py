"""The overlap lab as one animated figure: the numbers, the points and the curve change together, in the browser.

It is built from plain dicts. Plotly's checks of every value would take longer than all of the lab's counting.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.experiments.clouds import CLASSES
from coat_core.experiments.overlap import LARGEST_SCALE
from coat_core.figures.case_map import dot_size
from coat_core.figures.style import ACCENT, BAD, GOOD, MUTED, class_colours, class_symbols
from coat_core.inversions.tally import CHANCE

SCORE_NAMES = {"gamma_over_max": "Γ/Γmax", "gamma_over_cls": "Γ/Γcls", "rate": "Rate", "local_rate": "Local rate"}
_MILLISECONDS_A_FRAME = 220
_CURVE, _BAND, _CLEAR = "#8E6BD1", "rgba(142,107,209,0.22)", "rgba(0,0,0,0)"
_PLOTS = [0, 0.78]
_AT_ONCE = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}

Spec = dict[str, Any]


class Still(NamedTuple):
    """The lab at one scale: the traces that move, and the view's half-width and half-height."""

    scale: float
    traces: list[Spec]
    reach: list[float]


class Animation(go.Figure):
    """A figure whose traces, frames and player go to the browser as they are given; only its layout can be changed."""

    def __init__(self, figure: Any, plain: Spec | None = None, player: Spec | None = None) -> None:
        if isinstance(figure, Animation):  # Like any figure, it can copy another.
            figure, (plain, player) = go.Figure.to_dict(figure), figure._motion
        super().__init__(figure, _validate=False)
        self._motion: tuple[Spec, Spec] = plain or {}, player or {}

    def to_dict(self) -> Spec:
        plain, player = self._motion
        return plain | {"layout": super().to_dict()["layout"] | player}


def lab_stills(motion: pd.DataFrame, sweep: pd.DataFrame, score: str) -> list[Still]:
    """From `overlap_motion` and one seed's `overlap_sweep`, at the same scales."""
    places = np.column_stack([motion["x"], motion["y"]]).round(2).reshape(len(sweep), -1, 2)
    labels = motion["class"].to_numpy()[: places.shape[1]]
    stills = []
    for points, values in zip(places, sweep.to_numpy(float).tolist(), strict=True):
        row = dict(zip(sweep.columns, values, strict=True))
        classes: list[Spec] = [dict(zip("xy", points[labels == label].T.tolist(), strict=True)) for label in CLASSES]
        side = "top right" if row["scale"] < 4 else "top left"
        position = {
            "x": [row["scale"]],
            "y": [row[score]],
            "text": [f"<b>scale {row['scale']:g}</b>"],
            "textposition": side,
        }
        traces = [*classes, position, {"text": _readouts(row)}]
        # The view widens more slowly than the clouds, so that they are seen to spread.
        reach = (1.04 * np.abs(points).max(axis=0) + 3).round(1).tolist()
        stills.append(Still(row["scale"], traces, reach))
    return stills


def lab_figure(
    now: Still, stills: list[Still], sweep: pd.DataFrame, band: pd.DataFrame, score: str, *, zoom: float = 1.0
) -> go.Figure:
    """Show `now`, with a play button and a scrubber that go through the `stills` of the `sweep`."""
    size = sum(len(trace["x"]) for trace in now.traces[: len(CLASSES)])
    moving = [style | trace for style, trace in zip(_moving_styles(size, zoom), now.traces, strict=True)]
    curves, names = _curves(sweep, band, score), [f"{still.scale:g}" for still in stills]
    positions = list(range(len(curves), len(curves) + len(moving)))
    frames = [
        {"name": name, "data": still.traces, "traces": positions, "layout": _view(still.reach)}
        for still, name in zip(stills, names, strict=True)
    ]
    layout = _layout(now.reach, score, max(max(curve["y"]) for curve in curves), zoom)
    player = _player(names, _nearest_step(now, sweep))
    return Animation({"layout": layout}, {"data": [*curves, *moving], "frames": frames}, player)


def _nearest_step(now: Still, sweep: pd.DataFrame) -> int:
    return int(np.abs(np.log(sweep["scale"].to_numpy() / now.scale)).argmin())


def _readouts(row: dict[Any, Any]) -> list[str]:
    shown = {"Γ": f"{row['gamma']:,.0f}"} | {
        SCORE_NAMES[score]: format(row[score], _format(score)) for score in ("gamma_over_max", "gamma_over_cls", "rate")
    }
    return [*shown, *(f"<b>{value}</b>" for value in shown.values())]


def _format(score: str) -> str:
    return ".1%" if score.startswith("gamma") else ".3f"


def _moving_styles(size: int, zoom: float) -> list[Spec]:
    """The two classes, the position on the curve, and the numbers."""
    colours, symbols = class_colours(CLASSES), class_symbols(CLASSES)
    dot = {"size": zoom * dot_size(2 * size), "opacity": 0.8}
    classes: list[Spec] = [
        {"name": label, "marker": dot | {"color": colours[label], "symbol": symbols[label]}} for label in CLASSES
    ]
    position: Spec = {"name": "now", "xaxis": "x2", "yaxis": "y2", "marker": {"color": BAD, "size": 14 * zoom}}
    position |= {"mode": "markers+text", "hoverinfo": "x+y", "textfont": {"size": 14 * zoom, "color": BAD}}
    places: Spec = {"x": [0.12, 0.4, 0.65, 0.9] * 2, "y": [0.95] * 4 + [0.4] * 4, "xaxis": "x3", "yaxis": "y3"}
    numbers: Spec = {"mode": "text", "hoverinfo": "skip", "textfont": {"size": [15 * zoom] * 4 + [25 * zoom] * 4}}
    shared = {"type": "scatter", "mode": "markers", "showlegend": False, "cliponaxis": False}
    return [shared | style for style in (*classes, position, places | numbers)]


def _curves(sweep: pd.DataFrame, band: pd.DataFrame, score: str) -> list[Spec]:
    def line(name: str, x: Any, y: Any, **style: Any) -> Spec:
        axes = {
            "type": "scatter",
            "mode": "lines",
            "xaxis": "x2",
            "yaxis": "y2",
            "hovertemplate": f"scale %{{x}}: %{{y:{_format(score)}}}",
        }
        return axes | {"name": name, "x": list(x), "y": list(y), "line": style}

    edges, scales = band["scale"].tolist(), sweep["scale"].tolist()
    outline = [*band[f"{score}_low"], *band[f"{score}_high"].tolist()[::-1]]
    seeds = line("seeds", edges + edges[::-1], outline, width=0)
    curves = [
        seeds | {"fill": "toself", "fillcolor": _BAND, "hoverinfo": "skip", "hovertemplate": None},
        line("chance", [scales[0], scales[-1]], [_chance(sweep, score)] * 2, color=MUTED, dash="dash", width=1.5),
        line(SCORE_NAMES[score], scales, sweep[score], color=_CURVE, width=3),
    ]
    if "bayes_error" in sweep:
        curves.append(line("Bayes error", scales, sweep["bayes_error"], color=GOOD, dash="dot", width=2.5))
    return curves


def _chance(sweep: pd.DataFrame, score: str) -> float:
    return float(sweep[f"chance_{score}"].iloc[0]) if score.startswith("gamma") else CHANCE


def _view(reach: list[float]) -> Spec:
    return {"xaxis": {"range": [-reach[0], reach[0]]}, "yaxis": {"range": [-reach[1], reach[1]]}}


def _layout(reach: list[float], score: str, top: float, zoom: float) -> Spec:
    view, hidden = _view(reach), {"visible": False, "fixedrange": True, "range": [0, 1]}
    # With these, Plotly does not measure each tick's label to see whether it fits.
    unmeasured = {"automargin": False, "tickangle": 0, "ticklabeloverflow": "allow"}
    plane = unmeasured | {"zeroline": False, "showgrid": True, "nticks": 7}
    scales = {
        "type": "log",
        "range": [0, np.log10(LARGEST_SCALE)],
        "tickvals": [1, 5, 25, 100, 500],
        "title": {"text": "Overlap scale", "standoff": 2},
    }
    scores = {"tickformat": "~%" if score.startswith("gamma") else "~f", "range": [-0.01 * top, 1.06 * top]}
    return {
        "template": {"layout": {"hovermode": "closest"}},  # The default one styles every kind of trace, and is long.
        "height": round(540 * zoom),
        # Fixed margins: Plotly draws the whole figure again each time that a label or the scrubber pushes one.
        "margin": {"l": 38 * zoom**2, "r": 16 * zoom, "t": 30, "b": 124 * zoom, "pad": 4, "autoexpand": False},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": _PLOTS[1] + 0.01, "yanchor": "bottom"},
        "xaxis": view["xaxis"] | plane | {"domain": [0, 0.46]},
        "yaxis": view["yaxis"] | plane | {"domain": _PLOTS, "scaleanchor": "x"},
        "xaxis2": unmeasured | scales | {"domain": [0.57, 1], "anchor": "y2", "showgrid": True},
        "yaxis2": unmeasured | scores | {"domain": _PLOTS, "anchor": "x2"},
        "xaxis3": hidden | {"anchor": "y3"},
        "yaxis3": hidden | {"domain": [0.88, 1], "anchor": "x3"},
    }


def _player(names: list[Any], active: int) -> Spec:
    play = _AT_ONCE | {"frame": {"duration": _MILLISECONDS_A_FRAME, "redraw": True}, "fromcurrent": True}
    buttons = [
        {"label": "▶ Play", "method": "animate", "args": [None, play]},
        {"label": "Pause", "method": "animate", "args": [[None], _AT_ONCE]},
    ]
    below = {"y": 0, "yanchor": "top", "bordercolor": MUTED}
    menu = {"type": "buttons", "direction": "left", "showactive": False, "x": 0, "xanchor": "left", "pad": {"t": 66}}
    scrubber = {
        "active": active,
        "steps": [{"label": name, "method": "animate", "args": [[name], _AT_ONCE]} for name in names],
        "pad": {"t": 66, "l": 140},
        "currentvalue": {"visible": False},
        "bgcolor": "#A9CCE8",
        "activebgcolor": ACCENT,
        "tickcolor": _CLEAR,
    }
    return {
        "updatemenus": [below | menu | {"buttons": buttons, "bgcolor": _CLEAR, "font": {"color": ACCENT, "size": 14}}],
        "sliders": [below | scrubber | {"borderwidth": 0}],
    }
