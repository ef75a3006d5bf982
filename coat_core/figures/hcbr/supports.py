"""Where support comes from: the strongest blocks, one case's waterfall, and the margins of many cases."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from coat_core.figures.style import (
    ACCENT,
    BAD,
    MUTED,
    class_colours,
    class_markers,
    down_the_side,
    histogram,
    literal,
    new_figure,
)
from coat_core.hcbr import HCBRExplanation

_BAR_HEIGHT = 20
_MOST_STEPS = 14
_ATOMS_NAMED = 3


def block_name(atoms: Sequence[str]) -> str:
    rest = f" and {len(atoms) - _ATOMS_NAMED:,} more" if len(atoms) > _ATOMS_NAMED else ""
    return ", ".join(atoms[:_ATOMS_NAMED]) + rest


def strongest_figure(blocks: pd.DataFrame, classes: Iterable[Any]) -> go.Figure:
    """A bar for each row of `strongest_blocks`, in the colour of the class that it favours."""
    colours, placed = class_colours(classes), blocks.assign(place=range(len(blocks)))
    bars = [
        go.Bar(
            x=own["lead"],
            y=own["place"],
            orientation="h",
            name=literal(label, 30),
            marker_color=colours.get(label, MUTED),
            hovertext=[
                f"{literal(block_name(atoms), 120)}<br>favours {literal(label, 60)} by {lead:.3g}<br>held by {cases:,}"
                for atoms, lead, cases in zip(own["atoms"], own["lead"], own["cases"], strict=True)
            ],
            hoverinfo="text",
        )
        for label, own in placed.groupby("favours", sort=False)
    ]
    figure = new_figure(bars, height=_BAR_HEIGHT * len(blocks) + 100, x="Lead in strength μ over the next class")
    return _with_row_names(figure, [block_name(atoms) for atoms in blocks["atoms"]]).update_layout(showlegend=True)


def waterfall_figure(explanation: HCBRExplanation, classes: Iterable[Any]) -> go.Figure:
    """Each block moves the support toward the winner or the runner-up, and the moves add up to the margin."""
    colours, blocks = class_colours(classes), explanation.blocks
    shown = blocks if len(blocks) <= _MOST_STEPS + 1 else blocks.iloc[:_MOST_STEPS]
    shown = shown.sort_values("lead", ascending=False)
    names, moves = [block_name(atoms) for atoms in shown["atoms"]], shown["lead"].tolist()
    if rest := len(blocks) - len(shown):
        names.append(f"{rest:,} other blocks")
        moves.append(blocks["lead"].iloc[len(shown) :].sum())
    winner, runner_up = literal(explanation.winner, 24), literal(explanation.runner_up, 24)
    waterfall = go.Waterfall(
        orientation="h",
        x=[*moves, explanation.margin],
        y=list(range(len(moves) + 1)),
        measure=["relative"] * len(moves) + ["total"],
        text=[f"{move:+.2g}".replace("-", "−") for move in [*moves, explanation.margin]],
        textposition="outside",
        cliponaxis=False,
        increasing_marker_color=colours.get(explanation.winner, ACCENT),
        decreasing_marker_color=colours.get(explanation.runner_up, BAD),
        totals_marker_color=MUTED,
        connector_line={"color": MUTED, "width": 1},
        hovertext=[literal(name, 120) for name in [*names, "Margin"]],
        hoverinfo="text",
    )
    across = f"← toward {runner_up}  ·  toward {winner} →"
    figure = new_figure(waterfall, height=_BAR_HEIGHT * (len(moves) + 1) + 110, x=across, margin={"t": 10, "r": 50})
    return _with_row_names(figure, [*names, "Margin"])


def margins_figure(answers: pd.DataFrame) -> go.Figure:
    """Margins of right and wrong answers, in logarithmic bins: training spreads them over many powers of ten."""
    margins = answers["margin"].to_numpy()
    least = np.quantile(margins[margins > 0], 0.01) if margins.any() else 1.0
    powers = np.log10(np.maximum(margins, least))
    edges = np.histogram_bin_edges(powers, 30)
    bars = [
        histogram(
            powers[answers["right"].to_numpy() == right],
            edges,
            name=name,
            marker={"color": colour, "pattern": {"shape": "" if right else "/", "fillmode": "overlay"}},
            hovertemplate="%{y:,} rows",
        )
        for right, name, colour in ((False, "Wrong answers", BAD), (True, "Right answers", MUTED))
    ]
    figure = new_figure(bars, height=360, x="Margin of support (log scale)", y="Rows", barmode="stack", bargap=0.05)
    ticks = np.linspace(edges[0], edges[-1], 6)
    return figure.update_xaxes(tickvals=ticks, ticktext=[_short(10**tick) for tick in ticks], zeroline=False)


def hard_cases_figure(cases: pd.DataFrame, classes: Iterable[Any]) -> go.Figure:
    """Each row of `hard_cases`. The margin's axis is linear near 0 and logarithmic beyond."""
    markers, sizes = class_markers(classes), cases["own_margin"].abs()
    unit = float(np.quantile(sizes[sizes > 0], 0.25)) if sizes.any() else 1.0
    placed = cases.assign(y=np.arcsinh(cases["own_margin"] / unit))
    scatter = go.Scattergl if len(cases) > 1_000 else go.Scatter
    points = [
        scatter(
            x=own["rate"],
            y=own["y"],
            mode="markers",
            name=literal(label, 30),
            marker=markers.get(label, {"color": MUTED}) | {"size": 7, "opacity": 0.7},
            hovertext=[
                f"Row {row + 1:,}: {literal(label, 40)}<br>HCBR says {literal(answer, 40)}<br>"
                f"margin {margin:.2g}, rate {rate:.3f}"
                for row, answer, margin, rate in own[["answer", "own_margin", "rate"]].itertuples()
            ],
            hoverinfo="text",
        )
        for label, own in placed.groupby("class")
    ]
    low, high = min(placed["y"].min(), -1) * 1.15, max(placed["y"].max(), 1) * 1.08
    figure = new_figure(
        points, height=430, x="Inversion rate (0.5 is chance)", y="HCBR's margin for the row's own class"
    )
    corner = {"x0": 0.5, "x1": 1.02, "y0": low, "y1": 0}
    figure.add_shape(type="rect", fillcolor=BAD, opacity=0.12, line_width=0, layer="below", **corner)
    figure.add_annotation(text="Hard for both", x=1.01, y=low, xanchor="right", yanchor="bottom", showarrow=False)
    figure.add_vline(0.5, line={"color": MUTED, "width": 1, "dash": "dot"})
    figure.add_hline(0, line={"color": MUTED, "width": 1, "dash": "dot"})
    ticks = [tick for tick in np.linspace(-1, 1, 7) * max(-low, high) * 0.9 if low <= tick <= high]
    figure.update_yaxes(range=[low, high], tickvals=ticks, ticktext=[_short(np.sinh(tick) * unit) for tick in ticks])
    return figure.update_xaxes(range=[-0.02, 1.02])


def _with_row_names(figure: go.Figure, names: list[str]) -> go.Figure:
    figure.update_xaxes(exponentformat="e")  # Training can leave tiny strengths, which would read as "2f" or "5p".
    return down_the_side(figure, [literal(name, 40) for name in names])


def _short(number: float) -> str:
    return f"{number:.2g}".replace("-", "−")


def explanation_figure(explanation: HCBRExplanation) -> go.Figure:
    return waterfall_figure(explanation, explanation.contributions.columns)
