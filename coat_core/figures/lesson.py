"""The lesson's colours, and a small chart for each step."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from coat_core.analysis.anchor import Anchor
from coat_core.cases.outcome import Outcome
from coat_core.figures.style import ACCENT, BAD, CONTRAST, GOOD, MUTED, NUMBER_SCALE, PALETTE, literal, new_figure

NAMED_COLOURS = {
    "blue": ACCENT,
    "orange": CONTRAST,
    "green": GOOD,
    "pink": PALETTE[3],
    "red": BAD,
    "purple": PALETTE[6],
}


def level_colours(levels: Sequence[Any], are_classes: bool) -> dict[Any, str]:
    """A class named after a colour has that colour. Numbers get shades by rank. Each colour is written #rrggbb."""
    if not are_classes:
        shades = sample_colorscale(NUMBER_SCALE, np.linspace(0.25, 0.75, len(levels)), colortype="tuple")
        colours = ["#" + bytes(round(255 * part) for part in shade).hex() for shade in shades]
        return dict(zip(levels, colours, strict=True))
    spare = cycle(colour for colour in PALETTE if colour not in [NAMED_COLOURS.get(level) for level in levels])
    return {level: NAMED_COLOURS.get(level) or next(spare) for level in levels}


def outcome_colours(outcome: Outcome) -> dict[Any, str]:
    return level_colours(outcome.levels.tolist(), outcome.has_classes)


def distances_figure(anchor: Anchor, roles: Mapping[int, str]) -> go.Figure:
    """The other cases' distances from the anchor, nearest first. Those without a role are faded."""
    found, colours = anchor.neighbours, outcome_colours(anchor.base.outcomes)
    bar = go.Bar(
        x=found["distance"],
        y=found[anchor.noun],
        orientation="h",
        marker={"color": found["outcome"].map(colours), "opacity": np.where(found.index.isin(roles), 1, 0.3)},
        text=[roles.get(case, "") for case in found.index],
        textposition="auto",
        hovertemplate="case %{y}: %{x:.3g}<extra></extra>",
    )
    across = f"Distance from {anchor.name(anchor.case)}"
    return new_figure([bar], x=across, yaxis={"autorange": "reversed", "title": None, "dtick": 1})


def counts_figure(
    outcome: Outcome,
    counts: pd.Series,
    *,
    x: str,
    y: str,
    outcomes: Iterable[Any],
    ceiling: tuple[str, float] | None = None,
) -> go.Figure:
    """A labelled bar for each count, in the colour of its outcome, under a named `ceiling` if there is one."""
    colours = outcome_colours(outcome)
    bar = _bars(counts, marker={"color": [colours[level] for level in outcomes]})
    figure = new_figure([bar], x=x, y=y, xaxis={"type": "category"})
    if ceiling:
        line = {"dash": "dash", "color": BAD, "width": 2}
        figure.add_hline(ceiling[1], line=line, annotation_text=ceiling[0], annotation_position="top left")
        figure.update_traces(textposition="auto", textangle=0)
    return figure.update_yaxes(range=[0, 1.15 * max(counts.max(), ceiling[1] if ceiling else 1)])


def ties_figure(counts: pd.DataFrame) -> go.Figure:
    """Each case's inversions, split into the strict ones and the ties."""
    counts = counts.set_index("case")
    strict = _bars(counts["strict"], name="intruder nearer", marker={"color": MUTED})
    hatched = {"color": BAD, "pattern": {"shape": "/", "solidity": 0.85}}
    tied = _bars(counts["tied"], name="exactly as near", marker=hatched)
    figure = new_figure([strict, tied], x="Anchor", y="Inversions", barmode="stack", showlegend=True)
    whole_step = max(1, int(counts["inversions"].max()) // 5)
    return figure.update_traces(text=None).update_yaxes(rangemode="nonnegative", tickformat="d", dtick=whole_step)


def chance_figure(chance: pd.DataFrame) -> go.Figure:
    """What blind labels score, by the split between the classes."""
    chance = chance.set_index("split")
    ratio = _bars(chance["gamma_over_max"], "{:.0%}", name="Γ/Γmax", marker={"color": BAD})
    rate = _bars(chance["rate"], "{:.2f}", name="Inversion rate", marker={"color": MUTED})
    figure = new_figure([ratio, rate], x="Cases in the two classes", y="Mean score of blind labels")
    return figure.update_yaxes(range=[0, 0.6])


def _bars(values: pd.Series, form: str = "{:,}", **style: Any) -> go.Bar:
    texts, names = [form.format(value) for value in values], [level_name(label) for label in values.index]
    return go.Bar(x=names, y=values, text=texts, textposition="outside", hoverinfo="x+y", cliponaxis=False, **style)


def level_name(level: Any) -> str:
    return f"{level:.12g}" if isinstance(level, float) else literal(level)
