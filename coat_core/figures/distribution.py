"""How one column's values are spread."""

import pandas as pd
import plotly.graph_objects as go
from pandas.api import types

from coat_core.figures.style import ACCENT, MUTED, literal, new_figure


def distribution_figure(counts: pd.Series, name: str, missing: int, colours: dict[str, str] | None = None) -> go.Figure:
    """Bars for the result of `distribution`. `colours` gives labels their class colours."""
    if types.is_numeric_dtype(counts.index) or types.is_datetime64_any_dtype(counts.index):
        bars = go.Bar(
            x=counts.index, y=counts, marker_color=ACCENT, hovertemplate="%{y:,} rows near %{x}<extra></extra>"
        )
        return new_figure(bars, height=320, x=literal(name, 60), y="Rows", bargap=0.06, margin_t=20)
    labels, sizes = list(counts.index), counts.tolist()
    fills = [(colours or {}).get(label, ACCENT) for label in labels]
    if missing:
        labels, sizes, fills = [*labels, "(missing)"], [*sizes, missing], [*fills, MUTED]
    # Bars stand at positions: labels that are cut short may no longer differ.
    places = list(range(len(labels)))
    bars = go.Bar(
        x=sizes,
        y=places,
        orientation="h",
        marker_color=fills,
        hovertext=[literal(label, 100) for label in labels],
        hovertemplate="%{hovertext}: %{x:,} rows<extra></extra>",
    )
    ticks = {"tickvals": places, "ticktext": [literal(label, 28) for label in labels], "autorange": "reversed"}
    return new_figure(bars, height=max(320, 60 + 22 * len(labels)), x="Rows", yaxis=ticks, margin_t=20)
