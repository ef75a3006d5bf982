"""The overlap lab as one animated figure: the numbers, the points and the curve change together, in the browser.

It is built from plain dicts. Plotly's checks of every value would take longer than all of the lab's counting.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from coat_core.experiments.clouds import CLASSES, Draw
from coat_core.experiments.overlap import LARGEST_SCALE, Sample
from coat_core.figures.case_map import dot_size
from coat_core.figures.style import ACCENT, BAD, GOOD, MUTED, class_colours, class_symbols
from coat_core.inversions.tally import CHANCE

SCORE_NAMES = {"gamma_over_max": "Γ/Γmax", "gamma_over_cls": "Γ/Γcls", "rate": "Rate", "local_rate": "Local rate"}
_MILLISECONDS_A_FRAME = 220
_CURVE, _BAND, _CLEAR = "#8E6BD1", "rgba(142,107,209,0.22)", "rgba(0,0,0,0)"
_SEE_THROUGH = "CC"  # As part of the colour: with an opacity, the browser paints each dot on a layer of its own.
_PLOTS = [0, 0.78]
_AT_ONCE = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}

Spec = dict[str, Any]


class Still(NamedTuple):
    """The lab at one scale: the traces that move, and the view's half-width and half-height."""

    traces: list[Spec]
    reach: list[float]


def lab_figure(now: Sample, sweep: Sample, band: Sequence[Sample], score: str, *, zoom: float = 1.0) -> Spec:
    """Show `now`'s one scale, with a play button and a scrubber that go through the `sweep`'s."""
    still, scales = _still(now.draw, now.rows[0], score), np.array([row["scale"] for row in sweep.rows])
    styles = _moving_styles(len(now.draw.codes), zoom)
    moving = [style | trace for style, trace in zip(styles, still.traces, strict=True)]
    curves, names = _curves(sweep, band, score), [f"{scale:g}" for scale in scales]
    positions = list(range(len(curves), len(curves) + len(moving)))
    frames = [
        {"name": name, "data": frame.traces, "traces": positions, "layout": _view(frame.reach)}
        for frame, name in zip((_still(sweep.draw, row, score) for row in sweep.rows), names, strict=True)
    ]
    layout = _layout(still.reach, score, max(max(curve["y"]) for curve in curves), zoom)
    player = _player(names, int(np.abs(np.log(scales / now.rows[0]["scale"])).argmin()))
    return {"data": [*curves, *moving], "layout": layout | player, "frames": frames}


def _still(draw: Draw, row: dict[str, float], score: str) -> Still:
    plane = draw.at(row["scale"])[:2].round(2)
    classes: list[Spec] = [dict(zip("xy", plane[:, draw.codes == code].tolist(), strict=True)) for code in (0, 1)]
    position = {
        "x": [row["scale"]],
        "y": [row[score]],
        "text": [f"<b>scale {row['scale']:g}</b>"],
        "textposition": "top right" if row["scale"] < 4 else "top left",
    }
    # The view widens more slowly than the clouds, so that they are seen to spread.
    reach = (1.04 * np.abs(plane).max(axis=1) + 3).round(1).tolist()
    return Still([*classes, position, {"text": _readouts(row)}], reach)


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
    dot = {"size": zoom * dot_size(2 * size)}
    classes: list[Spec] = [
        {"name": label, "marker": dot | {"color": colours[label] + _SEE_THROUGH, "symbol": symbols[label]}}
        for label in CLASSES
    ]
    position: Spec = {"name": "now", "xaxis": "x2", "yaxis": "y2", "marker": {"color": BAD, "size": 14 * zoom}}
    position |= {"mode": "markers+text", "hoverinfo": "x+y", "textfont": {"size": 14 * zoom, "color": BAD}}
    places: Spec = {"x": [0.12, 0.4, 0.65, 0.9] * 2, "y": [0.95] * 4 + [0.4] * 4, "xaxis": "x3", "yaxis": "y3"}
    numbers: Spec = {"mode": "text", "hoverinfo": "skip", "textfont": {"size": [15 * zoom] * 4 + [25 * zoom] * 4}}
    shared = {"type": "scatter", "mode": "markers", "showlegend": False, "cliponaxis": False}
    return [shared | style for style in (*classes, position, places | numbers)]


def _curves(sweep: Sample, band: Sequence[Sample], score: str) -> list[Spec]:
    def line(name: str, x: Any, y: Any, **style: Any) -> Spec:
        axes = {
            "type": "scatter",
            "mode": "lines",
            "xaxis": "x2",
            "yaxis": "y2",
            "hovertemplate": f"scale %{{x}}: %{{y:{_format(score)}}}",
        }
        return axes | {"name": name, "x": list(x), "y": list(y), "line": style}

    rows = sweep.rows
    edges, scales = ([row["scale"] for row in part] for part in (band[0].rows, rows))
    by_seed = np.array([[row[score] for row in sample.rows if row["scale"] in edges] for sample in (*band, sweep)])
    outline = by_seed.min(axis=0).tolist() + by_seed.max(axis=0).tolist()[::-1]
    seeds = line("seeds", edges + edges[::-1], outline, width=0)
    chance = rows[0].get(f"chance_{score}", CHANCE)
    curves = [
        seeds | {"fill": "toself", "fillcolor": _BAND, "hoverinfo": "skip", "hovertemplate": None},
        line("chance", [scales[0], scales[-1]], [chance] * 2, color=MUTED, dash="dash", width=1.5),
        line(SCORE_NAMES[score], scales, [row[score] for row in rows], color=_CURVE, width=3),
    ]
    if "bayes_error" in rows[0]:
        errors = [row["bayes_error"] for row in rows]
        curves.append(line("Bayes error", scales, errors, color=GOOD, dash="dot", width=2.5))
    return curves


def _view(reach: list[float]) -> Spec:
    return {"xaxis": {"range": [-reach[0], reach[0]]}, "yaxis": {"range": [-reach[1], reach[1]]}}


def _layout(reach: list[float], score: str, top: float, zoom: float) -> Spec:
    view, hidden = _view(reach), {"visible": False, "fixedrange": True, "range": [0, 1]}
    # With these, Plotly does not measure each tick's label to see whether it fits.
    unmeasured = {"automargin": False, "tickangle": 0, "ticklabeloverflow": "allow"}
    plane = unmeasured | {"zeroline": False, "showgrid": True, "nticks": 7}
    scales = {
        "type": "log",
        "range": [0, float(np.log10(LARGEST_SCALE))],
        "tickvals": [1, 5, 25, 100, 500],
        "title": {"text": "Overlap scale", "standoff": 2},
    }
    scores = {"tickformat": "~%" if score.startswith("gamma") else "~f", "range": [-0.01 * top, 1.06 * top]}
    return {
        "font": {"size": round(12 * zoom**2)},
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
