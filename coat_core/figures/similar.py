"""Similar cases, the spacing of rows, and the pruning curve."""

import numpy as np
import plotly.graph_objects as go

from coat_core.analysis.similar.pruning import Pruning
from coat_core.analysis.similar.retrieval import Retrieval, row_name
from coat_core.analysis.similar.spacing import Spacing
from coat_core.figures.style import ACCENT, BAD, CONTRAST, MUTED, PALETTE, literal, new_figure

_NAMED_COLUMNS = 6
_BINS = 60


def distances_figure(found: Retrieval) -> go.Figure:
    """For one query: a bar a case, as long as its distance, and divided by the columns' shares."""
    distances = found.frame["distance"].to_numpy()
    shares = found.shares if found.measure.columns else found.shares.assign(distance=1.0)
    weights = shares.abs().sum().sort_values(ascending=False, kind="stable")
    named = sorted(weights.index[weights > 0][:_NAMED_COLUMNS], key=shares.columns.get_loc)
    parts = [(literal(name, 24), shares[name], colour) for name, colour in zip(named, PALETTE, strict=False)]
    if (weights > 0).sum() > len(named):
        parts.append(("other columns", shares.drop(columns=named).sum(axis=1), MUTED))
    places = list(range(len(distances)))
    bars = [
        go.Bar(
            x=share * distances,
            y=places,
            customdata=share,
            name=name,
            orientation="h",
            marker_color=colour,
            hovertemplate=f"{name}: %{{customdata:.0%}} of the distance<extra></extra>",
        )
        for name, share, colour in parts
    ]
    names = [literal(row_name(label), 24) for label in found.frame["case"]]
    figure = new_figure(
        bars,
        height=min(120 + 22 * len(places), 560),
        x="Distance, divided among the columns",
        barmode="relative",
        showlegend=True,
        legend_traceorder="normal",
        yaxis={"tickvals": places, "ticktext": names, "range": [len(places) - 0.4, -1.4], "showgrid": False},
        xaxis_rangemode="tozero",
        margin_t=30,
    )
    if len(usual := found.closeness.usual):
        middle = float(np.median(usual))
        side = "left" if middle > distances.max(initial=0) / 2 else "right"
        _mark(figure, middle, "usual for neighbours", f"top {side}", MUTED)
        figure.add_scatter(x=[0, middle * 1.02], y=[0, 0], opacity=0, showlegend=False, hoverinfo="skip")
    return figure


def spacing_figure(spacing: Spacing) -> go.Figure:
    """How many rows lie at each distance from their nearest. The counts are on a log scale, so single rows show."""
    distances = spacing.distances.to_numpy()
    edges = np.linspace(0, distances.max() or 1.0, _BINS + 1)
    twins, alone = distances <= spacing.duplicate_limit, distances > spacing.isolation_limit
    kinds = ("Near-duplicates", twins, CONTRAST), ("Ordinary rows", ~twins & ~alone, ACCENT), ("Isolated", alone, BAD)
    bars = [
        go.Bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=np.histogram(distances[rows], edges)[0],
            name=name,
            marker_color=colour,
            hovertemplate="%{y:,} rows near %{x:.3g}<extra></extra>",
        )
        for name, rows, colour in kinds
        if rows.any()
    ]
    scale = {"type": "log", "dtick": 1, "range": [-0.3, np.log10(np.histogram(distances, edges)[0].max()) + 0.2]}
    return new_figure(
        bars,
        height=280,
        x="Distance to the nearest other row",
        y="Rows",
        barmode="stack",
        bargap=0.06,
        showlegend=True,
        legend_traceorder="normal",
        yaxis=scale,
    )


def pruning_figure(pruning: Pruning) -> go.Figure:
    """The held-out score against the number of cases kept."""
    curve, is_r2 = pruning.curve, pruning.score_name == "r2"
    form = ".3f" if is_r2 else ".1%"
    lines = [
        go.Scatter(
            x=curve["cases"],
            y=curve[column],
            name=name,
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            hovertemplate=f"%{{x:,}} cases: %{{y:{form}}}<extra></extra>",
        )
        for column, name, colour, dash in (
            ("pruned", "Chosen cases", ACCENT, "solid"),
            ("random", "Random cases", CONTRAST, "dash"),
        )
    ]
    name = "R²" if is_r2 else pruning.score_name.replace("_", " ")
    figure = new_figure(lines, height=340, x="Cases kept", y=f"Held-out {name}")
    figure.update_xaxes(type="log", tickvals=curve["cases"], tickformat=",", tickangle=0)
    figure.update_yaxes(tickformat=".2~f" if is_r2 else ".1~%")
    kept = curve[curve["cases"] == len(pruning.kept)]
    ring = {"size": 17, "symbol": "circle-open", "color": ACCENT, "line_width": 3}
    figure.add_scatter(x=kept["cases"], y=kept["pruned"], name="Kept", mode="markers", marker=ring, hoverinfo="skip")
    if pruning.baseline >= curve[["pruned", "random"]].min().min():
        ends, dots = curve["cases"].iloc[[0, -1]], {"color": MUTED, "dash": "dot"}
        figure.add_scatter(x=ends, y=[pruning.baseline] * 2, name="Always the same answer", mode="lines", line=dots)
    return figure


def _mark(figure: go.Figure, x: float, words: str, place: str, colour: str) -> None:
    figure.add_vline(
        x, line={"color": colour, "dash": "dot", "width": 2}, annotation_text=words, annotation_position=place
    )
