"""The advice as a chart: the leading measures' scores against their inversion rates."""

import re

import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.advice.result import Advice
from coat_core.analysis.advice.wording import capitalised
from coat_core.figures.style import ACCENT, GUIDE, MUTED, PALETTE, SYMBOLS, literal, new_figure
from coat_core.voting.scoring import SCORE_WORDS

RATE_MEANING = "The inversion rate is how often the nearer of two rows has the less similar outcome. Chance is 0.5."
_MOST_SHOWN = 6
_LONGEST_LABEL = 54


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
