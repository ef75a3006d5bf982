"""How one column's values, or the rows' inversion rates, are spread."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from pandas.api import types

from coat_core.analysis.data_checks import distribution
from coat_core.errors import unknown_name
from coat_core.figures.bars import bars_figure
from coat_core.figures.style import ACCENT, GUIDE, MUTED, histogram, literal, new_figure
from coat_core.inversions import Complexity
from coat_core.inversions.tally import CHANCE
from coat_core.tables import Table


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


def case_rates_figure(counts: Complexity) -> go.Figure:
    """A histogram of the rows' inversion rates, with the whole table's rate and chance marked."""
    edges = np.linspace(0, 1, 41)
    bars = histogram(counts.case_rates, edges, marker_color=ACCENT, hovertemplate="%{y:,} rows<extra></extra>")
    figure = new_figure(bars, x="A row's inversion rate (lower is better)", y="Rows", bargap=0.05)
    figure.add_vline(counts.rate, line_color=MUTED, annotation_text="all rows", annotation_position="top left")
    return figure.add_vline(CHANCE, line=GUIDE, annotation_text="chance")


def table_figure(table: Table, column: Hashable | None = None) -> go.Figure:
    """How a column's values are spread. By default it is the last column."""
    name = table.frame.columns[-1] if column is None else column
    if name not in table.frame.columns:
        raise unknown_name("column", name, table.frame.columns)
    title, cells = table.drawn(name)
    return distribution_figure(distribution(cells), title, int(cells.isna().sum()))
