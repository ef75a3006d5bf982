"""Figures 3 and 4 of the CoAT paper, from `paper_samples` and `paper_curve`."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from coat_core.experiments.clouds import CLASSES
from coat_core.figures.style import ACCENT, BAD, CONTRAST, GUIDE, class_markers, new_figure

_PANELS_A_ROW = 3


def samples_figure(samples: pd.DataFrame, *, through_exp: bool = False) -> go.Figure:
    """Figure 3: a panel for each scale, with its Γ/Γmax."""
    panels, ratio = list(samples.groupby("scale")), "through_exp" if through_exp else "exact"
    rows = -(-len(panels) // _PANELS_A_ROW)
    titles = [f"scale {scale}<br>Γ/Γmax <b>{panel[ratio].iloc[0]:.1%}</b>" for scale, panel in panels]
    figure = new_figure(height=60 + 250 * rows, margin={"t": 50}, legend={"y": -0.06, "yanchor": "top"})
    make_subplots(rows, _PANELS_A_ROW, subplot_titles=titles, vertical_spacing=0.36 / rows, figure=figure)
    for place, (_, panel) in enumerate(panels):
        cell = {"row": place // _PANELS_A_ROW + 1, "col": place % _PANELS_A_ROW + 1}
        for label, cases in panel.groupby("class"):
            marker = class_markers(CLASSES)[label] | {"size": 6, "opacity": 0.85}
            legend = {"name": label, "legendgroup": label, "showlegend": place == 0}
            figure.add_scatter(x=cases["x"], y=cases["y"], mode="markers", marker=marker, **legend, **cell)
        figure.update_yaxes(scaleanchor=f"x{place + 1 if place else ''}", **cell)
    axes = {"zeroline": False, "showgrid": True, "nticks": 5}
    return figure.update_annotations(font_size=14).update_xaxes(**axes).update_yaxes(**axes)


def curve_figure(curve: pd.DataFrame, *, through_exp: bool = True) -> go.Figure:
    """Figure 4: Γ/Γmax against the scale. With `through_exp`, also as the authors computed and published it."""
    figure = new_figure(height=440, x="Overlap scale (the variance of each class)", y="Γ/Γmax")
    series = [("exact", "From the distances", {"color": ACCENT, "size": 5})]
    if through_exp:
        series.append(("through_exp", "Through exp(−d²)", {"color": CONTRAST, "size": 5, "symbol": "diamond"}))
        published = {"color": BAD, "size": 13, "symbol": "square-open", "line": {"width": 2}}
        series.append(("published", "Published by the authors", published))
    for column, name, marker in series:
        shown = curve.dropna(subset=column)
        figure.add_scatter(x=shown["scale"], y=shown[column], name=name, marker=marker)
    figure.update_traces(mode="markers", hovertemplate="scale %{x}: %{y:.1%}")
    figure.add_hline(curve["chance"].iloc[0], line=GUIDE, annotation_text="chance", annotation_position="top left")
    return figure.update_yaxes(tickformat=".0%", range=[-0.01, 0.42]).update_layout(showlegend=True)
