"""Similar cases, the spacing of rows, and the pruning curve."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.similar.pruning import Pruning
from coat_core.analysis.similar.retrieval import Retrieval, row_name
from coat_core.analysis.similar.spacing import Spacing
from coat_core.figures.style import ACCENT, BAD, CONTRAST, MUTED, down_the_side, histogram, literal, new_figure, ring

_NAMED_COLUMNS = 8
_APART, _CLOSER = "#F2CB76", "#A3D5F3"
_BINS = 60


def distances_figure(found: Retrieval) -> go.Figure:
    """For one query: a bar a case, as long as its distance, and divided by the columns' shares, the largest first."""
    distances = found.frame["distance"].to_numpy()
    shares = found.shares if found.measure.columns else found.shares.assign(distance=1.0)
    # A case that matches the query in every known value is still some way off.
    if (unexplained := ~shares.any(axis=1) & (distances > 0)).any():
        shares = pd.concat([shares, unexplained.astype(float).rename("unknown values")], axis="columns")
    pieces = [
        (place, literal(name, 30), share)
        for place, (_, row) in enumerate(shares.iterrows())
        for name, share in _largest(row).items()
    ]
    places, names, parts = map(np.array, zip(*pieces, strict=True)) if pieces else np.zeros((3, 0), int)
    bars = go.Bar(
        x=parts * distances[places],
        y=places,
        text=names,
        customdata=parts,
        orientation="h",
        width=0.88,
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"color": "#1f2933", "size": 11},
        marker={"color": np.where(parts > 0, _APART, _CLOSER), "line": {"color": "#8a6200", "width": 0.7}},
        hovertemplate="%{text}: %{customdata:.0%} of the distance<extra></extra>",
    )
    rows = [literal(row_name(label), 24) for label in found.frame["case"]]
    figure = new_figure(
        bars,
        height=min(90 + 28 * len(rows), 600),
        x="Distance, divided among the columns" if shares.shape[1] > 1 else "Distance",
        barmode="relative",
        uniformtext={"minsize": 9, "mode": "hide"},
        showlegend=False,
        margin_t=24,
    )
    down_the_side(figure, rows)
    usual = float(np.median(found.closeness.usual)) if len(found.closeness.usual) else 0.0
    figure.add_vline(usual, line={"color": MUTED, "dash": "dot", "width": 2})
    side = "right" if usual > distances.max(initial=0) / 2 else "left"
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "xanchor": side, "showarrow": False}
    return figure.add_annotation(x=usual, text="usual between neighbours", **above)


def spacing_figure(spacing: Spacing) -> go.Figure:
    """How many rows lie at each distance from their nearest. The counts are on a log scale, so single rows show."""
    distances = spacing.distances.to_numpy()
    edges = np.linspace(0, distances.max() or 1.0, _BINS + 1)
    twins, alone = spacing.has_twin, distances > spacing.isolation_limit
    kinds = ("Near-duplicates", twins, CONTRAST), ("Ordinary rows", ~twins & ~alone, ACCENT), ("Isolated", alone, BAD)
    hover = "%{y:,} rows near %{x:.3g}<extra></extra>"
    bars = [
        histogram(distances[rows], edges, name=name, marker_color=colour, hovertemplate=hover)
        for name, rows, colour in kinds
        if rows.any()
    ]
    figure = new_figure(bars, height=280, x="Distance to the nearest other row", y="Rows", barmode="stack", bargap=0.06)
    figure.update_yaxes(type="log", dtick=1, range=[-0.3, np.log10(np.histogram(distances, edges)[0].max()) + 0.2])
    return figure.update_layout(showlegend=True, legend_traceorder="normal")


def pruning_figure(pruning: Pruning) -> go.Figure:
    """The held-out score against the number of cases kept."""
    curve, is_r2 = pruning.curve, pruning.score_name == "r2"
    score = "R²" if is_r2 else pruning.score_name.replace("_", " ")
    figure = new_figure(height=340, x="Cases kept", y=f"Held-out {score}")
    figure.add_scatter(y=curve["pruned"], name="Chosen cases", line={"color": ACCENT})
    figure.add_scatter(y=curve["random"], name="Random cases", line={"color": CONTRAST, "dash": "dash"})
    hover = f"%{{x:,}} cases: %{{y:{'.3f' if is_r2 else '.1%'}}}<extra></extra>"
    figure.update_traces(x=curve["cases"], mode="lines+markers", hovertemplate=hover)
    figure.update_xaxes(type="log", tickvals=curve["cases"], tickformat=",", tickangle=0)
    figure.update_yaxes(tickformat=".2~f" if is_r2 else ".1~%")
    kept = curve[curve["cases"] == len(pruning.kept)]
    mark = ring(17, ACCENT)
    figure.add_scatter(x=kept["cases"], y=kept["pruned"], name="Kept", mode="markers", marker=mark, hoverinfo="skip")
    if pruning.baseline >= curve[["pruned", "random"]].min().min():
        ends, dots = curve["cases"].iloc[[0, -1]], {"color": MUTED, "dash": "dot"}
        figure.add_scatter(x=ends, y=[pruning.baseline] * 2, name="Always the same answer", mode="lines", line=dots)
    return figure


def _largest(shares: pd.Series) -> pd.Series:
    """The shares that are not 0, by falling size, with the small ones as one."""
    shares = shares[shares != 0].sort_values(key=abs, ascending=False, kind="stable")
    if len(shares) <= _NAMED_COLUMNS:
        return shares
    return pd.concat([shares.iloc[:_NAMED_COLUMNS], pd.Series({"other columns": shares.iloc[_NAMED_COLUMNS:].sum()})])


def first_query_figure(found: Retrieval) -> go.Figure:
    """The first query's distances, divided among the columns."""
    return distances_figure(found.first())
