"""The overlap lab as one figure with a frame for each scale, so that the browser can move the points and the curve.

It is built from plain dicts. Plotly's checks of every value would take longer than all of the lab's counting.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from coat_core.experiments.clouds import CLASSES, Draw
from coat_core.experiments.overlap import LARGEST_SCALE, Row, Sample
from coat_core.figures.case_map import dot_size
from coat_core.figures.style import BAD, GOOD, GUIDE, PALETTE, class_markers
from coat_core.inversions.tally import CHANCE

SCORE_NAMES = {"gamma_over_max": "Γ/Γmax", "gamma_over_cls": "Γ/Γcls", "rate": "Rate", "local_rate": "Local rate"}
_CURVE, _BAND = PALETTE[6], "rgba(142,107,209,0.22)"
_CLASSIC_LINES = {"N1": (PALETTE[3], "solid"), "N3": (PALETTE[5], "8px,4px"), "F1": (PALETTE[7], "dashdot")}
_SEE_THROUGH = "CC"  # This goes in the colour. With an opacity, the browser paints each dot on a layer of its own.
_ON_CURVE = {"xaxis": "x2", "yaxis": "y2"}

Spec = dict[str, Any]


def lab_figure(sweep: Sample, band: Sequence[Sample], score: str, compared: Sequence[str], zoom: float = 1.0) -> Spec:
    """The points beside the curve of one `score`, with the `compared` classic measures laid over it.

    The first traces get their places from a frame. `narrow` changes the layout for a phone.
    """
    curves = _curves(sweep, band, score, compared)
    top = 1.06 * max(max(curve["y"]) for curve in curves)
    return {
        "data": [*_moving_traces(len(sweep.draw.codes), zoom), *curves],
        "frames": [_frame(sweep.draw, row, score, top) for row in sweep.rows],
        "layout": _layout(top, "~%" if score.startswith("gamma") and not compared else "~f", zoom),
        "narrow": {
            "margin": {"t": 12 + 20 * zoom**2 * math.ceil(len(curves) / 2)},  # The legend has two entries in each row.
            "legend": {"x": 0, "xanchor": "left"},
            "xaxis": {"domain": [0, 1]},
            "yaxis": {"domain": [0.54, 1]},
            "xaxis2": {"domain": [0, 1]},
            "yaxis2": {"domain": [0, 0.45]},
        },
    }


def score_format(score: str) -> str:
    return ".1%" if score.startswith("gamma") else ".3f"


def _frame(draw: Draw, row: Row, score: str, top: float) -> Spec:
    scale = row["scale"]
    plane = draw.at(scale)[:2].round(2)
    classes = [dict(zip("xy", plane[:, draw.codes == code].tolist(), strict=True)) for code in (0, 1)]
    guide = {"x": [scale, scale], "y": [0, top]}
    side = "top right" if scale < 4 else "top left"
    position = {"x": [scale], "y": [row[score]], "text": [f"<b>scale {scale:g}</b>"], "textposition": side}
    # The view widens more slowly than the clouds, so that they are seen to spread.
    across, up = (1.04 * np.abs(plane).max(axis=1) + 3).round(1).tolist()
    view = {"xaxis": {"range": [-across, across]}, "yaxis": {"range": [-up, up]}}
    return {"value": scale, "data": [*classes, guide, position], "layout": view}


def _moving_traces(size: int, zoom: float) -> list[Spec]:
    """The two classes, the line down to the slider, and the position on the curve."""
    classes: list[Spec] = [
        {"name": label, "marker": marker | {"color": marker["color"] + _SEE_THROUGH, "size": zoom * dot_size(2 * size)}}
        for label, marker in class_markers(CLASSES).items()
    ]
    guide: Spec = {"mode": "lines", "line": {"color": BAD, "width": 1}, "hoverinfo": "skip", **_ON_CURVE}
    position: Spec = {"name": "now", "marker": {"color": BAD, "size": 14 * zoom}, "zorder": 1, **_ON_CURVE}
    position |= {"mode": "markers+text", "hoverinfo": "x+y", "textfont": {"size": 14 * zoom, "color": BAD}}
    shared = {"type": "scatter", "mode": "markers", "showlegend": False, "cliponaxis": False}
    return [shared | style for style in (*classes, guide, position)]


def _curves(sweep: Sample, band: Sequence[Sample], score: str, compared: Sequence[str]) -> list[Spec]:
    rows = sweep.rows
    edges, scales = ([row["scale"] for row in part] for part in (band[0].rows, rows))

    def line(name: str, x: list[float], y: list[float], spelled_as: str = score, **style: Any) -> Spec:
        hover = f"scale %{{x}}: %{{y:{score_format(spelled_as)}}}"
        shared = {"type": "scatter", "mode": "lines", "hovertemplate": hover, **_ON_CURVE}
        return shared | {"name": name, "x": x, "y": y, "line": style}

    def curve(name: str, column: str, **style: Any) -> Spec:
        return line(name, scales, [row[column] for row in rows], column, **style)

    by_seed = np.array([[row[score] for row in sample.rows if row["scale"] in edges] for sample in (*band, sweep)])
    outline = by_seed.min(axis=0).tolist() + by_seed.max(axis=0).tolist()[::-1]
    seeds = line("five seeds", edges + edges[::-1], outline, width=0)
    chance = rows[0].get(f"chance_{score}", CHANCE)
    curves = [
        seeds | {"fill": "toself", "fillcolor": _BAND, "hoverinfo": "skip", "hovertemplate": None},
        line("chance", [scales[0], scales[-1]], [chance] * 2, **GUIDE),
        curve(SCORE_NAMES[score], score, color=_CURVE, width=3.5),
    ]
    if "bayes_error" in rows[0]:
        curves.append(curve("Bayes error", "bayes_error", color=GOOD, dash="dot", width=2.5))
    for name in compared:
        colour, dash = _CLASSIC_LINES[name]
        curves.append(curve(name, name, color=colour, dash=dash, width=2))
    return curves


def _layout(top: float, ticks: str, zoom: float) -> Spec:
    # With these settings, Plotly does not measure each tick's label to see whether it fits.
    unmeasured = {"automargin": False, "tickangle": 0, "ticklabeloverflow": "allow"}
    plane = unmeasured | {"zeroline": False, "showgrid": True, "nticks": 7}
    scales = {
        "type": "log",
        "range": [0, float(np.log10(LARGEST_SCALE))],
        "fixedrange": True,  # The slider below it could not follow a zoom.
        "tickvals": [1, 5, 25, 100, 500],
        "title": {"text": "Overlap scale", "standoff": 2},
    }
    font = round(12 * zoom**2)
    return {
        "font": {"size": font},
        # The margins are fixed, because Plotly draws the whole figure again each time that a label pushes one.
        "margin": {"l": 3.7 * font, "r": 1.4 * font, "t": 3.6 * font, "b": 3.3 * font, "pad": 4, "autoexpand": False},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "uirevision": "kept"},
        "xaxis": plane | {"domain": [0, 0.44]},
        "yaxis": plane | {"scaleanchor": "x"},
        "xaxis2": unmeasured | scales | {"domain": [0.54, 1], "anchor": "y2", "showgrid": True},
        "yaxis2": unmeasured | {"tickformat": ticks, "range": [-0.01 * top, top], "anchor": "x2"},
    }
