"""How each leading column of a measure counts."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from coat_core.analysis.description import MeasureDescription
from coat_core.figures.bars import bars_figure
from coat_core.figures.style import ACCENT, literal, new_figure

_PANELS_ACROSS = 2
_PIXELS_A_BAR = 22
_PIXELS_BETWEEN = 70
_MOST_SHARES = 10


def description_figure(description: MeasureDescription) -> go.Figure:
    """A panel for each leading column, with a bar for each change in it. All panels have the same scale."""
    if description.frame.empty:  # Texts and vectors have no steps to show.
        shares = description.shares.head(_MOST_SHARES)
        labels = [f"{share:.0%}" for share in shares]
        return bars_figure(list(shares.index), shares.tolist(), labels, x="Share of the distance")
    panels = list(description.frame.groupby("column", sort=False))
    across = min(len(panels), _PANELS_ACROSS)
    down = -(-len(panels) // across)
    bars = max(len(changes) for _, changes in panels)
    height = down * (bars * _PIXELS_A_BAR + _PIXELS_BETWEEN) + 40
    shares = description.shares.groupby(level=0, sort=False).sum()
    figure = make_subplots(
        down,
        across,
        figure=new_figure(height=height, showlegend=False, bargap=0.25),
        subplot_titles=[f"<b>{literal(name, 28)}</b> ({shares.loc[name]:.0%})" for name, _ in panels],
        horizontal_spacing=0.24,
        vertical_spacing=_PIXELS_BETWEEN / height,
    )
    figure.update_annotations(font_size=13)
    for number, (_, changes) in enumerate(panels):
        panel = {"row": number // across + 1, "col": number % across + 1}
        places = list(range(len(changes)))
        each = zip(changes["change"], changes["distance"], strict=True)
        hovers = [f"{literal(change, 100)}: {distance:.0%}" for change, distance in each]
        bar = go.Bar(x=changes["distance"], y=places, orientation="h", hovertext=hovers, hoverinfo="text")
        figure.add_trace(bar.update(marker_color=ACCENT), **panel)
        ticks = [literal(change, 26) for change in changes["change"]]
        figure.update_yaxes(tickvals=places, ticktext=ticks, range=[bars - 0.5, -0.5], **panel)
    figure.update_yaxes(showgrid=False, zeroline=False, automargin=True, ticklabelstandoff=5)
    figure.update_xaxes(range=[0, 1.05 * description.frame["distance"].max()], tickformat=".0%")
    caption = "The distance that each change makes,<br>where 100% lies between two random rows"
    below = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "yshift": -26}
    return figure.add_annotation(text=caption, showarrow=False, **below).update_layout(margin_b=70)
