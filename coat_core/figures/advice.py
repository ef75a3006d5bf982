"""The advice as charts: its two maps, and the leading measures' scores against their inversion rates."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.advice.maps import AdviceMaps, ScoredMap
from coat_core.analysis.advice.result import Advice
from coat_core.analysis.advice.wording import capitalised
from coat_core.errors import unknown_name
from coat_core.figures.bars import bars_figure
from coat_core.figures.case_map import map_figure
from coat_core.figures.style import ACCENT, GUIDE, MUTED, PALETTE, SYMBOLS, literal, new_figure
from coat_core.voting.scoring import SCORE_WORDS, Scoring

RATE_MEANING = "The inversion rate is how often the nearer of two rows has the less similar outcome. Chance is 0.5."
_MOST_SHOWN = 6
_LONGEST_LABEL = 54
_MAP_HEIGHT = 320
_LEGEND_BELOW = {"y": 0, "yanchor": "top", "itemsizing": "constant"}
_FLAT = 0.05  # A map whose height is less than this share of its width is a line, on which the dots hide each other.
_SPREAD = 0.3  # As a share of the width: the band over which such dots are scattered.


def maps_figure(maps: AdviceMaps, side: str | None = None) -> go.Figure:
    """Both maps with their scores, or only the one on this `side`: 'raw' or 'advised'."""
    sides = {"raw": maps.raw, "advised": maps.advised}
    if side is not None:
        if side not in sides:
            raise unknown_name("map", side, sides)
        return _one_map(maps, sides[side])

    figure = new_figure(height=_MAP_HEIGHT + 80, margin_t=56, legend=_LEGEND_BELOW, hovermode="closest")
    for scored, suffix, domain in zip(maps.sides, ("", "2"), ([0, 0.47], [0.53, 1]), strict=True):
        panel, x, y = _one_map(maps, scored), f"x{suffix}", f"y{suffix}"
        for trace in panel.data:
            trace.update(xaxis=x, yaxis=y, legendgroup=trace.name, showlegend=trace.showlegend and not suffix)
            figure.add_trace(trace)
        figure.layout[f"xaxis{suffix}"] = panel.layout.xaxis.update(domain=domain, anchor=y)
        figure.layout[f"yaxis{suffix}"] = panel.layout.yaxis.update(anchor=x, scaleanchor=x)
        title = f"<b>{scored.title}</b><br>{maps.scoring.words} {maps.scoring.format(scored.score)} on new rows"
        corner = {"xref": "paper", "yref": "paper", "x": domain[0], "y": 1, "xanchor": "left", "yanchor": "bottom"}
        figure.add_annotation(text=title, align="left", showarrow=False, font_size=14, **corner)
        for remark in panel.layout.annotations:
            figure.add_annotation(remark.update(xref=f"{x} domain", yref=f"{y} domain"))
    return figure


def _one_map(maps: AdviceMaps, scored: ScoredMap) -> go.Figure:
    case_map = scored.map
    width, height = np.ptp(case_map.points[~case_map.strays], axis=0)
    is_flat = height < _FLAT * width
    if is_flat:
        lifts = np.random.default_rng(0).uniform(0, _SPREAD * width, len(case_map.points))
        case_map = replace(case_map, points=case_map.points + np.outer(lifts, [0, 1]))
    figure = map_figure(case_map, maps.cases, classes=maps.classes)
    if is_flat:
        corner = {"xref": "x domain", "yref": "y domain", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
        remark = "The rows lie on a line, so height is random here."
        figure.add_annotation(text=remark, showarrow=False, font={"size": 11, "color": MUTED}, **corner)
    figure.update_xaxes(showline=False).update_yaxes(showline=False)
    return figure.update_layout(height=_MAP_HEIGHT, margin={"t": 0, "l": 0, "r": 0, "b": 0}, legend=_LEGEND_BELOW)


def scores_figure(scores: Mapping[str, float], scoring: Scoring) -> go.Figure:
    """A bar for each score on new rows, of which the first stands out."""
    labels = [scoring.format(score, 1) for score in scores.values()]
    colours = [ACCENT, *[MUTED] * (len(scores) - 1)]
    title = f"{capitalised(scoring.words)} on new rows"
    figure = bars_figure(list(scores), list(scores.values()), labels, x=title, colours=colours, row=44)
    return figure.update_xaxes(tickformat=None if scoring.name == "r2" else ".0%")


def advice_figure(advice: Advice) -> go.Figure:
    """The advised measure with its interval, its closest rivals and both baselines."""
    shown, percent = _leaders(advice.frame, [advice.name, advice.plain]), advice.score_name != "r2"
    rated, form = not shown["rate"].hasnans, ".1%" if percent else ".3f"
    score = SCORE_WORDS[advice.score_name]
    figure = new_figure(height=370, x="Inversion rate (lower is better)" * rated, y=f"{capitalised(score)} on new rows")
    for place, row in enumerate(shown.itertuples()):
        advised = row.measure == advice.name
        colour = ACCENT if advised else MUTED if row.measure == advice.plain else PALETTE[place]
        reach = {"array": [advice.interval[1] - advice.score], "arrayminus": [advice.score - advice.interval[0]]}
        label = literal(capitalised(re.sub(r" \(.*?\)", "", row.words)), _LONGEST_LABEL)
        shape = {"size": 20, "symbol": "star"} if advised else {"size": 11, "symbol": SYMBOLS[place - 1]}
        figure.add_scatter(
            x=[row.rate if rated else place],
            y=[row.score],
            name=f"<b>{label}</b>" if advised else label,
            mode="markers",
            marker=shape | {"color": colour},
            error_y=reach | {"color": colour, "thickness": 1.5, "width": 5} if advised else None,
            hovertemplate=f"{label}<br>{score} %{{y:{form}}}" + "<br>rate %{x:.3f}" * rated + "<extra></extra>",
            zorder=int(advised),
            cliponaxis=False,
        )
    mark = "<b>advised</b>" if advice.found else "best"
    figure.add_annotation(x=figure.data[0].x[0], y=advice.interval[1], yshift=20, text=mark, showarrow=False)
    figure.add_hline(advice.baseline, line=GUIDE)
    corner = {"x": 1, "xref": "paper", "xanchor": "right", "yanchor": "top"}
    figure.add_annotation(**corner, y=advice.baseline, text="always guessing", showarrow=False)
    heights = [*shown["score"], *advice.interval, advice.baseline]
    margin = max(0.15 * (max(heights) - min(heights)), 0.005)
    figure.update_yaxes(range=[min(heights) - margin, max(heights) + 2 * margin], zeroline=False)
    figure.update_yaxes(tickformat=".1~%" if percent else None)
    figure.update_xaxes(showgrid=rated, showticklabels=rated, zeroline=False)
    return figure.update_layout(showlegend=True)


def _leaders(frame: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """The wanted measures, the one with the lowest rate, and the best of those that differ from each other."""
    kept = frame["measure"].isin(wanted) | (frame["rate"].rank(method="first") == 1)
    distinct = ~kept & ~frame.duplicated(["score", "rate"])
    return frame[kept | (distinct & (distinct.cumsum() <= _MOST_SHOWN - kept.sum()))]
