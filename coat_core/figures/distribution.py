"""How one column's values are spread."""

import pandas as pd
import plotly.graph_objects as go
from pandas.api import types

from coat_core.figures.bars import bars_figure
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
    texts, row = [f"{size:,}" for size in sizes], max(22, 220 // max(len(sizes), 1))
    return bars_figure(labels, sizes, texts, x="Rows", colours=fills, row=row)
