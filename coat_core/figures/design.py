"""A measure of the user's own among the stock ones, and what it gives weight to."""

from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.ranking.ranking import Ranking
from coat_core.figures.bars import bars_figure
from coat_core.figures.ranking import measure_label, ranking_figure
from coat_core.figures.style import literal


def rivalry_figure(ranking: Ranking, name: str, rivals: int = 5) -> go.Figure:
    """The ranking's chart, cut to the best few rivals and this measure, wherever it stands."""
    frame = ranking.frame
    own = frame["measure"] == name
    distinct = ~own & frame["same_as"].isin(["", name])
    shown = frame[own | (distinct & (distinct.cumsum() <= rivals))].assign(same_as="")
    figure = ranking_figure(replace(ranking, frame=shown), most=len(shown))
    words = {each: literal(measure_label(each), 40) for each in shown["measure"]}
    labels = [f"<b>{label}</b>" if each == name else label for each, label in words.items()]
    return figure.update_yaxes(ticktext=labels).update_xaxes(title_text="Inversion rate (lower is better)")


def shares_figure(shares: pd.Series, most: int = 10) -> go.Figure:
    """Each column's share of the learned distance, largest first."""
    values, names = shares.head(most).tolist(), [str(name) for name in shares.index[:most]]
    if len(shares) > most:
        values.append(shares.iloc[most:].sum())
        names.append(f"the other {len(shares) - most:,}")
    figure = bars_figure(names, values, [f"{value:.0%}" for value in values], x="Share of the learned distance")
    return figure.update_xaxes(tickformat=".0%")
