"""How the inversions are spread over the rows."""

import numpy as np
import plotly.graph_objects as go

from coat_core.arrays import Floats
from coat_core.figures.style import ACCENT, MUTED, new_figure
from coat_core.inversions.tally import CHANCE


def case_rates_figure(case_rates: Floats, rate: float) -> go.Figure:
    """A histogram of the rows' inversion rates, with the whole table's rate and chance marked."""
    counts, edges = np.histogram(case_rates[~np.isnan(case_rates)], bins=40, range=(0, 1))
    figure = new_figure(x="A row's inversion rate (lower is better)", y="Rows", bargap=0.05)
    figure.add_bar(
        x=(edges[:-1] + edges[1:]) / 2, y=counts, marker_color=ACCENT, hovertemplate="%{y:,} rows<extra></extra>"
    )
    figure.add_vline(rate, line_color=MUTED, annotation_text="all rows", annotation_position="top left")
    return figure.add_vline(CHANCE, line={"color": MUTED, "dash": "dash"}, annotation_text="chance")
