"""Complexity profiles as charts. A colour or a length is a value's place among the reference tables."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from textwrap import wrap

import pandas as pd
import plotly.graph_objects as go

from coat_core.analysis.hardness.catalogue import ALL, RATE, label
from coat_core.analysis.hardness.comparison import ProfileComparison
from coat_core.analysis.hardness.profile import Profile, shown
from coat_core.figures.style import ACCENT, BARE, CONTRAST, MUTED, RATE_SCALE, down_the_side, literal, new_figure

_ROW = 20
_MOST_WITH_TEXT = 14
# Light enough for dark text in both themes.
_CELL_SCALE = [[0.0, "#BFE1F6"], [0.5, "#F7DFA6"], [1.0, "#EE8A6B"]]


def profile_figure(profile: Profile) -> go.Figure:
    """A dot for each measure, by its place among the reference tables, with its value at the side."""
    frame, words = profile.frame, profile.readable
    places, rows = frame["harder_than"], list(range(len(frame)))
    hovers = "<b>" + words["measure"] + " = " + words["value"] + "</b>, harder than " + words["harder than"]
    stems = go.Bar(x=places, y=rows, orientation="h", width=0.12, marker_color=MUTED, hoverinfo="skip")
    dots = go.Scatter(x=places, y=rows, mode="markers", text=hovers + "<br>" + words["meaning"], hoverinfo="text")
    dots.marker = {"size": 12, "color": places.fillna(0), "colorscale": RATE_SCALE, "cmin": 0, "cmax": 1}
    values = go.Scatter(x=[1.06] * len(rows), y=rows, text=words["value"], mode="text", hoverinfo="skip")
    values.update(textposition="middle right", cliponaxis=False)
    across, height = "Harder than this share of reference tables", 70 + _ROW * len(frame)
    figure = new_figure([stems, dots, values], height=height, x=across, showlegend=False, margin={"t": 10, "r": 50})
    figure.update_xaxes(range=[-0.04, 1.06], tickvals=[0, 0.5, 1], tickformat=".0%", showgrid=True, zeroline=False)
    return _by_family(figure, list(frame["measure"]))


def comparison_figure(comparison: ProfileComparison) -> go.Figure:
    """The tables from the best held-out score to the worst, each with that score beside its name."""
    frame = comparison.frame.sort_values(["score_name", "score"], ascending=False)
    figure = side_by_side({name: comparison.profiles[name] for name in frame["table"]})
    scores = [f" · {score:.2f}" if pd.notna(score) else "" for score in frame["score"]]
    ticks = [literal(name, 18) + score for name, score in zip(frame["table"], scores, strict=True)]
    return figure.update_xaxes(ticktext=ticks, tickangle=-60 if len(frame) > 3 else None, ticklabeloverflow="allow")


def side_by_side(profiles: Mapping[str, Profile], only_by_distance: bool = False) -> go.Figure:
    """Measures × profiles. Each cell holds the value, and its colour is the value's place."""
    frames = [profile.frame.set_index("measure") for profile in profiles.values()]
    names = [name for name in ALL if any(name in frame.index for frame in frames)]
    names = [name for name in names if ALL[name].by_distance or not only_by_distance]
    places, values = (
        pd.concat([frame[part] for frame in frames], axis=1).loc[names] for part in ("harder_than", "value")
    )
    hovers = [
        [
            f"{literal(table, 60)}<br><b>{label(name)} = {shown(value)}</b><br>{ALL[name].meaning}"
            for table, value in zip(profiles, row, strict=True)
        ]
        for name, row in zip(names, values.to_numpy(), strict=True)
    ]
    cells = go.Heatmap(z=places.to_numpy(), zmin=0, zmax=1, colorscale=_CELL_SCALE, showscale=False, xgap=1, ygap=1)
    cells.update(hovertext=hovers, hoverinfo="text", hoverongaps=False)
    if len(profiles) <= _MOST_WITH_TEXT:
        texts = values.map(lambda value: f"{value:.3f}" if value < 0.1 and value else f"{value:.2f}")
        cells.update(text=texts.mask(values.isna(), "").to_numpy(), texttemplate="%{text}", textfont_color="#20242A")
    figure = new_figure(cells, height=90 + (32 if only_by_distance else _ROW) * len(names), margin_t=10)
    ticks = ["<br>".join(map(literal, wrap(name, 14, max_lines=3, placeholder="…"))) for name in profiles]
    figure.update_xaxes(tickvals=list(range(len(ticks))), ticktext=ticks, side="top", **BARE)
    return down_the_side(figure, [label(name) for name in names])


def tracking_figure(comparison: ProfileComparison) -> go.Figure:
    """Each measure's rank correlation with the held-out error, with Γ's rate in its own colour."""
    tracking = comparison.tracking
    bars = go.Bar(
        x=tracking.to_numpy(),
        y=[f"<b>{label(name)}</b>" if name == RATE else name for name in tracking.index],
        orientation="h",
        marker_color=[CONTRAST if name == RATE else ACCENT for name in tracking.index],
        hovertext=[f"<b>{label(name)}: {value:.2f}</b><br>{ALL[name].meaning}" for name, value in tracking.items()],
        hoverinfo="text",
    )
    figure = new_figure(bars, height=90 + _ROW * len(tracking), x="Tracks the error", margin_t=10)
    figure.update_xaxes(range=[min(tracking.min(), 0) - 0.05, 1], side="top", showgrid=True)
    return figure.update_yaxes(autorange="reversed", dtick=1)


def _by_family(figure: go.Figure, names: Sequence[str]) -> go.Figure:
    """Name each family beside its first measure, and shade every other one."""
    families = [ALL[name].family for name in names]
    starts = [place for place, family in enumerate(families) if not place or families[place - 1] != family]
    ticks = [
        f"<b>{families[place]}</b>  {name}" if place in starts and name != RATE else label(name)
        for place, name in enumerate(names)
    ]
    for start, stop in list(pairwise([*starts, len(names)]))[1::2]:
        figure.add_hrect(start - 0.5, stop - 0.5, fillcolor=MUTED, opacity=0.1, line_width=0, layer="below")
    return down_the_side(figure, ticks)
